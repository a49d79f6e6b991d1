"""What django-axes counts failed sign-ins by: a name, at an address."""

from ipaddress import ip_address
from typing import Any

from axes.utils import reset
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from rest_framework.throttling import BaseThrottle

from annotator.models import User


def client_address(request: Any) -> str:
    """Where a request came from. `X-Forwarded-For` is believed only as far as our own proxies."""
    try:
        return str(ip_address(BaseThrottle().get_ident(request)))
    except ValueError:
        return str(request.META.get("REMOTE_ADDR", "::"))


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    return _disguised((credentials or request.POST).get("username") or "")


def unlock(user: User) -> None:
    reset(username=_disguised(user.username))


def _disguised(name: str) -> str:
    # People type their password into the wrong box, and axes stores what it counts by.
    # Only ASCII is lowered: were two accounts counted as one, each could clear the other's count.
    return salted_hmac("sign-in", name.encode().lower(), algorithm="sha256").hexdigest()
