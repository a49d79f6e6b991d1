"""Model files that version 0.2.0 wrote, with what it predicted from them."""

from pathlib import Path

import msgspec
import pytest

from analysis.learners import load
from annotator.corpus.document import AnnotationSet, Document

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("name", ["tags", "spans"])
def test_an_old_model_predicts_as_it_did(name):
    then = msgspec.json.decode((RELEASED / "0.2.0-predictions.json").read_bytes())
    model = load(str(RELEASED / f"0.2.0-{name}.model"))
    expected = msgspec.convert(then[name], AnnotationSet)
    [found] = model.predict([Document(text=then["text"])], "m")
    assert (found.tags, found.spans) == (expected.tags, expected.spans)
    for layer, confidence in expected.confidence.items():
        assert found.confidence[layer] == pytest.approx(confidence, abs=0.06)
