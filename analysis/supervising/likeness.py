"""How like the others' a person's answers are, and whether an answer is all one thing."""

import numpy as np

from analysis.measures import Study
from analysis.measures.alignment import category_table
from analysis.measures.answers import MISSING, NOTHING, Answers
from analysis.measures.chains import Chains
from analysis.measures.counting import Ints, Numbers, starts, sums
from analysis.measures.figures import figures, ratio
from analysis.measures.marks import Marks
from analysis.measures.rest import agreed_with_rest, matched_with_rest
from analysis.measures.votes import Votes
from analysis.supervising.flags import VARIED
from analysis.supervising.shapes import Measured, measured


def likeness(shared: Answers) -> Numbers:
    """For each answer: the share of the others' tags or labels that match, or F1 on their marks.

    It is NaN where nobody marked anything.
    """
    layer = shared.layer
    if layer.kind == "chain":
        shared = Chains(shared).as_links()
    elif layer.kind in ("token", "document") and not layer.multiple:
        return ratio(*agreed_with_rest(Votes(category_table(shared), NOTHING)))
    matched, own, theirs = matched_with_rest(Marks(shared))
    return ratio(2 * matched, own + theirs)


def agreement_with_rest(study: Study) -> tuple[str, dict[str, Measured]]:
    """The name of the study's first measure of people, and each one's figure."""
    shared = study.shared
    if study.layer.kind not in ("span", "relation"):
        people = study.people()
        name = next(iter(people[0].measures))
        return name, {x.author: measured(x.measures[name].value, x.documents) for x in people}
    # The same figures without their intervals, which would take a quarter of a crowd's overview.
    parts = matched_with_rest(Marks(shared))
    matched, own, theirs = (sums(shared.author, one, len(shared.authors)) for one in parts)
    values = figures(ratio(2 * matched, own + theirs), "no_annotations")
    rows = zip(shared.authors, values, np.bincount(shared.author).tolist(), strict=False)
    return f"{study.layer.kind}_f1", {name: measured(x.value, n) for name, x, n in rows}


def answer_codes(shared: Answers) -> Ints:
    """A code for a document's labels, for one tag on every token, or for marking nothing."""
    if shared.layer.kind == "document":
        labels = shared.label.tolist()
        runs = zip(starts(shared.counts).tolist(), shared.counts.tolist(), strict=True)
        codes: dict[frozenset[int], int] = {}
        given = (frozenset(labels[first : first + count]) for first, count in runs)
        return np.array([codes.setdefault(one, VARIED + 1 + len(codes)) for one in given], int)
    found = np.where(shared.counts > 0, VARIED, NOTHING)
    if shared.layer.kind == "token" and len(shared.label):
        first = starts(shared.counts)[shared.counts > 0]
        low, high = (one.reduceat(shared.label, first) for one in (np.minimum, np.maximum))
        found[shared.counts > 0] = np.where(high == MISSING, NOTHING, high * (low == high))
    return found
