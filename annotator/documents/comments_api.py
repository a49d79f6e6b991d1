from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_author, access_project
from annotator.corpus.document import Comment, CommentKind
from annotator.documents.reading import project_authors
from annotator.documents.rows import comments_from
from annotator.models import Author, Role, StoredDocument, StoredSet
from annotator.rest import Page, describe, narrowed, paged, parsed, query
from annotator.rest.describing import variant
from annotator.work.independence import note_sightings

PlacedComment: Any = variant("PlacedComment", Comment, document=int, name=str, author=str)


class CommentFilters(Struct):
    kind: list[CommentKind] = []
    author: str | None = None
    document: int | None = None


class _Found(NamedTuple):
    document: int
    author: int
    comment: Comment


def note_read(member: Author, found: Iterable[Any]) -> None:
    """Each has a `document`, an `author` and a `comment`, which may give away any layer's answer.

    A skipped document still needs somebody, so the reason for skipping it spoils nobody's work.
    """
    telling = [one for one in found if one.author != member.pk and one.comment.kind != "skip"]
    if telling:
        note_sightings(member, {one.document for one in telling}, member.project.scheme.by_id)


@describe(
    "GET",
    "List comments, flags and reasons for skipping. `name` is the document's.",
    query=CommentFilters,
    reply=Page[PlacedComment],
)
@api_view(["GET"])
def comments(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id, Role.CURATOR)
    asked = parsed(query(request), CommentFilters)
    authors = project_authors(member.project)
    sets = narrowed(
        StoredSet.objects.filter(author__in=authors, comments__isnull=False),
        author=access_author(member, asked.author) if asked.author else None,
        document=asked.document,
    )
    rows = sets.order_by("pk").values_list("document", "author", "comments").iterator()
    found = [
        _Found(document, author, comment)
        for document, author, stored in rows
        for comment in comments_from(stored)
        if not asked.kind or comment.kind in asked.kind
    ]

    def show(page: list[_Found]) -> Iterator[dict[str, Any]]:
        note_read(member, page)
        documents = StoredDocument.objects.only("name").in_bulk([one.document for one in page])
        names = authors.in_bulk([one.author for one in page])
        for document, author, comment in page:
            place = {"document": document, "name": documents[document].name}
            yield {**place, "author": str(names[author]), **asdict(comment)}

    return paged(request, found, show)
