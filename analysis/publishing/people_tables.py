"""The tables of who annotated a layer, and who differs. One with nothing to say is None."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from analysis.measures import Figure, Pair
from analysis.measures.figures import MIN_DOCUMENTS
from analysis.measures.wording import title_on
from analysis.publishing.prose import LEFT_OUT
from analysis.publishing.survey import Findings
from analysis.publishing.table import Cell, Table, share_of

Thing = TypeVar("Thing")

# Up to this many people, every pair has a row. More are summarised.
TEAM = 10
# Up to this many, everyone has a row. Of more, the busiest are shown.
_MOST_PEOPLE, _BUSIEST = 30, 10
_BANDS = (1, 2, 5, 10, 50, 200, 1000)
_MOST_OVERLAPS = 12
_QUARTILES = ["Lower quartile", "Median", "Upper quartile"]
_ANNOTATIONS = {"token": "Tokens", "span": "Spans", "relation": "Relations", "chain": "Mentions"}


def people(findings: Findings) -> Table | None:
    found, answers, layer = findings.agreement.people, findings.study.answers, findings.layer
    if not found:
        return None
    totals = np.bincount(answers.author, answers.counts).astype(int).tolist()
    made = dict(zip(answers.authors, totals, strict=False))
    # Between two people, either one against the rest is the overall figure again.
    names = list(found[0].measures) if len(found) > 2 else []
    caption = "Finished counts documents, and Shared those that someone else finished too."
    if names:
        caption += " Each figure compares one person with all the others on those."
    if is_crowd := len(found) > _MOST_PEOPLE:
        found = sorted(found, key=lambda one: -one.finished)
        caption += " The busiest comes first."
    rows: list[list[Cell]] = [
        [one.author, one.finished, one.documents, made[one.author], *map(one.measures.get, names)]
        for one in found
    ]
    headings = ["Annotator", "Finished", "Shared", _ANNOTATIONS.get(layer.kind, "Labels")]
    headings += [title_on(name, layer) for name in names]
    most = _BUSIEST if is_crowd else _MOST_PEOPLE
    return Table("people", "Annotators", caption, headings, rows, most)


def furthest(findings: Findings) -> Table | None:
    """For a crowd: those who agree least with the rest, of those who can be ranked."""
    found = findings.agreement.people
    if len(found) <= _MOST_PEOPLE:
        return None
    name = next(iter(found[0].measures))
    ranked = [
        one for one in found if one.documents >= MIN_DOCUMENTS and not one.measures[name].undefined
    ]
    ranked.sort(key=lambda one: (one.measures[name].value, -one.documents))
    rows: list[list[Cell]] = [[one.author, one.documents, one.measures[name]] for one in ranked]
    caption = f"Of those who share {MIN_DOCUMENTS} documents or more. The lowest comes first."
    headings = ["Annotator", "Shared", title_on(name, findings.layer)]
    title = "Annotators who agree least"
    return Table("furthest", title, caption, headings, rows, _BUSIEST) if rows else None


def workloads(findings: Findings) -> Table | None:
    """For a crowd."""
    found = findings.agreement.people
    if len(found) <= _MOST_PEOPLE:
        return None
    name, total = next(iter(found[0].measures)), sum(one.finished for one in found)
    rows: list[list[Cell]] = [
        [
            band,
            len(group),
            share_of(sum(one.finished for one in group), total),
            *_quartiles(one.measures[name] for one in group),
        ]
        for band, group in _banded(found, lambda one: one.finished)
    ]
    caption = (
        f"The quartiles are of each person's figure against the others "
        f"({title_on(name, findings.layer)}), where that is defined."
    )
    headings = ["Documents finished", "Annotators", "Share of answers", *_QUARTILES]
    return Table("workloads", "Annotators by workload", caption, headings, rows)


def overlap(findings: Findings) -> Table | None:
    if not findings.documents:
        return None
    finishers = findings.study.answers.finishers
    counts = dict(enumerate(np.bincount(finishers, minlength=1).tolist()))
    counts[0] = findings.documents - len(finishers)
    sizes = [size for size in counts if counts[size]]
    groups = [(f"{size:,}", [size]) for size in sizes]
    if len(groups) > _MOST_OVERLAPS:
        groups = _banded(sizes, int)
    totals = {title: sum(map(counts.__getitem__, group)) for title, group in groups}
    rows: list[list[Cell]] = [
        [title, total, share_of(total, findings.documents)] for title, total in totals.items()
    ]
    caption = "Documents, by how many people's answers count on them."
    return Table(
        "overlap", "Overlap", caption, ["Annotators who finished", "Documents", "Share"], rows
    )


def pairs(findings: Findings, *, intervals: bool) -> Table | None:
    report, layer = findings.agreement, findings.layer
    if report.annotators <= 2 or not report.pairs:
        return None
    if report.annotators > TEAM:
        return _pair_summary(findings)
    names = pair_measures(findings)
    rows: list[list[Cell]] = []
    for pair in report.pairs:
        figures = _with_intervals(findings, pair, names) if intervals else pair.measures
        rows.append([pair.a, pair.b, pair.documents, *map(figures.get, names)])
    caption = "Each pair alone, on the documents that both finished."
    headings = ["Annotator", "With", "Documents", *(title_on(name, layer) for name in names)]
    return Table("pairs", "Pairs", caption, headings, rows, drawn=3)


def pair_measures(findings: Findings) -> list[str]:
    """Those that there is room for."""
    report = findings.agreement
    return list(report.pairs[0].measures)[: 2 if report.annotators <= TEAM else 1]


def left_out(findings: Findings) -> Table | None:
    rows: list[list[Cell]] = [
        [title, findings.left_out[key], reason]
        for key, (title, reason) in LEFT_OUT.items()
        if findings.left_out[key]
    ]
    if not rows:
        return None
    caption = "An answer is one author's work on this layer of one document."
    return Table("left-out", "What was left out", caption, ["Left out", "Answers", "Why"], rows)


def tiebreaks(findings: Findings) -> Table | None:
    if not (found := findings.tiebreaks):
        return None
    caption = (
        "Documents that one more person finished because the first annotators disagreed. Differed "
        "counts those where they did so on this layer, and Settled those of them that now have a "
        "majority at every place. Disagreement chose them, so their figures "
        f"({title_on(found.measure, findings.layer)}) say nothing of other documents."
    )
    headings = [
        "Layer",
        "Documents",
        "Differed",
        "Settled",
        "First annotators",
        "With the tiebreak",
    ]
    row: list[Cell] = [findings.layer.name, found.documents, found.differed, found.settled]
    return Table(
        "tiebreaks", "Tiebreaks", caption, headings, [[*row, found.without, found.including]]
    )


def _with_intervals(findings: Findings, pair: Pair, names: list[str]) -> dict[str, Figure]:
    study = findings.study
    both = study.only(study.answers.by([pair.a, pair.b]))
    return {name: both.figure(name) for name in names}


def _pair_summary(findings: Findings) -> Table:
    report = findings.agreement
    [name] = pair_measures(findings)
    rows: list[list[Cell]] = []
    for band, group in _banded(report.pairs, lambda pair: pair.documents):
        defined = [one for pair in group if (one := pair.measures[name]).value is not None]
        rows.append([band, len(group), len(defined), *_quartiles(defined)])
    possible = report.annotators * (report.annotators - 1) // 2
    caption = (
        f"Of {possible:,} possible pairs, {len(report.pairs):,} share a document. The quartiles "
        f"are of each pair's figure ({title_on(name, findings.layer)}), which says little for a "
        "pair that shares few."
    )
    headings = ["Documents shared", "Pairs", "With a figure", *_QUARTILES]
    return Table("pairs", "Pairs", caption, headings, rows)


def _banded(things: Sequence[Thing], size: Callable[[Thing], int]) -> list[tuple[str, list[Thing]]]:
    """The things in bands of size, each called after the sizes that it holds."""
    groups = defaultdict(list)
    bands = np.searchsorted(_BANDS, list(map(size, things)), "right").tolist()
    for band, thing in zip(bands, things, strict=True):
        groups[band].append(thing)
    titled = []
    for _, group in sorted(groups.items()):
        least, most = min(sizes := set(map(size, group))), max(sizes)
        titled.append((f"{least:,}" if least == most else f"{least:,} to {most:,}", group))
    return titled


def _quartiles(figures: Iterable[Figure]) -> list[Cell]:
    if not (values := [one.value for one in figures if one.value is not None]):
        return [None] * len(_QUARTILES)
    return [round(value, 12) for value in np.quantile(values, [0.25, 0.5, 0.75]).tolist()]
