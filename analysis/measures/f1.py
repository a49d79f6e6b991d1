"""Agreement on marks, such as spans: F1 between people (Hripcsak and Rothschild 2005)."""

import numpy as np

from analysis.measures.answers import MISSING, NOTHING
from analysis.measures.counting import Numbers, joined, sums
from analysis.measures.figures import ratio
from analysis.measures.margins import Margins
from analysis.measures.table import Table


def f1(first: Numbers, second: Numbers, both: Numbers) -> Numbers:
    return ratio(2 * both, first + second)


def pair_f1s(pairs: Margins) -> Numbers:
    return f1(*map(pairs.cells.by_group, pairs.labelled()))


def pooled_matches(table: Table) -> tuple[Numbers, Numbers, Numbers]:
    """Each document's marks: those matched, those that could have been, and all.

    A mark meets each other finisher's answer, and each meeting weighs 1 / (the finishers - 1).
    """
    columns: list[list[Numbers]] = [[], [], []]
    for block in table.blocks:
        makers = np.count_nonzero(block.codes > NOTHING, axis=0)
        able, others = np.count_nonzero(block.codes > MISSING, axis=0), len(block.codes) - 1
        for column, met in zip(columns, (makers - 1, able - 1, others), strict=True):
            column.append(sums(block.document, makers * met / others, len(block.sizes)))
    matched, matchable, made = map(joined, columns)
    return matched, matchable, made
