"""The learners, and training one on people's work. A new learner is one entry in LEARNERS."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from analysis.learners.hmm import HiddenMarkovModel
from analysis.learners.model import Example, Learner, Model, inputs_from
from analysis.learners.rules.lexicon import Lexicon
from annotator.corpus.authors import GOLD, is_person, parse_author
from annotator.corpus.document import AnnotationSet, Document, text_hash
from annotator.corpus.errors import InputError, listing, located
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Label, Layer

_EXAMPLES_AT_ONCE = 200
# "auto" takes the first that fits.
LEARNERS: dict[str, type[Learner]] = {
    learner.learner: learner for learner in (HiddenMarkovModel, Lexicon)
}


def can_learn(layer: Layer) -> bool:
    return any(learner.fits(layer) for learner in LEARNERS.values())


def example(document: Document, layer: str) -> AnnotationSet | None:
    """What to learn from: gold's finished answer, else that of the first person by name."""
    finished = [work for work in document.annotations if work.has_finished(layer)]
    return min(
        (work for work in finished if work.author == GOLD or is_person(work.author)),
        key=lambda work: (work.author != GOLD, parse_author(work.author)),
        default=None,
    )


def train(
    documents: Iterable[Document],
    layer: Layer,
    learner: str = "auto",
    upstream: Sequence[Model] = (),
) -> Model:
    """A model of `layer`, from one pass over the documents that have an example of it.

    It reads what the `upstream` models predict, but learns relations on its examples' own spans.
    """
    chosen = _choose(learner, layer)
    kind = KINDS[layer.kind]
    hashes: set[str] = set()
    labels: set[str] = set()

    def checked() -> Iterator[Example]:
        for document in documents:
            work = example(document, layer.name)
            if work and layer.name in kind.answers(work):
                with located(f"document {document.name!r}"):
                    kind.check(layer, work, document)
                hashes.add(text_hash(document.text))
                labels.update(kind.labels(kind.answers(work)[layer.name]))
                yield document, work
        if not labels:
            raise InputError(
                f"there is nothing to learn from: no finished work by gold or a person has an "
                f"annotation in layer {layer.name!r}"
            )

    parameters = chosen.learn(_with_inputs(checked(), layer, upstream), layer)
    known = layer if layer.free_text else layer.with_labels(map(Label, sorted(labels)))
    return chosen(known, parameters, frozenset(hashes)).fed_by(upstream)


def _with_inputs(
    examples: Iterator[Example], layer: Layer, upstream: Sequence[Model]
) -> Iterator[Example]:
    answers = KINDS[layer.kind].answers
    while some := list(islice(examples, _EXAMPLES_AT_ONCE)):
        documents, works = zip(*some, strict=True)
        inputs = inputs_from(upstream, documents, layer, works)
        for document, work, read in zip(documents, works, inputs, strict=True):
            answers(read)[layer.name] = answers(work)[layer.name]
            yield document, read


def _choose(name: str, layer: Layer) -> type[Learner]:
    if name != "auto" and name not in LEARNERS:
        raise InputError(f"there is no learner {name!r} (choose from: auto, {listing(LEARNERS)})")
    for learner in LEARNERS.values():
        if name in ("auto", learner.learner) and learner.fits(layer):
            return learner
    who = "no learner can" if name == "auto" else f"{name!r} cannot"
    what = "free-text" if layer.free_text else layer.kind
    raise InputError(f"{who} learn the {what} layer {layer.name!r}")
