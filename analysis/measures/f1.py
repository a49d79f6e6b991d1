"""Agreement on marks, such as spans: F1 between people (Hripcsak and Rothschild 2005)."""

import numpy as np

from analysis.measures.counting import Numbers, joined, sums
from analysis.measures.figures import ratio, series
from analysis.measures.margins import Margins
from analysis.measures.table import NOTHING, Table


def f1(first: Numbers, second: Numbers, both: Numbers) -> Numbers:
    return ratio(2 * both, first + second)


def pair_f1s(pairs: Margins) -> Numbers:
    return f1(*map(pairs.cells.by_group, pairs.labelled()))


def pooled_f1(table: Table) -> Numbers:
    """The series of F1 over all pairs, each weighing 1 / (the document's finishers - 1)."""
    matched, made = [], []
    for block in table.blocks:
        makers = np.count_nonzero(block.codes > NOTHING, axis=0)
        document = np.repeat(np.arange(len(block.sizes)), block.sizes)
        others = len(block.codes) - 1
        matched.append(sums(document, makers * (makers - 1) / others, len(block.sizes)))
        made.append(sums(document, makers, len(block.sizes)))
    return ratio(series(joined(matched)), series(joined(made)))
