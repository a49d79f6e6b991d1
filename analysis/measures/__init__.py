"""Agreement between people, and scores of predictions against gold. See docs/measures.md."""

from analysis.measures.alignment import can_measure
from analysis.measures.reliability import agreement
from analysis.measures.report import Agreement, Figure, LabelScore, Pair, Score
from analysis.measures.scoring import score
from analysis.measures.wording import MEANINGS, REASONS, TITLES

__all__ = [
    "MEANINGS",
    "REASONS",
    "TITLES",
    "Agreement",
    "Figure",
    "LabelScore",
    "Pair",
    "Score",
    "agreement",
    "can_measure",
    "score",
]
