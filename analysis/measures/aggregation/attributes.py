"""The attributes of spans and relations: each is put to those who gave the same label there."""

from collections import defaultdict

import numpy as np

from analysis.measures.aggregation.methods import Method
from analysis.measures.counting import Ints, distinct
from analysis.measures.marks import Marks
from annotator.corpus.document import Attributes, Value


def agreed_attributes(
    marks: Marks, place: Ints, method: Method
) -> dict[int, tuple[Attributes, float]]:
    """For the marks where anyone gave one: the values, and the confidence that all are right."""
    answers, layer = marks.answers, marks.answers.layer
    described = {one.name: one for one in layer.attributes}
    given: defaultdict[str, dict[int, Value]] = defaultdict(dict)
    for row in np.flatnonzero(answers.attributes).tolist():
        for name, value in answers.attributes[row].items():
            given[name][row] = value
    if not given:
        return {}
    _, item_of_mark = distinct(place, marks.label)
    item = item_of_mark[marks.of_annotation]
    values: defaultdict[int, Attributes] = defaultdict(dict)
    confidence = np.ones(len(place))
    for name, by_row in sorted(given.items()):
        attribute = described.get(name)
        choices = sorted({_typed(value) for value in by_row.values()})
        codes = {choice: code for code, choice in enumerate(choices, 1)}
        code = np.zeros(len(item), int)
        code[list(by_row)] = [codes[_typed(value)] for value in by_row.values()]
        asked = np.isin(item, item[list(by_row)])
        if attribute and attribute.required:
            asked = code > 0
        elif no := codes.get(_typed(False)):
            # A box that was never ticked says no.
            code[code == 0] = no
        # Where a person repeated a mark, the highest value stands, whichever came first.
        rows = np.flatnonzero(asked)
        rows = rows[np.argsort(-code[rows], kind="stable")]
        rows = rows[distinct(item[rows], answers.answer[rows])[0]]
        items, compact = np.unique(item[rows], return_inverse=True)
        belief = method.believe(compact, answers.author[answers.answer[rows]], code[rows])
        for one, won in zip(items.tolist(), belief.cells.category[belief.best], strict=True):
            if won:
                values[one][name] = choices[won - 1][1]
        # People's own words seldom match, and that is no reason to doubt the annotation.
        if not (attribute and attribute.kind == "text"):
            confidence[items] *= belief.probability[belief.best]
    touched = np.flatnonzero(np.isin(item_of_mark, item[np.flatnonzero(answers.attributes)]))
    pairs = zip(touched.tolist(), item_of_mark[touched].tolist(), strict=True)
    return {mark: (values[one], float(confidence[one])) for mark, one in pairs}


def _typed(value: Value) -> tuple[str, Value]:
    """A form that sorts, and in which 2 is 2.0 but true is not 1."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        value = int(value)
    return type(value).__name__, value
