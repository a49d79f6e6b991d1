"""Apply an edit to an annotation set under its scheme."""

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.edits import Edit
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Layer, Scheme


def layers_involved(layer: Layer, scheme: Scheme) -> list[Layer]:
    """The layers that an edit to `layer` may read or change."""
    return [
        other
        for other in scheme.layers
        if other.name in (layer.name, layer.joins) or other.joins == layer.name
    ]


def apply_edit(edit: Edit, scheme: Scheme, work: AnnotationSet, document: Document) -> None:
    """Change `work` in place. After an InputError it may be half changed: discard it."""
    layer = scheme.layer(edit.layer)
    kind = KINDS[layer.kind]
    answers = kind.answers(work)
    if layer.name not in answers:
        answers[layer.name] = kind.empty(document)
    kind.apply(edit, layer, work, document)
    if edit.id and (edit.op == "delete" or (edit.op == "update" and edit.label)):
        for other in scheme.layers:
            if other.joins == layer.name and other.name in work.layer_names():
                KINDS[other.kind].follow_span(edit.id, other, work)
