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


class TableBuilder:
    def __init__(self) -> None:
        self._codes: dict[Category, int] = defaultdict(
            count(NOTHING + 1).__next__, {None: MISSING, (): NOTHING}
        )
        self._authors: dict[str, int] = defaultdict(count().__next__)
        self._blocks: list[Block] = []
        self._documents = 0
        # Documents not yet in a block, and the answers in them, by their number of authors.
        self._waiting: dict[int, list[tuple[Sequence[str], Rows]]] = defaultdict(list)
        self._answers: dict[int, int] = defaultdict(int)

    def add(self, authors: Sequence[str], rows: Rows) -> None:
        """Take one document."""
        height = len(rows)
        self._waiting[height].append((authors, rows))
        self._answers[height] += height * (len(rows[0]) + 1)
        if self._answers[height] >= BLOCK_ANSWERS:
            self._pack(height)

    def build(self) -> Table:
        for height in list(self._waiting):
            self._pack(height)
        names = sorted(self._authors)
        ranks = np.argsort([self._authors[name] for name in names])
        blocks = [block._replace(authors=ranks[block.authors]) for block in self._blocks]
        return Table(blocks, list(self._codes), names, self._documents)

    def _pack(self, height: int) -> None:
        teams, documents = zip(*self._waiting.pop(height), strict=True)
        del self._answers[height]
        sizes = np.array([len(rows[0]) for rows in documents])
        answers = chain.from_iterable(chain.from_iterable(zip(*documents, strict=True)))
        codes = np.fromiter(map(self._codes.__getitem__, answers), np.int32, height * sizes.sum())
        authors = np.fromiter(map(self._authors.__getitem__, chain.from_iterable(teams)), np.int64)
        self._blocks.append(
            Block(
                codes.astype(np.min_scalar_type(len(self._codes))).reshape(height, -1),
                authors.reshape(-1, height).T,
                sizes,
                self._documents + np.arange(len(sizes)),
            )
        )
        self._documents += len(sizes)
