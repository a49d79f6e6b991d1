"""Template tags for the editor's files: each as it is written when debugging, or else joined."""

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.html import format_html_join

from spanwise.assets import (
    ADJUDICATION_ENTRY,
    ADJUDICATION_SCRIPT,
    EDITOR_ENTRY,
    EDITOR_SCRIPT,
    EDITOR_STYLES,
    WORKER_ENTRY,
    WORKER_SCRIPT,
    editor_stylesheets,
)

register = template.Library()


@register.simple_tag
def editor_styles() -> str:
    names = editor_stylesheets() if settings.DEBUG else [EDITOR_STYLES]
    urls = ([static(name)] for name in names)
    return format_html_join("\n", '<link rel="stylesheet" href="{}">', urls)


@register.simple_tag
def editor_script() -> str:
    return static(EDITOR_ENTRY if settings.DEBUG else EDITOR_SCRIPT)


@register.simple_tag
def adjudication_script() -> str:
    return static(ADJUDICATION_ENTRY if settings.DEBUG else ADJUDICATION_SCRIPT)


@register.simple_tag
def worker_script() -> str:
    return static(WORKER_ENTRY if settings.DEBUG else WORKER_SCRIPT)
