"""How the pages for links and workers write a figure."""

from django import template

register = template.Library()


@register.filter
def per_cent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def money(amount: float | None) -> str:
    return "–" if amount is None else f"{amount:,.2f}"


@register.filter
def time_taken(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:,.1f} min"
