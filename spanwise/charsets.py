"""Django decodes a request with whichever of Python's codecs its Content-Type names.

Some of those fail before any view or middleware runs, and some make text that no database stores.
"""

import re
from typing import Any

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest

_UNUSUAL = re.compile(
    r';(\s*charset\s*=(?!"?(utf-8|us-ascii|iso-8859-1|windows-1252)"?\s*(;|$))|[^;=]*\*)[^;]*',
    re.IGNORECASE,
)


class Request(WSGIRequest):
    """One that names an unusual character set is read as UTF-8."""

    def __init__(self, environ: dict[str, Any]) -> None:
        if ";" in (kind := environ.get("CONTENT_TYPE", "")):
            environ["CONTENT_TYPE"] = _UNUSUAL.sub("", kind)
        super().__init__(environ)


class Handler(WSGIHandler):
    request_class = Request
