"""Damaged model files."""

import gzip
import random

from msgspec import msgpack

from analysis.learners import dumps, loads
from annotator.corpus.errors import InputError


def with_parameters(model, change):
    content = msgpack.decode(gzip.decompress(dumps(model)))
    content["parameters"].update(change)
    return gzip.compress(msgpack.encode(content))


def refusals(model, document, tries=300):
    """The share of files with one changed byte that are refused. The rest must predict soundly."""
    content, chance, refused = gzip.decompress(dumps(model)), random.Random(0), 0
    for _ in range(tries):
        damaged = bytearray(content)
        damaged[chance.randrange(len(content))] = chance.choice([0, 0x7F, chance.randrange(256)])
        try:
            (work,) = loads(gzip.compress(damaged, 1)).predict([document], "m")
        except InputError:
            refused += 1
            continue
        answers = [*work.spans.values(), *work.relations.values()]
        assert all(0 <= (mark.confidence or 0) <= 1 for answer in answers for mark in answer)
    return refused / tries
