"""What the pages for links and workers share."""

from typing import Any, TypeVar

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers
from msgspec import Struct

from annotator.models import Author
from annotator.pages import project_page
from annotator.rest import BadFields, parsed

Shape = TypeVar("Shape", bound=Struct)


def crowd_page(
    request: HttpRequest, manager: Author, segment: str, name: str, **context: Any
) -> HttpResponse:
    template = f"crowd/manage/{name}.html"
    response = project_page(request, manager, template, tab="crowd", segment=segment, **context)
    # Platform ids and codes should not stay in a browser's cache.
    add_never_cache_headers(response)
    return response


def asked_for(request: HttpRequest, shape: type[Shape]) -> Shape:
    """The page's query. A form sends its empty boxes too."""
    given = {name: request.GET[name] for name in shape.__struct_fields__ if request.GET.get(name)}
    try:
        return parsed(given, shape)
    except BadFields:
        # The form offers nothing else, so the address was typed by hand.
        raise Http404 from None
