"""What the page and the calls are asked."""

from typing import Annotated

from msgspec import Meta, Struct

from analysis.crowd.gold.listing import Marked
from analysis.crowd.gold.marking import MOST_AT_ONCE, draw, mark
from annotator.corpus.errors import InputError
from annotator.models import Author

Id = Annotated[int, Meta(ge=1, le=2**53)]


class GoldFilters(Struct):
    purpose: Annotated[
        Marked | None, Meta(description="`none` is the unmarked that have trusted gold.")
    ] = None
    name: Annotated[str, Meta(pattern=r"^[^\x00]*$", description="A part of the name.")] = ""


class Marking(Struct):
    """Give the ids of `documents`, or how many of the unmarked to draw at `random`."""

    purpose: Marked
    documents: list[Id] = []
    random: Annotated[int, Meta(ge=1, le=MOST_AT_ONCE)] | None = None

    @property
    def stored_purpose(self) -> str:
        return "" if self.purpose == "none" else self.purpose

    def apply(self, member: Author) -> int:
        if bool(self.documents) == bool(self.random):
            raise InputError("either choose documents, or say how many to draw at random")
        if len(self.documents) > MOST_AT_ONCE:
            raise InputError(f"mark at most {MOST_AT_ONCE:,} documents at a time")
        if self.random and not self.stored_purpose:
            raise InputError("choose the documents to unmark: only marking is done at random")
        ids = draw(member.project, self.random) if self.random else self.documents
        return mark(member, ids, self.stored_purpose)
