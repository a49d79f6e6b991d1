"""Checks that every request passes before its view."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.middleware.common import CommonMiddleware
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from annotator.corpus.limits import MAX_UPLOAD_BYTES
from annotator.rest.errors import error_response, is_call


class SlashMiddleware(CommonMiddleware):
    """Clients follow a redirect with a GET, so a write that lacks its slash would seem to work."""

    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        is_write = is_call(request) and request.method != "GET"
        return not is_write and super().should_redirect_with_slash(request)


class UploadLimitMiddleware(MiddlewareMixin):
    """Refuse an oversized request before reading it."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = request.headers.get("Content-Length", "")
        # Django would read such a body as empty.
        if not length and "Transfer-Encoding" in request.headers and is_call(request):
            return error_response(411, "Send the body with a Content-Length, and not in chunks.")
        is_upload = request.content_type == "multipart/form-data"
        limit = MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        # As a float, since int() refuses thousands of digits.
        if not length.isdecimal() or float(length) <= limit:
            return None
        detail = f"This request is over the limit of {limit // 2**20} MB."
        if is_upload:
            detail += " Compress the file, or split it."
        if is_call(request):
            return error_response(413, detail)
        return render(request, "413.html", {"detail": detail}, status=413)


class SignInMiddleware(LoginRequiredMiddleware):
    """Pages need a signed-in user unless they say otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # htmx would follow the redirect and put the sign-in form inside the page.
        if request.headers.get("HX-Request"):
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)
