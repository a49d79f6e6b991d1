"""Seeded corpora for the report's tests, and ways to read a report back."""

import csv
import io
import random

from lxml import html

from analysis.publishing import Filters, Options, make_report
from annotator.corpus.document import AnnotationSet, Document, Relation, Span
from annotator.corpus.scheme import parse_scheme

WORDS = 12
NASTY = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "=HYPERLINK(A1)",
    "@SUM(1)",
    "-2+3",
    r"\input{secret} 100% $x_1^2$ & #1 ~",
    "[1cm]",
    "*{{ 7 * 7 }}",
    "``a'' -- |b|",
    "Zoë Ångström",
    "x" * 120,
]


def scheme_with(labels=("A", "B", "C")):
    labels = list(labels)
    return parse_scheme(
        [
            {
                "name": "entity",
                "kind": "span",
                "labels": [{"name": one, "description": f"About {one}"} for one in labels],
                "attributes": [{"name": "sure", "kind": "yes_no"}],
            },
            {"name": "pos", "kind": "token", "labels": labels},
            {"name": "link", "kind": "relation", "labels": labels[:2]},
            {"name": "coref", "kind": "chain"},
            {"name": "topic", "kind": "document", "labels": labels},
            {"name": "themes", "kind": "document", "labels": labels, "multiple": True},
            {"name": "stars", "kind": "document", "labels": ["1", "2", "3"], "scale": "ordinal"},
            {"name": "remark", "kind": "document", "free_text": True},
        ]
    )


def work_by(author, rng, number, labels):
    """On every layer. People mostly give the answer that the place calls for."""

    def label(place, among=labels):
        return among[(number + place) % len(among)] if rng.random() < 0.8 else rng.choice(among)

    spans = [
        Span(
            4 * n,
            4 * n + rng.choice([1, 1, 1, 3]),
            label(n),
            f"s{n}",
            attributes={"sure": label(n) == labels[0]},
        )
        for n in range(5)
        if n < 2 or rng.random() < 0.8
    ]
    return AnnotationSet(
        author,
        tags={"pos": [label(n) for n in range(WORDS)]},
        spans={"entity": spans},
        relations={"link": [Relation("s0", "s1", label(0, labels[:2]))] * (number > 1)},
        chains={"coref": [[span.id for span in spans[: rng.choice([2, 3])]]]},
        labels={
            "topic": [label(0)],
            "themes": sorted({label(1), label(2)}),
            "stars": [label(0, ["1", "2", "3"])],
            "remark": [f"private remark {rng.randrange(3)}"],
        },
    )


def corpus(people=("ana", "ben", "cy"), size=30, labels=("A", "B", "C"), each=None):
    rng = random.Random(0)
    return [
        Document(
            name=f"d{number}",
            text=" ".join("w" * WORDS),
            meta={"round": "main" if number % 2 else "pilot", "genre": "ab"[number % 3 == 0]},
            split="train" if number % 5 else "test",
            annotations=[
                work_by(author, rng, number, list(labels))
                for author in (rng.sample(people, each) if each else people)
            ],
        )
        for number in range(size)
    ]


def report_on(documents, layers=("entity",), filters=None, scheme=None, **options):
    scheme, filters = scheme or scheme_with(), filters or Filters()
    return make_report(iter(documents), scheme, layers, filters, Options("9.9", **options))


def rows_of(report, name):
    return next(table for table in report.tables if table.name == name).rows


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def page_rows(page, name):
    rows = html.fromstring(page).get_element_by_id(name).xpath(".//tbody/tr")
    return [
        [cell.text_content().strip() for cell in row if cell.get("class") != "drawing"]
        for row in rows
    ]
