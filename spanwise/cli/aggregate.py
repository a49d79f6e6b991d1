"""`spanwise aggregate`: gold from several people's answers, in files."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.corpus.errors import InputError
from spanwise.cli.files import (
    Command,
    annotator_names,
    check_outputs,
    inputs_argument,
    layer_option,
    output_option,
    print_notes,
    read_inputs,
    reading_options,
    write_output,
)

if TYPE_CHECKING:
    from analysis.measures.aggregation import Format

FORMATS: dict[str, "Format"] = {".csv": "csv", ".jsonl": "jsonl"}


def _table_path(context: object, option: object, path: Path | None) -> Path | None:
    if path and path.suffix not in FORMATS:
        raise click.BadParameter("its name must end in .csv or .jsonl")
    return path


def _table_option(name: str, what: str) -> Callable[[Command], Command]:
    path = click.Path(dir_okay=False, path_type=Path)
    text = f"Also write {what} to this .csv or .jsonl file."
    return click.option(f"--{name}", f"{name}_path", type=path, callback=_table_path, help=text)


@click.command()
@inputs_argument
@layer_option
@click.option(
    "--method",
    type=click.Choice(["dawid-skene", "mace", "majority"]),
    default="dawid-skene",
    show_default=True,
)
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1),
    default=0,
    help="Leave gold unfinished where any part of it is less sure than this.",
)
@click.option("--without", multiple=True, metavar="NAME", help="Leave this person out.")
@click.option("--ignore-gold", is_flag=True, help="Drop the input's gold for the layer.")
@_table_option("distributions", "each item's votes and probabilities")
@_table_option("reliability", "each person's estimated reliability")
@output_option
@reading_options
def aggregate(
    inputs: list[Path],
    layer: str | None,
    method: str,
    confidence: float,
    without: list[str],
    ignore_gold: bool,
    distributions_path: Path | None,
    reliability_path: Path | None,
    output: str,
    **reading: Any,
) -> None:
    """Make gold from people's answers, and write JSONL.

    Gold that the input has is kept, unless a method made it. The aggregate is then also written
    beside it, as model:METHOD, which `spanwise score` compares with that gold.
    """
    from analysis.measures import aggregation
    from annotator.corpus.scheme import choose_layer
    from annotator.formats.selection import SET_APART

    check_outputs([*inputs, Path(output)], filter(None, [distributions_path, reliability_path]))
    corpus = read_inputs(inputs, reading, annotator_names(inputs))
    documents, scheme = corpus.documents, corpus.scheme
    if without:
        corpus.authors(required=without)
    chosen = choose_layer(filter(aggregation.can_aggregate, scheme.layers), layer)
    notes: Counter[str] = Counter()
    if ignore_gold:
        dropped = aggregation.drop_gold(documents, scheme, chosen)
        notes["document whose own gold for the layer was dropped"] = dropped
    found = aggregation.aggregate(documents, scheme, chosen, method, without)
    if not found.finishers:
        raise InputError(f"there is nothing to aggregate: no person has finished {chosen.name!r}")
    everyone = (work for one in documents for work in one.annotations)
    notes.update(f"{SET_APART[one.set_apart]} left out" for one in everyone if not one.counts())
    notes += aggregation.add_gold(documents, scheme, found, confidence)
    if path := distributions_path:
        _save(path, aggregation.distributions(found, enumerate(documents), FORMATS[path.suffix]))
    if path := reliability_path:
        _save(path, aggregation.reliabilities(found, FORMATS[path.suffix]))
    write_output("jsonl", scheme, documents, output)
    print_notes(notes)


def _save(path: Path, content: Iterable[bytes]) -> None:
    from annotator.formats.writing import write_files

    write_files({path.name: b"".join(content)}, path)
