"""One rule of a decision list, and the token pattern that says the same."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from analysis.learners.rules.lexicon import Confidence, Count
from analysis.learners.rules.syntax import spelled_value, spelled_word

MAX_SIZE = 6
# "lower" is the word in any case, and "suffix2" is its last two characters.
Feature = Literal["word", "lower", "shape", "suffix1", "suffix2", "suffix3", "suffix4", "tag"]
# A token's place from the first that is labelled, and what to look at there.
Probe = tuple[Annotated[int, Meta(ge=-1, le=MAX_SIZE)], Feature]
# The value of every feature beyond a sentence's edge.
EDGE = ""


class Decision(Struct, array_like=True):
    # How many tokens it labels.
    size: Annotated[int, Meta(ge=1, le=MAX_SIZE)]
    probes: Annotated[tuple[Probe, ...], Meta(max_length=3 * MAX_SIZE)]
    values: tuple[str, ...]
    label: str
    # Of the places in training that no higher rule had taken: how many it got right, of how many.
    right: Count
    seen: Count
    confidence: Confidence

    @property
    def ignore_case(self) -> bool:
        return any(feature.startswith(("lower", "suffix")) for _, feature in self.probes)

    @property
    def pattern(self) -> str:
        before, *labelled, after = (self._token(place) for place in range(-1, self.size + 1))
        middle = " ".join(token or "[]" for token in labelled)
        return f"{before} <{middle}> {after}".strip() if before or after else middle

    def _token(self, place: int) -> str:
        tests = [
            ("word" if feature == "lower" else feature.rstrip("1234"), value)
            for (at, feature), value in zip(self.probes, self.values, strict=True)
            if at == place
        ]
        if not tests:
            return ""
        name, value = tests[0]
        if value == EDGE:
            return "^" if place < 0 else "$"
        if len(tests) == 1 and name == "word":
            return spelled_word(value)
        return f"[{' '.join(f'{name}={spelled_value(value)}' for name, value in tests)}]"
