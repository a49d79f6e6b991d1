"""The learners, and training one on people's work. A new learner is one entry in LEARNERS."""

from collections.abc import Iterable, Iterator

from analysis.learners.hmm import HiddenMarkovModel
from analysis.learners.model import Example, Learner, Model
from annotator.corpus.authors import GOLD, is_person, parse_author
from annotator.corpus.document import AnnotationSet, Document, text_hash
from annotator.corpus.errors import InputError, listing, located
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Label, Layer

# "auto" takes the first that fits.
LEARNERS: dict[str, type[Learner]] = {learner.learner: learner for learner in (HiddenMarkovModel,)}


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


def train(documents: Iterable[Document], layer: Layer, learner: str = "auto") -> Model:
    """A model of `layer`, from one pass over the documents that have an example of it."""
    chosen = _choose(learner, layer)
    kind = KINDS[layer.kind]
    hashes: set[str] = set()
    labels: set[str] = set()

    def examples() -> Iterator[Example]:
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

    parameters = chosen.learn(examples(), layer)
    return chosen(layer.with_labels(map(Label, sorted(labels))), parameters, frozenset(hashes))


def _choose(name: str, layer: Layer) -> type[Learner]:
    if name != "auto" and name not in LEARNERS:
        raise InputError(f"there is no learner {name!r} (choose from: auto, {listing(LEARNERS)})")
    for learner in LEARNERS.values():
        if name in ("auto", learner.learner) and learner.fits(layer):
            return learner
    who = "no learner can" if name == "auto" else f"{name!r} cannot"
    what = "free-text" if layer.free_text else layer.kind
    raise InputError(f"{who} learn the {what} layer {layer.name!r}")
