"""Names that stand in for people's own."""

import hmac
from base64 import b32encode

from annotator.corpus.document import Document

_SHORTEST = 4


class Pseudonyms(dict[str, str]):
    """Each depends on the name and the corpus's first document, and not on who else is there.

    So it lasts while a project grows, and the report alone cannot confirm a guess at a name.
    """

    def __init__(self, first: Document) -> None:
        self._key = f"{first.name}\0{first.text}".encode()
        self._taken: set[str] = set()

    def __missing__(self, name: str) -> str:
        code = b32encode(hmac.digest(self._key, name.encode(), "sha256")).decode()
        choices = (f"P-{code[:length]}" for length in range(_SHORTEST, len(code)))
        self[name] = pseudonym = next(one for one in choices if one not in self._taken)
        self._taken.add(pseudonym)
        return pseudonym
