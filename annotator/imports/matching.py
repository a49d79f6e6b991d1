"""Which of a file's documents and people the project already has."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass

from annotator.corpus.authors import is_person
from annotator.corpus.errors import InputError
from annotator.documents.reading import project_documents
from annotator.documents.staging import OTHER_TEXT
from annotator.formats.merging import variants
from annotator.models import Project
from annotator.people.actions import members


@dataclass(slots=True)
class Incoming:
    name: str
    text_hash: str
    place: str
    # We made its name up, so the name says nothing about which document it is.
    unnamed: bool
    annotated: bool


def match_documents(project: Project, incoming: list[Incoming]) -> tuple[dict[str, str], int]:
    """The new names of the documents that need one, and how many the project has already."""
    stored = dict(project_documents(project).order_by("pk").values_list("name", "text_hash"))
    in_file = {one.name for one in incoming}
    unmatched = [one for one in incoming if stored.get(one.name) != one.text_hash]
    names = _by_text([one for one in unmatched if one.unnamed and one.annotated], stored, incoming)
    for one in unmatched:
        if one.name in stored and one.name not in names:
            if not one.unnamed:
                raise InputError(OTHER_TEXT.format(name=one.name), one.place)
            # Another batch with the same file name. Importing it twice finds the same name twice.
            others = (name for name in variants(one.name) if name not in in_file)
            names[one.name] = next(n for n in others if stored.get(n) in (None, one.text_hash))
    return names, sum(names.get(one.name, one.name) in stored for one in incoming)


def _by_text(
    unnamed: list[Incoming], stored: dict[str, str], incoming: list[Incoming]
) -> dict[str, str]:
    """Pair documents by text and occurrence, if the file is more work on the project's texts.

    One that shares only a few is another corpus: train and dev may each hold "Thanks!".
    """
    taken = {one.name for one in incoming if stored.get(one.name) == one.text_hash}
    free: defaultdict[str, deque[str]] = defaultdict(deque)
    for name, text_hash in stored.items():
        if name not in taken:
            free[text_hash].append(name)
    names = {one.name: free[one.text_hash].popleft() for one in unnamed if free[one.text_hash]}
    return names if 2 * (len(names) + len(taken)) > len(incoming) else {}


def match_people(project: Project, authors: Collection[str]) -> dict[str, str]:
    """The member behind each author whose name differs from theirs only in letter case."""
    team = {str(one).casefold(): str(one) for one in members().filter(project=project)}
    spellings = Counter(author.casefold() for author in authors)
    return {
        author: team[folded]
        for author in authors
        if (folded := author.casefold()) in team and spellings[folded] == 1 and is_person(author)
    }
