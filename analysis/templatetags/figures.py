"""How the dashboard writes and draws a figure."""

from django import template

from analysis.measures import MEANINGS, REASONS, TITLES, Figure

register = template.Library()


@register.filter
def title_of(measure: str) -> str:
    return TITLES[measure]


@register.filter
def meaning_of(measure: str) -> str:
    return MEANINGS[measure]


@register.filter
def why_undefined(figure: Figure) -> str:
    return REASONS[figure.undefined] if figure.undefined else ""


@register.filter
def coefficient(value: float | None) -> str:
    """Agreement, as papers give it."""
    return "–" if value is None else f"{value:z.3f}".replace("-", "−")


@register.filter
def percentage(value: float | None) -> str:
    """A model's score, as papers give it."""
    return "–" if value is None else f"{100 * value:.1f}"


@register.filter
def position(value: float | None) -> str:
    """Where a value lies along a bar that runs from 0 to 1."""
    return f"{min(max(value or 0, 0), 1):.1%}"
