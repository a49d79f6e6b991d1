"""The sentences that pages and `spanwise evaluate` share."""

from analysis.measures.contrasts import Comparison

CURVES = {
    "rising": "More labelling pays: the last doubling of the texts clearly improved the score.",
    "level": "More labelling of the same kind pays little: the last doubling hardly helped.",
    "unclear": "It is too early to say whether more labelling pays: what the last doubling "
    "changed could be chance.",
}


def chance(comparison: Comparison) -> str:
    p = comparison.p
    return "" if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def standing(comparison: Comparison) -> str:
    """How the first stands to the second, to go between their names."""
    return f"{comparison.verdict} than" if comparison.verdict else "not clearly different from"
