"""Print a report as tables, or as JSON."""

from collections.abc import Iterable

import click
import msgspec

from analysis.measures import REASONS, TITLES, Agreement, Figure, Score
from annotator.wording import counted

MOST_PAIRS = 45


def print_agreement(report: Agreement, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(report))
        return
    click.echo(
        f"Layer {report.layer}: {counted(report.annotators, 'annotator')}, "
        f"{counted(report.documents, 'document')} finished by two or more"
    )
    _print_measures(report.measures)
    if report.pairs:
        pairs = sorted(report.pairs, key=lambda pair: -pair.documents)[:MOST_PAIRS]
        _print_table(
            ["Pair", "Documents", *(TITLES[name] for name in pairs[0].measures)],
            ([f"{one.a}, {one.b}", f"{one.documents:,}", *_values(one.measures)] for one in pairs),
        )
    if len(report.pairs) > MOST_PAIRS:
        click.echo(f"These share the most documents. --json gives all {len(report.pairs):,} pairs.")


def print_score(report: Score, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(report))
        return
    click.echo(f"Layer {report.layer}: {counted(report.documents, 'document')}")
    _print_measures(report.measures)
    if report.labels:
        _print_table(
            ["Label", "Gold", "Predicted", *(TITLES[name] for name in report.labels[0].measures)],
            (
                [one.label, f"{one.gold:,}", f"{one.predicted:,}", *_values(one.measures)]
                for one in report.labels
            ),
        )


def _values(measures: dict[str, Figure]) -> list[str]:
    return ["undefined" if one.value is None else f"{one.value:.4f}" for one in measures.values()]


def _print_measures(measures: dict[str, Figure]) -> None:
    intervals = (
        "" if one.low is None else f"{one.low:.4f} to {one.high:.4f}" for one in measures.values()
    )
    rows = zip((TITLES[name] for name in measures), _values(measures), intervals, strict=True)
    _print_table(["Measure", "Value", "95% interval"], rows)
    for reason in dict.fromkeys(one.undefined for one in measures.values() if one.undefined):
        click.echo(f"Undefined: {REASONS[reason]}")


def _print_table(headings: list[str], rows: Iterable[Iterable[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(heading, justify="right") for heading in headings[1:])
    table = Table(Column(headings[0], overflow="fold"), *columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
