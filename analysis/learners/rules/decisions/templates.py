"""The forms of rule that a decision list is chosen from."""

from typing import NamedTuple

from analysis.learners.rules.decisions.decision import Feature, Probe


class Template(NamedTuple):
    size: int
    probes: tuple[Probe, ...]
    # A rule is ranked as if it had been wrong so many more times, and needs this many right.
    doubt: float
    least: int


# A word says much about itself, even if seen once. Its shape or neighbours need more evidence.
_OF_WORDS = 1.0, 1
_OF_CONTEXT = 1.5, 2


def for_tags() -> list[Template]:
    word: Probe = 0, "lower"
    shape: Probe = 0, "shape"
    suffixes: list[Feature] = ["suffix1", "suffix2", "suffix3", "suffix4"]
    beside: list[Probe] = [(-1, "lower"), (1, "lower"), (-1, "suffix2"), (1, "suffix2")]
    tags: list[Probe] = [(-1, "tag"), (0, "tag"), (1, "tag")]
    return [
        Template(1, ((0, "word"),), *_OF_WORDS),
        Template(1, (word,), *_OF_WORDS),
        *(Template(1, (word, one), *_OF_CONTEXT) for one in [*beside, (1, "shape"), *tags]),
        *(Template(1, (shape, (0, suffix)), *_OF_CONTEXT) for suffix in suffixes),
        *(Template(1, (shape, (0, "suffix2"), one), *_OF_CONTEXT) for one in beside[:2]),
        *(Template(1, (shape, one), *_OF_CONTEXT) for one in [*beside[:2], (-1, "shape")]),
        *(Template(1, (tags[1], one), *_OF_CONTEXT) for one in [tags[0], tags[2], *beside[:2]]),
        Template(1, (tags[1],), *_OF_WORDS),
        Template(1, (shape,), *_OF_CONTEXT),
        Template(1, (), *_OF_WORDS),
    ]


def for_spans(size: int) -> list[Template]:
    """Most look at both sides, which is how a rule knows that it has the whole of a name."""

    def each(feature: Feature) -> tuple[Probe, ...]:
        return tuple((place, feature) for place in range(size))

    shapes, last = each("shape"), size - 1
    contexts: list[tuple[Probe, ...]] = [
        (*shapes, (-1, "shape"), (size, "shape")),
        (*shapes, (-1, "lower"), (size, "shape")),
        (*shapes, (-1, "shape"), (size, "lower")),
        (*shapes, (-1, "lower"), (size, "lower")),
        (*shapes, (last, "suffix3"), (-1, "shape"), (size, "shape")),
        (*each("tag"), (-1, "lower"), (size, "tag")),
        (*each("tag"), (-1, "tag"), (size, "tag")),
        ((0, "word"), *shapes[1:], (size, "shape")),
        ((-1, "shape"), *shapes[:last], (last, "word")),
    ]
    return [
        Template(size, each("word"), *_OF_WORDS),
        Template(size, each("lower"), *_OF_WORDS),
        *(Template(size, probes, *_OF_CONTEXT) for probes in contexts),
    ]


def for_documents() -> list[Template]:
    return [
        Template(1, ((0, "lower"),), *_OF_CONTEXT),
        Template(2, ((0, "lower"), (1, "lower")), *_OF_CONTEXT),
        Template(1, (), *_OF_WORDS),
    ]
