"""Which measures each kind of layer gets. A new kind is one module here and one entry below."""

from collections.abc import Iterable

from analysis.measures.answers import Answers
from analysis.measures.collecting import gather_answers
from analysis.measures.report import Agreement
from analysis.measures.studies.base import Study
from analysis.measures.studies.categories import CategoryStudy, LabelSetStudy
from analysis.measures.studies.chains import ChainStudy
from analysis.measures.studies.marks import RelationStudy, SpanStudy
from annotator.corpus.document import Document
from annotator.corpus.scheme import Layer

_STUDIES: dict[str, type[Study]] = {
    "token": CategoryStudy,
    "document": CategoryStudy,
    "span": SpanStudy,
    "relation": RelationStudy,
    "chain": ChainStudy,
}


def study(answers: Answers) -> Study:
    """For spans, the measures need answers that were gathered with `tokens`."""
    layer = answers.layer
    is_sets = layer.kind == "document" and layer.multiple
    return LabelSetStudy(answers) if is_sets else _STUDIES[layer.kind](answers)


def agreement(documents: Iterable[Document], layer: Layer) -> Agreement:
    """How far people agree on `layer`. Reads `documents` once, and does not hold on to them."""
    return study(gather_answers(documents, layer, tokens=True)).report()
