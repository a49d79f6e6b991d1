"""Handling of text and ranges that rules and learners share."""

from collections.abc import Iterable

# A start, an end and a label. The unit is characters or tokens.
Stretch = tuple[int, int, str]


def straighten(text: str) -> str:
    """The text with straight quotes and apostrophes for curly ones. Offsets do not change."""
    if text.isascii():
        return text
    return text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')


def longest_first(stretches: Iterable[Stretch], length: int) -> list[Stretch]:
    """Those that survive when the longer, then the earlier, then the first given, wins a clash."""
    taken = bytearray(length)
    kept = []
    for start, end, label in sorted(stretches, key=lambda one: (one[0] - one[1], one[0])):
        # What was kept is no shorter, so it cannot lie between these two ends.
        if start < end and not taken[start] and not taken[end - 1]:
            taken[start:end] = b"\1" * (end - start)
            kept.append((start, end, label))
    return sorted(kept)
