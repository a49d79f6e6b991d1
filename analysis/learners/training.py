"""Training a learner on people's work."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice

from analysis.learners.auto import choose
from analysis.learners.model import Example, Learner, Model, Trial, inputs_from, labelled
from analysis.learners.registry import LEARNERS
from annotator.corpus.authors import GOLD, is_person, parse_author
from annotator.corpus.document import AnnotationSet, Document, text_hash
from annotator.corpus.errors import InputError, listing, located
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import TOKENS, Layer

_EXAMPLES_AT_ONCE = 200


def can_learn(layer: Layer) -> bool:
    return any(learner.fits(layer) for learner in LEARNERS.values())


def example(document: Document, layer: str) -> AnnotationSet | None:
    """What to learn from: gold's finished answer, else that of the person nearest the others.

    That is by F1, pooled over the others. A tie goes to the first by name.
    """
    finished = [work for work in document.annotations if work.counts() and work.has_finished(layer)]
    if gold := next((work for work in finished if work.author == GOLD), None):
        return gold
    people = [work for work in finished if is_person(work.author)]
    people.sort(key=lambda work: parse_author(work.author))
    if len(people) < 3:
        return next(iter(people), None)
    # Marking nothing is an answer too, and agrees with the same.
    answers = [_annotations(work, layer) or {None} for work in people]
    votes = Counter(one for answer in answers for one in answer)
    everyone = votes.total()
    agreement = [
        sum(votes[one] - 1 for one in own) / (everyone + (len(people) - 2) * len(own))
        for own in answers
    ]
    return people[agreement.index(max(agreement))]


def without_checks(documents: Sequence[Document]) -> list[Document]:
    """Those that a model may learn from: not those kept for trying workers, nor their copies."""
    checks = {document.text for document in documents if document.purpose}
    return [document for document in documents if document.text not in checks]


def train(
    documents: Iterable[Document],
    layer: Layer,
    learner: str = "auto",
    upstream: Sequence[Model] = (),
    joined: Layer | None = None,
) -> Model:
    """A model of `layer`, from one pass over the documents that have an example of it.

    It reads what the `upstream` models predict, but learns relations on its examples' own spans.
    If none of them predicts those spans, `auto` learns them too, as the layer `joined`.
    """
    fitting = fitting_learners(learner, layer)
    if layer.joins in ("", TOKENS, *(model.layer.name for model in upstream)):
        return _train(documents, layer, fitting, learner == "auto", upstream)
    documents = list(documents)
    model = _train(documents, layer, fitting, learner == "auto", upstream)
    spans = train(documents, joined or Layer(layer.joins, "span"), upstream=upstream)
    return model.fed_by([*upstream, spans])


def _train(
    documents: Iterable[Document],
    layer: Layer,
    fitting: list[type[Learner]],
    automatic: bool,
    upstream: Sequence[Model],
) -> Model:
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

    examples = _with_inputs(checked(), layer, upstream)
    chosen: type[Model]
    trials: tuple[Trial, ...]
    if automatic:
        chosen, parameters, trials = choose(examples, layer, fitting)
    else:
        chosen, parameters, trials = fitting[0], fitting[0].learn(examples, layer), ()
    model = chosen(labelled(layer, labels), parameters, frozenset(hashes))
    model.trials = trials
    return model.fed_by(upstream)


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


def fitting_learners(name: str, layer: Layer) -> list[type[Learner]]:
    if name != "auto" and name not in LEARNERS:
        raise InputError(f"there is no learner {name!r} (choose from: auto, {listing(LEARNERS)})")
    named = [learner for learner in LEARNERS.values() if name in ("auto", learner.learner)]
    if fitting := [learner for learner in named if learner.fits(layer)]:
        return fitting
    who = "no learner can" if name == "auto" else f"{name!r} cannot"
    what = "free-text" if layer.free_text else layer.kind
    raise InputError(f"{who} learn the {what} layer {layer.name!r}")


def _annotations(work: AnnotationSet, layer: str) -> set[Hashable]:
    """An answer's parts, in a form that is equal for two people who agree."""
    if layer in work.spans:
        return {(span.pieces, span.label) for span in work.spans[layer]}
    if layer in work.relations:
        ends: dict[str | int, Hashable] = {
            span.id: span.pieces for spans in work.spans.values() for span in spans
        }
        return {
            (ends.get(one.source, one.source), ends.get(one.target, one.target), one.label)
            for one in work.relations[layer]
        }
    tags = {(token, tag) for token, tag in enumerate(work.tags.get(layer, ())) if tag}
    return {*tags, *work.labels.get(layer, ())}
