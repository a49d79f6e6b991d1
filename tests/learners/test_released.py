"""Model files that released versions wrote, with what they predicted from them."""

from pathlib import Path

import msgspec
import pytest

from analysis.learners import load
from annotator.corpus.document import AnnotationSet, Document

RELEASED = Path(__file__).parent / "released"


def marks(work):
    spans = [(one.start, one.end, one.label) for each in work.spans.values() for one in each]
    links = [
        (one.source, one.target, one.label) for each in work.relations.values() for one in each
    ]
    return work.tags, work.labels, spans, links


@pytest.mark.parametrize("file", sorted(path.name for path in RELEASED.glob("*.model")))
def test_an_old_model_predicts_as_it_did(file):
    version, _, name = file.removesuffix(".model").partition("-")
    then = msgspec.json.decode((RELEASED / f"{version}-predictions.json").read_bytes())
    model = load(str(RELEASED / file))
    expected = msgspec.convert(then[name], AnnotationSet)
    [found] = model.predict([Document(text=then["text"])], "m")
    assert marks(found) == marks(expected)
    for layer, confidence in expected.confidence.items():
        assert found.confidence[layer] == pytest.approx(confidence, abs=0.06)
