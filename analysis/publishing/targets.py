"""Whether agreement has reached a target."""

from typing import Literal

from analysis.measures import Figure, Study
from analysis.measures.figures import MIN_DOCUMENTS

# With fewer documents, an interval is narrower than it should be.
ROUGH_UNDER = 50

Verdict = Literal["met", "too_close", "below"]


def by_interval(figure: Figure, target: float) -> Verdict | None:
    if figure.low is None or figure.high is None:
        return None
    return "met" if figure.low >= target else "below" if figure.high < target else "too_close"


def judge(study: Study, figure: Figure, target: float) -> Verdict | None:
    """None where there is too little to go by."""
    if verdict := by_interval(figure, target):
        return verdict
    # Agreeing always, or never, leaves no spread to draw an interval from.
    if figure.value is None or 0 < figure.value < 1:
        return None
    if min(study.documents, study.items) < MIN_DOCUMENTS:
        return None
    return "met" if figure.value >= target else "below"
