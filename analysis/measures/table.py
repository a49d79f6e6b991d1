"""Aligned answers as compact arrays, in blocks small enough to count within the cache."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from analysis.measures.alignment import Category, Rows
from analysis.measures.counting import Ints

# The codes of no answer, and of the answer that nothing applies. Labels have higher ones.
MISSING, NOTHING = 0, 1
BLOCK_ANSWERS = 1 << 18


class Block(NamedTuple):
    """Whole documents with the same number of authors, side by side.

    Row `r` holds each document's `r`th author, who may differ from one document to the next.
    So a crowd of any size needs no cell for the documents that a person never saw.
    """

    codes: Ints  # rows x items
    authors: Ints  # rows x documents
    sizes: Ints  # the items in each document
    documents: Ints  # each document's number in the table


class Table(NamedTuple):
    blocks: list[Block]
    # What each code stands for.
    categories: list[Category]
    # In order of name.
    authors: list[str]
    documents: int


class _Waiting(NamedTuple):
    """A block being filled. It is flat, as a list per document busies the garbage collector."""

    rows: list[list[Category]]
    authors: list[str]
    sizes: list[int]


class TableBuilder:
    def __init__(self) -> None:
        self._codes: dict[Category, int] = defaultdict(
            count(NOTHING + 1).__next__, {None: MISSING, (): NOTHING}
        )
        self._authors: dict[str, int] = defaultdict(count().__next__)
        self._blocks: list[Block] = []
        self._documents = 0
        self._waiting: dict[int, _Waiting] = {}

    def add(self, authors: Sequence[str], rows: Rows) -> None:
        """Take one document."""
        height = len(rows)
        if height not in self._waiting:
            self._waiting[height] = _Waiting([[] for _ in rows], [], [])
        waiting = self._waiting[height]
        for long_row, row in zip(waiting.rows, rows, strict=True):
            long_row += row
        waiting.authors.extend(authors)
        waiting.sizes.append(len(rows[0]))
        if height * len(waiting.rows[0]) >= BLOCK_ANSWERS:
            self._pack(height)

    def build(self) -> Table:
        for height in list(self._waiting):
            self._pack(height)
        names = sorted(self._authors)
        ranks = np.argsort([self._authors[name] for name in names])
        blocks = [block._replace(authors=ranks[block.authors]) for block in self._blocks]
        return Table(blocks, list(self._codes), names, self._documents)

    def _pack(self, height: int) -> None:
        rows, names, sizes = self._waiting.pop(height)
        codes = np.fromiter(map(self._codes.__getitem__, chain.from_iterable(rows)), np.int32)
        authors = np.fromiter(map(self._authors.__getitem__, names), np.int64)
        self._blocks.append(
            Block(
                codes.astype(np.min_scalar_type(len(self._codes))).reshape(height, -1),
                authors.reshape(-1, height).T,
                np.array(sizes),
                self._documents + np.arange(len(sizes)),
            )
        )
        self._documents += len(sizes)
