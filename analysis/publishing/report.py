"""What the report holds, in the order that it is read."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import date

from analysis.measures import MEANINGS, TITLES, Figure
from analysis.measures.wording import PAPERS, citations, title_on
from analysis.publishing import agreement_tables, people_tables, prose, scheme_tables
from analysis.publishing.filters import Filters
from analysis.publishing.survey import Findings, Survey
from analysis.publishing.table import Cell, Table
from analysis.publishing.targets import judge
from annotator.corpus.document import SPLITS, Document
from annotator.corpus.scheme import Layer, Scheme
from annotator.wording import counted

_VERDICTS = {"met": "met", "below": "not met", "too_close": "too close", None: "not judged"}


@dataclass(frozen=True)
class Options:
    # Spanwise's own.
    version: str
    # What the report is about, such as a project's name.
    subject: str = ""
    # For each layer's headline measure, by the layer's name.
    targets: Mapping[str, float] = field(default_factory=dict)
    pseudonyms: bool = False
    # Whether to show the measures that are given only on request.
    all_measures: bool = False


@dataclass
class Section:
    title: str
    tables: list[Table]
    paragraphs: Sequence[str] = ()
    labels: Sequence[str] = ()


@dataclass
class Chapter:
    layer: Layer
    # The headline measure's title, figure and meaning.
    measure: str
    figure: Figure
    meaning: str
    target: float | None
    verdict: str
    methods: str
    sections: list[Section]


@dataclass
class Report:
    subject: str
    version: str
    made: date
    # What holds for all of it.
    notices: list[str]
    summary: Table
    corpus: Table
    chapters: list[Chapter]
    # The title, meaning and citations of each measure used, and the papers cited.
    glossary: list[tuple[str, str, list[str]]]
    references: dict[str, str]

    @property
    def tables(self) -> list[Table]:
        sections = (section for chapter in self.chapters for section in chapter.sections)
        return [self.summary, self.corpus, *(one for section in sections for one in section.tables)]


def make_report(
    documents: Iterable[Document],
    scheme: Scheme,
    layers: Collection[str],
    filters: Filters,
    options: Options,
) -> Report:
    """On the `layers` named, or all in use. It reads `documents` once, and holds none."""
    chosen = [scheme.layer(name) for name in layers] or layers_in_use(scheme)
    survey = Survey({one.name: one for one in chosen}, (), filters, pseudonyms=options.pseudonyms)
    survey.read(documents)
    return compose(survey, [survey.findings(layer, scheme) for layer in chosen], options)


def layers_in_use(scheme: Scheme) -> list[Layer]:
    return [layer for layer in scheme.layers if not layer.retired]


def compose(survey: Survey, layers: list[Findings], options: Options) -> Report:
    given = survey.filters
    people, without = (set(map(survey.name_of, one)) for one in (given.people, given.without))
    filters = replace(given, people=people, without=without)
    chapters = [
        _chapter(findings, stem, filters, options)
        for findings, stem in zip(layers, _stems(layers), strict=True)
    ]
    notices = ["Annotators' names are replaced by pseudonyms."] * options.pseudonyms
    if kept := prose.restrictions(filters):
        notices.insert(0, f"This report is limited to {kept}.")
    glossary = _glossary(layers, options)
    cited = sorted({key for _, _, keys in glossary for key in keys})
    return Report(
        options.subject,
        options.version,
        date.today(),
        notices,
        _summary(layers, chapters),
        _corpus(survey),
        chapters,
        glossary,
        {key: PAPERS[key] for key in cited},
    )


def _chapter(findings: Findings, stem: str, filters: Filters, options: Options) -> Chapter:
    layer, people, agreement = findings.layer, people_tables, agreement_tables

    def named(*tables: Table | None) -> list[Table]:
        return [replace(one, name=f"{stem}-{one.name}", layer=layer.name) for one in tables if one]

    figures, differences = named(agreement.measures(findings, options.all_measures)), []
    if findings.study.documents:
        pairs = people.pairs(findings, intervals=True)
        figures += named(agreement.attributes(findings), agreement.rounds(findings), pairs)
        confusions = agreement.matrix(findings) or agreement.confusions(findings)
        differences = named(
            agreement.disagreements(findings), agreement.labels(findings), confusions
        )
    sections = [
        Section(
            "Scheme",
            named(scheme_tables.labels(layer), scheme_tables.attributes(layer)),
            scheme_tables.description(layer),
            scheme_tables.label_names(layer),
        ),
        Section(
            "Who annotated",
            named(people.workloads(findings), people.people(findings), people.overlap(findings)),
        ),
        Section("How far they agree", figures),
        Section("Where they differ", differences),
        Section("Tiebreaks", named(people.tiebreaks(findings))),
        Section("Exclusions", named(people.left_out(findings)), [prose.what_counts(findings)]),
    ]
    sections = [section for section in sections if section.tables or section.paragraphs]
    name, figure = next(iter(findings.agreement.measures.items()))
    target = options.targets.get(layer.name)
    verdict = "" if target is None else prose.verdict(findings.study, figure, target)
    methods = prose.methods(findings, filters, target, options.version)
    return Chapter(
        layer, title_on(name, layer), figure, MEANINGS[name], target, verdict, methods, sections
    )


def _stems(layers: list[Findings]) -> list[str]:
    """For each layer, a name that any file system and LaTeX take."""
    stems = ["_".join(re.findall("[a-z0-9]+", one.layer.name.lower()))[:40] for one in layers]
    if all(stems) and len(set(stems)) == len(stems):
        return stems
    return [f"{stem or 'layer'}_{number}" for number, stem in enumerate(stems, 1)]


def _summary(layers: list[Findings], chapters: list[Chapter]) -> Table:
    rows: list[list[Cell]] = [
        [one.layer.name, found.study.annotators, found.study.documents, one.measure, one.figure]
        for found, one in zip(layers, chapters, strict=True)
    ]
    headings = ["Layer", "Annotators", "Documents compared", "Measure", "Value"]
    if any(one.target is not None for one in chapters):
        headings.append("Target")
        for row, found, one in zip(rows, layers, chapters, strict=True):
            verdict = one.target and _VERDICTS[judge(found.study, one.figure, one.target)]
            row.append(f"{one.target:g}: {verdict}" if verdict else "")
    caption = "Each layer's headline, on the documents that two or more people finished."
    return Table("summary", "Summary", caption, headings, rows, len(rows))


def _corpus(survey: Survey) -> Table:
    sizes = {one: astuple(survey.sizes[one]) for one in (*SPLITS, "") if one in survey.sizes}
    rows: list[list[Cell]] = [[split or "(no split)", *size] for split, size in sizes.items()]
    totals = [sum(size[column] for size in sizes.values()) for column in range(3)]
    caption = "Every document, whether or not anyone has annotated it."
    if survey.filters.narrows_documents:
        others = counted(survey.not_chosen, "document")
        caption = f"The documents that the filters keep. They leave out {others}."
    rows = [*rows * (len(rows) > 1), ["All", *totals]]
    # A table of labels may come without its texts.
    width = 4 if totals[-1] else 2
    headings = ["Split", "Documents", "Tokens", "Characters"][:width]
    return Table("corpus", "Corpus", caption, headings, [row[:width] for row in rows])


def _glossary(layers: list[Findings], options: Options) -> list[tuple[str, str, list[str]]]:
    cited: dict[str, set[str]] = {}
    for findings in layers:
        report = findings.agreement
        names = list(agreement_tables.shown_measures(findings, options.all_measures))
        names += [name for attribute in report.attributes for name in attribute.measures]
        if report.annotators > 2:
            names += report.people[0].measures
        if findings.tiebreaks:
            names.append(findings.tiebreaks.measure)
        if report.pairs:
            names += people_tables.pair_measures(findings)
        for name in names:
            cited.setdefault(name, set()).update(citations(name, findings.layer, report.annotators))
    meanings = MEANINGS | prose.AGAINST_THE_REST
    return [(TITLES[name], meanings[name], sorted(keys)) for name, keys in cited.items()]
