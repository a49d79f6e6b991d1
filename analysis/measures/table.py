"""Aligned answers as compact arrays, in blocks small enough to count within the cache."""

from typing import NamedTuple

import numpy as np

from analysis.measures.answers import Answers, Category
from analysis.measures.counting import Ints, members, owners, starts

BLOCK_ANSWERS = 1 << 18


class Block(NamedTuple):
    """Whole documents with the same number of authors, side by side.

    Row `r` holds each document's `r`th author, who may differ from one document to the next.
    So a crowd of any size needs no cell for the documents that a person never saw.
    """

    codes: Ints  # rows x items
    # For each document: its answers (rows x documents), its items, and its number in the table.
    answers: Ints
    sizes: Ints
    documents: Ints
    # For each item: its document in the block and, where it stands for several alike, how many.
    document: Ints
    weights: Ints | None


class Table(NamedTuple):
    answers: Answers
    blocks: list[Block]
    # What each code stands for.
    categories: list[Category]

    @property
    def documents(self) -> int:
        return len(self.answers.documents)


class Grid:
    """A cell for each item and each answer on its document, all in one row: answer after answer.

    Items are numbered through all the documents, in their order.
    """

    def __init__(self, answers: Answers, sizes: Ints) -> None:
        """`sizes` is the number of items in each document."""
        self.answers, self.sizes = answers, sizes
        self.first_item = starts(sizes)
        self._first_cell = starts(sizes[answers.document])

    def filled(self, code: int, categories: int) -> Ints:
        return np.full(self.sizes @ self.answers.finishers, code, np.min_scalar_type(categories))

    def cell(self, item: Ints, answer: Ints) -> Ints:
        """The index of the cell that holds each answer's code for an item of its document."""
        return self._first_cell[answer] + item - self.first_item[self.answers.document[answer]]

    def table(self, codes: Ints, categories: list[Category], weights: Ints | None = None) -> Table:
        finishers, blocks, done = self.answers.finishers, [], 0
        order = np.argsort(finishers, kind="stable")
        filling = starts((self.sizes * finishers)[order]) // BLOCK_ANSWERS
        cuts = np.flatnonzero(np.diff(filling) | np.diff(finishers[order])) + 1
        for documents in np.split(order, cuts) if len(order) else ():
            blocks.append(self._block(documents, done, codes, weights))
            done += len(documents)
        return Table(self.answers, blocks, categories)

    def _block(self, documents: Ints, done: int, codes: Ints, weights: Ints | None) -> Block:
        sizes, height = self.sizes[documents], self.answers.finishers[documents[0]]
        answers = self.answers.first_answer[documents] + np.arange(height)[:, None]
        cells, step = members(self._first_cell[answers[0]], sizes), np.repeat(sizes, sizes)
        rows = np.empty((height, len(cells)), codes.dtype)
        for row in rows:
            codes.take(cells, out=row, mode="clip")
            cells += step
        if weights is not None:
            weights = weights[members(self.first_item[documents], sizes)]
        numbers = done + np.arange(len(documents))
        return Block(rows, answers, sizes, numbers, owners(sizes).astype(np.int32), weights)
