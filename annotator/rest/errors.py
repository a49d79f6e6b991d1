"""The one shape in which everything under /api/ reports an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NotRequired, TypedDict

from django.core.exceptions import NON_FIELD_ERRORS, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from rest_framework import exceptions
from rest_framework.response import Response

from annotator.corpus.edits import EditRefused
from annotator.corpus.errors import InputError

# An error's code, unless it gives a more exact one.
CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    411: "length_required",
    413: "too_large",
    415: "unsupported_media_type",
    422: "refused",
    429: "throttled",
    500: "server_error",
    503: "unavailable",
    507: "no_room",
}


class Error(TypedDict):
    """`detail` is for people, and `code` for scripts. `fields` says what is wrong with each field.

    A refused edit adds `key` and `reason`, a refusal to finish adds `unmet`, and a refused change
    to the scheme adds `changes`.
    """

    detail: str
    code: str
    fields: dict[str, list[str]]
    key: NotRequired[str | None]
    reason: NotRequired[str]
    unmet: NotRequired[list[dict[str, Any]]]
    changes: NotRequired[list[dict[str, Any]]]


class BadFields(InputError):
    """What is wrong with each of some fields or filters, by name."""

    def __init__(self, fields: dict[str, list[str]]) -> None:
        self.fields = {name: why for name, why in fields.items() if name != NON_FIELD_ERRORS}
        named = (f"{name}: {' '.join(why)}" for name, why in self.fields.items())
        super().__init__(" ".join([*fields.get(NON_FIELD_ERRORS, ()), *named]))


@contextmanager
def field_at_fault(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise BadFields({name: [str(error)]}) from None


class Conflict(exceptions.APIException):
    status_code = 409


class Busy(Conflict):
    default_detail = "An import is adding to this work. Try again when it is done."


class Unfinished(Exception):
    """The work cannot be finished as it is. `unmet` gives each reason's layer and place."""

    def __init__(self, unmet: list[dict[str, Any]]) -> None:
        super().__init__("; ".join(f"{one['layer']}: {one['reason']}" for one in unmet))
        self.unmet = unmet


def error_json(status: int, detail: str, **more: Any) -> dict[str, Any]:
    return {"detail": detail, "code": CODES[status], "fields": {}, **more}


def is_call(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def error_response(status: int, detail: str) -> JsonResponse:
    """For a request that fails outside a call's view."""
    return JsonResponse(error_json(status, detail), status=status)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """The renderer completes these replies with `error_json`."""
    # DRF's views import this package as they load.
    from rest_framework.views import exception_handler

    detail = {"detail": str(error)}
    match error:
        case EditRefused():
            return Response({**detail, "key": error.key, "reason": error.cause}, 422)
        case Unfinished():
            why = f"It cannot be finished yet. {error}."
            return Response({"detail": why, "code": "unfinished", "unmet": error.unmet}, 422)
        case BadFields():
            return Response({**detail, "fields": error.fields}, 400)
        case RequestDataTooBig():
            return Response({"detail": "The fields of this request are too large."}, 413)
        case InputError() | SuspiciousOperation():
            return Response(detail, 400)
        case Http404():
            # Django's own wording names tables, and tells what is missing from what is hidden.
            return Response({"detail": "There is no such thing, or it is not yours to see."}, 404)
        case exceptions.PermissionDenied() if str(error).startswith("CSRF"):
            return Response({**detail, "code": "csrf_failed"}, 403)
    return exception_handler(error, context)
