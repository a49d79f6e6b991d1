"""Time agreement and scores beside scikit-learn, statsmodels and `krippendorff`.

    python benchmarks/measures.py [--times 10] [--spans corpus.jsonl.gz]

Our times run from documents in memory to the whole report: every measure, interval and pair.
A peer is given integer arrays that are ready to use, and computes one measure without an interval.
"""

import argparse
import gzip
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import krippendorff
import msgspec
import numpy as np
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from analysis.measures import Agreement, agreement, score
from analysis.measures.alignment import alignment_of
from analysis.measures.confusions import Pairing
from analysis.measures.counting import Ints
from analysis.measures.kappa import pair_kappas
from analysis.measures.margins import margins
from analysis.measures.table import Table, TableBuilder
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.scheme import Layer

PEOPLE, TAGS, TOKENS_PER_DOCUMENT = 5, 45, 200
WORKERS, CLASSES = 500, 5
# `krippendorff` builds items x labels x labels, and people x items, so it gets only this many.
ITEMS_FOR_KRIPPENDORFF = 20_000
PAIRS_FOR_SCIKIT_LEARN = 500


def timed(work: str, run: Callable[[], Any]) -> None:
    """Print the best of three runs, and the figure that they give."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        figure = run()
        seconds.append(time.perf_counter() - start)
    print(f"  {work:<62}{min(seconds):8.3f} s   {figure:.6f}", flush=True)


def alpha_of(report: Agreement) -> float | None:
    return report.measures["krippendorff_alpha"].value


def answers(items: int, labels: int) -> Ints:
    """People x items. Labels follow Zipf's law, and one answer in ten is a guess."""
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, labels + 1)
    truth = rng.choice(labels, items, p=weights / weights.sum())
    guesses = rng.integers(labels, size=(PEOPLE, items))
    return np.where(rng.random((PEOPLE, items)) < 0.1, guesses, truth)


def table_of(documents: list[Document], layer: Layer) -> Table:
    builder, align = TableBuilder(), alignment_of(layer).categories
    assert align
    for document in documents:
        works = document.annotations
        builder.add([work.author for work in works], align(document, works, layer))
    return builder.build()


def mean_pair_kappa(table: Table) -> float:
    return float(pair_kappas(margins(Pairing(table).confusions(table)))[0].mean())


def beside_krippendorff(documents: list[Document], layer: Layer, matrix: Any) -> None:
    part = f"first {ITEMS_FOR_KRIPPENDORFF:,} items"
    timed(f"spanwise: whole report, {part}", lambda: alpha_of(agreement(documents, layer)))
    timed(
        f"krippendorff: alpha, {part}",
        lambda: krippendorff.alpha(matrix, level_of_measurement="nominal"),
    )


def dense_tags(tokens: int) -> None:
    print(f"{tokens:,} tokens x {PEOPLE} people x {TAGS} tags")
    codes, layer = answers(tokens, TAGS), Layer("pos", "token")
    names = np.array([f"T{tag}" for tag in range(TAGS)], object)
    documents = [
        Document(
            text="",
            annotations=[
                AnnotationSet(f"p{person}", tags={"pos": tags})
                for person, tags in enumerate(names[part].tolist())
            ],
        )
        for part in np.split(codes, tokens // TOKENS_PER_DOCUMENT, axis=1)
    ]
    timed(
        "spanwise: whole report (Fleiss' kappa shown)",
        lambda: agreement(documents, layer).measures["fleiss_kappa"].value,
    )
    timed("statsmodels: Fleiss' kappa", lambda: fleiss_kappa(aggregate_raters(codes.T)[0]))
    table = table_of(documents, layer)
    timed("spanwise: all pairs' kappa, from arrays", lambda: mean_pair_kappa(table))
    timed(
        "scikit-learn: all pairs' kappa",
        lambda: np.mean([cohen_kappa_score(a, b) for a, b in combinations(codes, 2)]),
    )
    cases = [(one, one.annotations[0], one.annotations[1]) for one in documents]
    timed("spanwise: all scores", lambda: score(cases, layer).measures["macro_f1"].value)
    timed(
        "scikit-learn: macro F1",
        lambda: precision_recall_fscore_support(codes[0], codes[1], average="macro")[2],
    )
    some = documents[: ITEMS_FOR_KRIPPENDORFF // TOKENS_PER_DOCUMENT]
    beside_krippendorff(some, layer, codes[:, :ITEMS_FOR_KRIPPENDORFF])


def sparse_labels(items: int) -> None:
    print(f"{items:,} documents x {PEOPLE} of {WORKERS} workers x {CLASSES} labels")
    codes, layer = answers(items, CLASSES), Layer("label", "document")
    rng = np.random.default_rng(1)
    teams = np.array([rng.choice(WORKERS, PEOPLE, replace=False) for _ in range(items)])
    authors = [f"w{worker}" for worker in range(WORKERS)]
    documents = [
        Document(
            text="",
            annotations=[
                AnnotationSet(authors[worker], labels={"label": [str(label)]})
                for worker, label in zip(team, labels, strict=True)
            ],
        )
        for team, labels in zip(teams.tolist(), codes.T.tolist(), strict=True)
    ]
    timed("spanwise: whole report", lambda: alpha_of(agreement(documents, layer)))
    pairs = agreement(documents, layer).pairs
    some = [pair for pair in pairs if not pair.measures["cohen_kappa"].undefined]
    some = some[:PAIRS_FOR_SCIKIT_LEARN]
    columns = []
    for pair in some:
        a, b = (teams == authors.index(name) for name in (pair.a, pair.b))
        both = (a.any(axis=1) & b.any(axis=1))[:, None]
        columns.append((codes.T[a & both], codes.T[b & both]))
    timed(
        f"scikit-learn: kappa for {len(some)} of the {len(pairs):,} pairs",
        lambda: np.mean([cohen_kappa_score(a, b) for a, b in columns]),
    )
    matrix = np.full((WORKERS, ITEMS_FOR_KRIPPENDORFF), np.nan)
    first = np.arange(ITEMS_FOR_KRIPPENDORFF)
    matrix[teams[first].T, first] = codes[:, first]
    beside_krippendorff(documents[:ITEMS_FOR_KRIPPENDORFF], layer, matrix)


def crowd_spans(path: Path, times: int) -> None:
    with gzip.open(path) as file:
        documents = [msgspec.json.decode(line, type=Document) for line in list(file) * times]
    layer = Layer(next(iter(documents[0].annotations[0].spans)), "span")
    print(f"{len(documents):,} documents of spans from {path.name}")

    def span_f1() -> float | None:
        return agreement(documents, layer).measures["span_f1"].value

    def from_text() -> float | None:
        for document in documents:
            document.tokens = document.sentences = None
        return span_f1()

    timed("spanwise: whole report, tokenizing first", from_text)
    timed("spanwise: whole report, tokens given", span_f1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the measures beside other libraries.")
    parser.add_argument("--times", type=int, default=1, help="multiply the size of each input")
    parser.add_argument("--spans", type=Path, help="gzipped Spanwise JSONL with one span layer")
    options = parser.parse_args()
    dense_tags(1_000_000 * options.times)
    sparse_labels(100_000 * options.times)
    if options.spans:
        crowd_spans(options.spans, options.times)


if __name__ == "__main__":
    main()
