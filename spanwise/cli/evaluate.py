"""`spanwise evaluate`: cross-validate learners on files."""

from pathlib import Path
from typing import Any

import click

from spanwise.cli.files import (
    inputs_argument,
    json_option,
    layer_option,
    read_inputs,
    reading_options,
    to_learn_from,
)


@click.command()
@inputs_argument
@layer_option
@click.option(
    "--model",
    "names",
    multiple=True,
    default=["auto"],
    metavar="M",
    help="A learner, as for `train`. Repeat it to compare others with the first. [default: auto]",
)
@click.option("--folds", type=click.IntRange(2, 20), default=5, show_default=True)
@click.option("--curve", is_flag=True, help="Also learn from half the texts, a quarter, and so on.")
@json_option
@reading_options
def evaluate(
    inputs: list[Path],
    layer: str | None,
    names: list[str],
    folds: int,
    curve: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Cross-validate learners by document, on gold or, where there is none, on finished work."""
    from analysis import learners
    from analysis.evaluation.validating import Validation
    from analysis.learners.training import fitting_learners
    from analysis.measures.contrasts import compare
    from annotator.corpus.scheme import choose_layer
    from spanwise.cli.reports import print_evaluations, print_json

    corpus = read_inputs(inputs, reading)
    chosen = choose_layer(filter(learners.can_learn, corpus.scheme.layers), layer)
    first, *others = names = list(dict.fromkeys(names))
    for name in names:
        # Refused now, and not after the others have run.
        fitting_learners(name, chosen)
    validation = Validation(enumerate(to_learn_from(corpus)), chosen, folds)
    found = [validation.evaluate(name, curve) for name in names]
    against = {one: compare(validation.tallies[one], validation.tallies[first]) for one in others}
    if as_json:
        print_json({"layer": chosen.name, "evaluations": found, "against_first": against})
    else:
        print_evaluations(found, against)
