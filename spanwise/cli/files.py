"""Commands that work on files. They need no site, and never set Django up."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.corpus.errors import InputError

if TYPE_CHECKING:
    from annotator.corpus.document import Document
    from annotator.corpus.scheme import Scheme
    from annotator.formats import Corpus

Command = Callable[..., None]
INPUT = click.Path(exists=True, path_type=Path)
DOCUMENTS_PER_BATCH = 500

inputs_argument = click.argument("inputs", nargs=-1, required=True, type=INPUT, metavar="IN...")
layer_option = click.option("--layer", help="The layer to use, where several fit.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
output_option = click.option(
    "-o", "--output", default="-", help="A file, .gz, .zip or folder. [default: standard output]"
)


def _columns(context: object, option: object, pairs: list[str]) -> dict[str, str]:
    from annotator.formats.base import parse_columns

    return parse_columns(pairs)


def _or_empty(context: object, option: object, value: str | None) -> str:
    return value or ""


def reading_options(command: Command) -> Command:
    """The fields of formats.ReadOptions."""
    for option in (
        click.option(
            "--column",
            "columns",
            multiple=True,
            callback=_columns,
            metavar="ROLE=HEADING",
            help="A table's column, such as text=Tweet, where its heading does not say.",
        ),
        click.option(
            "--stray-tags",
            type=click.Choice(["start", "drop"]),
            default="start",
            show_default=True,
            help="What an I- tag that continues nothing does in a column file: start a span, as "
            "in conlleval, or drop out, as in strict IOB2.",
        ),
        click.option(
            "--offsets",
            type=click.Choice(["utf-16", "code-points"]),
            callback=_or_empty,
            help="What a doccano file's offsets count, if that is misjudged.",
        ),
        click.option(
            "--authors-from",
            type=click.Choice(["folder", "file", "none"]),
            callback=_or_empty,
            help="What is named after each annotator. [default: go by the evidence]",
        ),
        click.option(
            "--text-unit",
            type=click.Choice(["file", "paragraph", "line"]),
            default="file",
            show_default=True,
            help="What makes a document in plain text.",
        ),
        click.option("--encoding", default="", help="The inputs' encoding, if it is misjudged."),
        click.option(
            "--from", "format", default="", help="The inputs' format, if it is misjudged."
        ),
    ):
        command = option(command)
    return command


@click.command()
@inputs_argument
@click.option("--to", required=True, metavar="FORMAT", help="Such as jsonl, conll, brat or csv.")
@click.option("--author", "authors", multiple=True, help="Keep only this author's work.")
@click.option("--layer", "layers", multiple=True, help="Keep only this layer.")
@click.option(
    "--state", "states", multiple=True, help="Keep only finished, unfinished or skipped work."
)
@click.option("--split", "splits", multiple=True, help="Keep only train, dev, test or none.")
@click.option(
    "--work",
    type=click.Choice(["all", "counted", "first"]),
    callback=_or_empty,
    help="`counted` leaves out excluded people, practice, tests and checks, and `first` tiebreaks "
    "too. [default: all for jsonl, which marks them, and otherwise first]",
)
@click.option("--only-worked", is_flag=True, help="Leave out documents that keep no work.")
@output_option
@reading_options
def convert(
    inputs: list[Path],
    to: str,
    authors: list[str],
    layers: list[str],
    states: list[str],
    splits: list[str],
    work: str,
    only_worked: bool,
    output: str,
    **reading: Any,
) -> None:
    """Convert corpora to another format. The options that choose what to keep may repeat."""
    from annotator.formats import ReadOptions, stream_corpus
    from annotator.formats.selection import Selection

    selection = Selection(authors, layers, states, splits, only_worked, work)
    left_out: Counter[str] = Counter()
    with stream_corpus(inputs, ReadOptions(**reading)) as corpus:
        print_notes(corpus.notes)
        selection.check(corpus.scheme, sorted(corpus.authors))
        write_output(to, *selection.apply(corpus.scheme, corpus.documents, left_out, to), output)
    print_notes(left_out)


@click.command()
@inputs_argument
@layer_option
@click.option(
    "--model",
    "learner",
    default="auto",
    show_default=True,
    help="Such as hmm, crf, lexicon or classifier.",
)
@click.option(
    "--on",
    "feeders",
    multiple=True,
    metavar="MODEL",
    help="A model to build on: of tags that may help, or of the spans that relations join.",
)
@click.option("--rename", help="The name of the layer that the model will write.")
@click.option("-o", "--output", required=True, type=click.File("wb", lazy=True, atomic=True))
@reading_options
def train(
    inputs: list[Path],
    layer: str | None,
    learner: str,
    feeders: list[str],
    rename: str | None,
    output: Any,
    **reading: Any,
) -> None:
    """Train a model on gold or, where there is none, on finished work."""
    from analysis import learners
    from annotator.corpus.scheme import choose_layer

    if Path(output.name).resolve() in map(Path.resolve, inputs):
        raise InputError("the model would replace this input: give -o another name", output.name)
    upstream = list(map(learners.load, feeders))
    corpus = read_inputs(inputs, reading)
    chosen = choose_layer(filter(learners.can_learn, corpus.scheme.layers), layer)
    joined = corpus.scheme.by_name.get(chosen.joins)
    model = learners.train(to_learn_from(corpus), chosen, learner, upstream, joined)
    for trial in model.trials:
        scores = ", ".join(f"{name} {value:.3f}" for name, value in trial.measures.items())
        click.echo(f"{trial.learner}, on {trial.documents:,} held out: {scores}", err=True)
    if model.trials:
        click.echo(f"Chose: {model.title}", err=True)
    content = learners.dumps(model.renamed(rename) if rename else model)
    output.write(content)


@click.command()
@click.argument("model_name", metavar="MODEL")
@inputs_argument
@click.option(
    "--own-spans",
    is_flag=True,
    help="Relate the spans that the model finds, even where gold has some.",
)
@output_option
@reading_options
def tag(model_name: str, inputs: list[Path], own_spans: bool, output: str, **reading: Any) -> None:
    """Add a model's predictions, and write JSONL. MODEL is a file, or `penn`."""
    from analysis import learners
    from annotator.corpus.authors import GOLD, author_name
    from annotator.corpus.document import AnnotationSet, text_hash

    model = learners.load(model_name)
    corpus = read_inputs(inputs, reading)
    documents = corpus.documents
    author = author_name("model", Path(model_name).stem)
    if any(document.work_of(author) for document in documents):
        raise InputError(
            f"the input already has work by {author}: give the model another file name"
        )
    joins, nothing = model.layer.joins, AnnotationSet(GOLD)
    joined = [one.layer for one in model.upstream if one.layer.name == joins]
    scheme = corpus.scheme.extended([*joined, model.layer])
    golds = [document.work_of(GOLD) or nothing for document in documents]
    given = [one if one.has_finished(joins) and not own_spans else nothing for one in golds]
    for first in range(0, len(documents), DOCUMENTS_PER_BATCH):
        batch = slice(first, first + DOCUMENTS_PER_BATCH)
        works = model.predict(documents[batch], author, given[batch])
        for document, work in zip(documents[batch], works, strict=True):
            document.annotations.append(work)
    seen = sum(text_hash(document.text) in model.trained_on for document in documents)
    print_notes(
        {
            "document that the model learned from, so a score there is too high": seen,
            "document where gold's spans were used, so only the relations are predicted "
            "(see --own-spans)": sum(one is not nothing for one in given),
        }
    )
    write_output("jsonl", scheme, documents, output)


@click.command()
@click.argument("gold", type=INPUT)
@click.argument("predicted", type=INPUT)
@layer_option
@click.option("--author", help="Whose work in PREDICTED to score, where there is a choice.")
@json_option
@reading_options
def score(
    gold: Path,
    predicted: Path,
    layer: str | None,
    author: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score predictions against gold."""
    from annotator.formats import ReadOptions
    from spanwise.cli.reports import print_json, print_score
    from spanwise.cli.scoring import score_files

    report, notes = score_files(gold, predicted, ReadOptions(**reading), layer, author)
    print_notes(notes)
    (print_json if as_json else print_score)(report)


def annotator_names(inputs: list[Path]) -> list[str]:
    """Whose work each input is, if it names no annotator."""
    from annotator.corpus.authors import author_name

    names = [path.name.removesuffix(".gz").rsplit(".", 1)[0] for path in inputs]
    if len(set(names)) < len(names):
        names = [str(path) for path in inputs]
    return [author_name("person", name) for name in names]


def check_outputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in taken:
            raise InputError("this is an input or another output: give another name", str(path))
        taken.add(path.resolve())


def read_inputs(
    inputs: list[Path], reading: dict[str, Any], authors: list[str] | None = None
) -> "Corpus":
    from annotator.formats import ReadOptions, read_corpus

    corpus = read_corpus(inputs, ReadOptions(**reading), authors)
    print_notes(corpus.notes)
    return corpus


def to_learn_from(corpus: "Corpus") -> list["Document"]:
    from analysis.learners.training import without_checks

    documents = without_checks(corpus.documents)
    why = "document left out, as the metadata field `check` keeps its text for trying workers"
    print_notes({why: len(corpus.documents) - len(documents)})
    return documents


def write_output(
    format: str, scheme: "Scheme", documents: Iterable["Document"], output: str
) -> None:
    from annotator.formats import write_path, write_stream

    if output == "-":
        written = write_stream(format, scheme, documents, sys.stdout.buffer)
    else:
        written = write_path(format, scheme, documents, Path(output))
    print_notes(written.notes)


def print_notes(notes: Mapping[str, int]) -> None:
    for note, count in notes.items():
        if count:
            click.echo(f"Note: {count:,} × {note}", err=True)
