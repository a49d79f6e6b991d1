"""A young model of spans is wrong more often than right, so it suggests only its surest."""

from math import log10

from analysis.learners import Model
from annotator.corpus.document import AnnotationSet

# Not precision, which a few lucky spans on held-out documents can make high.
GROWN_F1 = 0.5


def least_confidence(model: Model) -> float:
    """For the spans that `model` finds or joins: 0.7 at 3 texts, 0.5 at 30 and 0.3 at 300."""
    finder = next((one for one in (model, *model.upstream) if one.layer.kind == "span"), None)
    if finder is None:
        return 0
    if finder.trials and finder.trials[0].measures.get("f1", 0) >= GROWN_F1:
        return 0
    return round(max(0, 0.7 - 0.2 * log10(max(1, len(finder.trained_on) / 3))), 2)


def drop_unsure(work: AnnotationSet, least: float) -> int:
    """Take out the spans under that confidence, with their relations, and count the spans."""
    gone: list[str | int] = []
    for name, spans in work.spans.items():
        gone += [span.id for span in spans if (span.confidence or 0) < least]
        work.spans[name] = [span for span in spans if (span.confidence or 0) >= least]
    ends = set(gone)
    for name, relations in work.relations.items():
        work.relations[name] = [one for one in relations if not ends & {one.source, one.target}]
    return len(gone)
