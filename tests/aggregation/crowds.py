"""Simulated crowds, and the public crowd sets as documents."""

import csv
import json
import random
from collections import Counter
from itertools import accumulate, groupby

import numpy as np

from analysis.measures.aggregation import aggregate
from analysis.measures.aggregation.votes import Votes
from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.scheme import Label, Layer, Scheme
from annotator.formats import ReadOptions, read_corpus


def votes_of(item, person, label):
    item, person, label = (np.unique(one, return_inverse=True)[1] for one in (item, person, label))
    order = np.lexsort((person, item))
    sizes = (int(one.max()) + 1 for one in (item, person, label))
    return Votes(item[order], person[order], label[order], *sizes)


def label_crowd(seed, items, people, labels, overlap, spammers=0.2):
    """Votes and the truth. Workloads have a long tail, and hard items lure people the same way."""
    rng = np.random.default_rng(seed)
    common = 1 / np.arange(1, labels + 1)
    common /= common.sum()
    truth = rng.choice(labels, items, p=common)
    load = -0.8 * np.log(np.arange(1, people + 1))
    batches = np.array_split(np.arange(items), items // 2000 + 1)
    keys = (-load - rng.gumbel(size=(len(batch), people)) for batch in batches)
    who = np.sort(np.vstack([np.argpartition(key, overlap - 1)[:, :overlap] for key in keys]))
    skill, hardness = rng.normal(1.8, 0.8, people), rng.normal(0, 1, (items, 1))
    favourite = rng.choice(labels, people, p=common)[who]
    lure = (truth + np.where(rng.random(items) < 0.6, 1, rng.integers(1, labels, items))) % labels
    anything, chance = rng.integers(labels, size=who.shape), rng.random(who.shape)
    error = np.select([chance < 0.5, chance < 0.7], [lure[:, None], favourite], anything)
    knows = rng.random(who.shape) < 1 / (1 + np.exp(hardness - skill[who]))
    spam = np.where(chance < 0.5, favourite, anything)
    is_spam = (rng.random(people) < spammers)[who]
    label = np.select([is_spam, knows], [spam, truth[:, None]], error)
    item = np.repeat(np.arange(items), overlap)
    return Votes(item, who.ravel(), label.ravel(), items, people, labels), truth


def sentiment(path):
    """The votes in a table of worker, item, label and gold, and the gold."""
    with path.open() as file:
        rows = {(row["item"], row["worker"]): row for row in csv.DictReader(file)}.values()
    gold = {row["item"]: int(row["gold"]) for row in rows}
    columns = ([row[name] for row in rows] for name in ("item", "worker", "label"))
    return votes_of(*columns), np.array([gold[item] for item in sorted(gold)])


def thinned(votes, truth, seed, overlap, items):
    rng = np.random.default_rng(seed)
    shuffled = np.lexsort((rng.random(len(votes.item)), votes.item))
    kept = shuffled[np.arange(len(shuffled)) - np.searchsorted(votes.item, votes.item) < overlap]
    chosen = np.sort(rng.choice(votes.items, items, replace=False))
    kept = np.sort(kept[np.isin(votes.item[kept], chosen)])
    item = np.searchsorted(chosen, votes.item[kept])
    return Votes(item, votes.person[kept], votes.label[kept], items, *votes[4:]), truth[chosen]


def span_layer(labels, **settings):
    return Layer("entity", "span", tuple(map(Label, sorted(labels))), **settings)


def marked(author, tokens, spans):
    """An annotation set, from (first token, token after the last, label)."""
    found = [Span(tokens[first][0], tokens[past - 1][1], label) for first, past, label in spans]
    return AnnotationSet(author, spans={"entity": found})


def token_spans(tokens, work):
    first = {start: index for index, (start, _) in enumerate(tokens)}
    past = {end: index + 1 for index, (_, end) in enumerate(tokens)}
    return [(first[one.start], past[one.end], one.label) for one in work.spans["entity"]]


def gold_entities(path):
    return read_corpus([path], ReadOptions()).documents


class Marker:
    """Misses spans, shifts boundaries, confuses labels and marks lures. Or only spams."""

    def __init__(self, name, rng, spammers):
        self.name, self.rng = name, rng
        self.spams = rng.random() < spammers
        self.recall = 0.03 if self.spams else rng.uniform(0.2, 0.95)
        self.shifts, self.confuses = rng.uniform(0.02, 0.3), rng.uniform(0.02, 0.25)
        self.lured = rng.uniform(0, 0.3) * self.recall
        self.noise = rng.uniform(0.02, 0.1) if self.spams else rng.uniform(0, 0.004)

    def mark(self, gold, lures, length, labels):
        rng, seen = self.rng, []
        for (first, past, label), hardness, slip, rival in gold:
            if rng.random() < self.recall**hardness:
                if rng.random() < self.shifts * hardness:
                    first, past = slip if rng.random() < 0.5 else _shift(rng, first, past, length)
                if rng.random() < self.confuses * hardness:
                    label = rival if rng.random() < 0.6 else rng.choice(labels)
                seen.append((first, past, label))
        seen += [lure for lure in lures if rng.random() < self.lured]
        noise = (at for at in range(length) if rng.random() < self.noise)
        seen += [(at, min(at + rng.randint(1, 3), length), rng.choice(labels)) for at in noise]
        spans = []
        for span in seen:
            if all(span[1] <= other[0] or other[1] <= span[0] for other in spans):
                spans.append(span)
        return spans


def _shift(rng, first, past, length):
    moves = [(first - 1, past), (first + 1, past), (first, past - 1), (first, past + 1)]
    return rng.choice([(a, b) for a, b in moves if 0 <= a < b <= length] or [(first, past)])


def span_crowd(seed, documents, people, overlap, spammers=0.15):
    """Copies of documents that have gold entities, with simulated people's work beside the gold."""
    rng = random.Random(seed)
    labels = sorted({s.label for one in documents for s in one.annotations[0].spans["entity"]})
    crowd = [Marker(f"w{number}", rng, spammers) for number in range(people)]
    copies = []
    for document in documents:
        tokens, gold = document.tokens, document.annotations[0]
        spans = token_spans(tokens, gold)
        # Each span is hard in a way of its own, so people's errors are alike.
        pitfalls = [
            (
                one,
                rng.lognormvariate(0, 0.6),
                _shift(rng, *one[:2], len(tokens)),
                rng.choice(labels),
            )
            for one in spans
        ]
        lures = [
            (at, at + 1, rng.choice(labels)) for at in range(len(tokens)) if rng.random() < 0.02
        ]
        # A few people do most of the work.
        order = sorted(range(people), key=lambda one: rng.expovariate(1 / (one + 1)))
        works = [
            marked(crowd[one].name, tokens, crowd[one].mark(pitfalls, lures, len(tokens), labels))
            for one in order[:overlap]
        ]
        annotations = [marked("gold", tokens, spans), *works]
        copies.append(
            Document(name=document.name, text=document.text, tokens=tokens, annotations=annotations)
        )
    return copies, span_layer(labels)


def tweets(path):
    """The Broad Twitter Corpus, with a document for each tweet and type, as it was judged.

    Tokens that a person clicked side by side are one span.
    """
    documents = []
    for tweet in map(json.loads, path.read_text().splitlines()):
        words = tweet["tokens"]
        ends = accumulate(len(word) + 1 for word in words)
        tokens = [(end - len(word) - 1, end - 1) for word, end in zip(words, ends, strict=True)]
        for kind in ("LOC", "ORG", "PER"):
            works = {}
            if tweet["gold"] is not None:
                works["gold"] = [span for span in tweet["gold"] if span[2] == kind]
            for one in tweet["judgments"]:
                if one["type"] == kind:
                    tags = [kind if at in one["tokens"] else None for at in range(len(words))]
                    works[one["worker"]] = _runs(tags)
            if works.keys() - {"gold"}:
                annotations = [marked(name, tokens, spans) for name, spans in works.items()]
                name, text = f"{tweet['id']} {kind}", " ".join(words)
                documents.append(
                    Document(name=name, text=text, tokens=tokens, annotations=annotations)
                )
    return documents, span_layer(["LOC", "ORG", "PER"])


def _runs(tags):
    runs = ((tag, list(run)) for tag, run in groupby(range(len(tags)), tags.__getitem__))
    return [(run[0], run[-1] + 1, tag) for tag, run in runs if tag]


def token_majority(document, rng):
    """The baseline: each token's commonest IOB2 tag, with ties drawn by lot."""
    columns = [Counter() for _ in document.tokens]
    people = [work for work in document.annotations if work.author != "gold"]
    for work in people:
        for first, past, label in token_spans(document.tokens, work):
            for at in range(first, past):
                columns[at][label, at == first] += 1
    spans = []
    for at, column in enumerate(columns):
        column[None, False] = len(people) - column.total()
        most = max(column.values())
        label, begins = rng.choice([tag for tag in column if column[tag] == most])
        if label and not begins and spans and spans[-1][1:] == (at, label):
            spans[-1] = (spans[-1][0], at + 1, label)
        elif label:
            spans.append((at, at + 1, label))
    return marked("majority", document.tokens, spans)


def token_majority_f1(documents, draws):
    rng = random.Random(0)
    drawn = ([token_majority(one, rng) for one in documents] for _ in range(draws))
    return np.mean([span_f1(documents, works) for works in drawn])


def span_f1(documents, works):
    """Exact F1 against gold, on the documents that have it."""
    truth, guess = set(), set()
    for number, (document, work) in enumerate(zip(documents, works, strict=True)):
        if gold := document.work_of("gold"):
            truth |= {(number, s.start, s.end, s.label) for s in gold.spans["entity"]}
            guess |= {(number, s.start, s.end, s.label) for s in work.spans["entity"]}
    return 2 * len(truth & guess) / (len(truth) + len(guess))


def aggregated(documents, layer, method="dawid-skene"):
    """The aggregate's work on each document, and its confidence."""
    found = aggregate(documents, Scheme((layer,)), layer, method)
    return zip(*(found.work(key, one) for key, one in enumerate(documents)), strict=True)


def accuracy(belief, truth):
    return np.mean(belief.cells.category[belief.best] == truth)


def vote_accuracy(votes, truth):
    """The baseline: majority vote, with ties shared."""
    cells, cell = np.unique(votes.item * votes.labels + votes.label, return_counts=True)
    item, label = np.divmod(cells, votes.labels)
    most = np.zeros(votes.items, int)
    np.maximum.at(most, item, cell)
    wins = cell == most[item]
    return np.sum(wins * (label == truth[item]) / np.bincount(item, wins)[item]) / votes.items
