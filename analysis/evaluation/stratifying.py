"""Deal texts into parts that each get their share of every label."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence


def deal(labels: Mapping[str, Collection[Hashable]], shares: Sequence[int]) -> dict[str, int]:
    """The part of each text, given its labels by its hash. Only the hashes decide ties.

    Texts are grouped by their rarest label, and each goes to the part furthest behind its share.
    """
    texts = Counter(label for own in labels.values() for label in own)

    def rarest(text: str) -> tuple[int, str]:
        return min(((texts[label], str(label)) for label in labels[text]), default=(0, ""))

    credit, whole, parts = [0] * len(shares), sum(shares), {}
    for text in sorted(labels, key=lambda text: (rarest(text), text)):
        credit = [own + share for own, share in zip(credit, shares, strict=True)]
        parts[text] = part = credit.index(max(credit))
        credit[part] -= whole
    return parts
