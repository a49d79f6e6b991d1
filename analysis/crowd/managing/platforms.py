"""What differs between platforms: the address to paste there, and the way back with a code."""

import secrets
from collections.abc import Mapping
from typing import TypedDict
from urllib.parse import parse_qs, urlencode, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from analysis.crowd.joining import address_of
from analysis.crowd.models import Link, Outcome, Platform

ID_PARAMETERS: dict[str, str] = {
    Platform.PROLIFIC: "PROLIFIC_PID",
    Platform.CONNECT: "participantId",
    Platform.PLAIN: "id",
}
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete"
MAX_CODE_LENGTH = 100
# A code may be copied by hand, so it has no 0, O, 1 or I.
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
_check_address = URLValidator(
    ["http", "https"], message="A return address must be whole, and start with http:// or https://."
)


class Ending(TypedDict, total=False):
    code: str
    address: str


def address_to_paste(link: Link) -> str:
    """Prolific fills in its placeholder. Connect adds its parameter by itself."""
    if link.platform == Platform.PROLIFIC:
        return f"{address_of(link)}?{link.id_parameter}={{{{%PROLIFIC_PID%}}}}"
    return address_of(link)


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))


def prolific_return(code: str) -> str:
    return f"{PROLIFIC_RETURN}?{urlencode({'cc': code})}" if code else ""


def settled_endings(
    platform: str, given: Mapping[str, Ending], before: Mapping[str, Ending]
) -> dict[str, Ending]:
    """A code and an address for every outcome. What is not given stays, or a code is made."""
    endings = {}
    for outcome in Outcome:
        old = before.get(outcome) or Ending(code=new_code(), address="")
        try:
            endings[outcome.value] = _settled(platform, old | given.get(outcome, {}), old)
        except ValidationError as error:
            raise ValidationError(f"{outcome.label}: {error.messages[0]}") from None
    return endings


def _settled(platform: str, new: Ending, old: Ending) -> Ending:
    code, address = new["code"].strip(), new["address"].strip()
    if "://" in code:
        code, address = "", code
    if address == prolific_return(old["code"]) and code:
        # It was made from the code, and follows it.
        address = ""
    if address:
        _check_address(address)
    if platform == Platform.PROLIFIC:
        code = parse_qs(urlsplit(address).query).get("cc", [code])[0]
        address = address or prolific_return(code)
    if len(code) > MAX_CODE_LENGTH or not code.isprintable() or not address.isprintable():
        raise ValidationError(f"A code is one line of at most {MAX_CODE_LENGTH} characters.")
    return Ending(code=code, address=address)
