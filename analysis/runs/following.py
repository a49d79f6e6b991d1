"""Models under the names that a project's labels have now."""

from msgspec.structs import replace

from analysis import learners
from analysis.learners import Model
from analysis.models import ModelVersion
from annotator.corpus.document import AnnotationSet
from annotator.corpus.scheme import Label, Layer, Scheme


def penn_for(layer: Layer) -> Model:
    """The built-in tagger, giving each tag the name that it has in `layer`."""
    model = learners.load("penn")
    found = {name: layer.successor(name) for name in model.layer.by_name}
    return _relabelled(model, layer, {name: one.name for name, one in found.items() if one})


def current_file(version: ModelVersion, scheme: Scheme) -> bytes:
    """The model's file, following every rename and merge since it was made."""
    if (layer := scheme.by_id.get(version.layer)) is None:
        return bytes(version.file)
    names = {
        name: layer.names[label]
        for name, label in version.label_ids.items()
        if label in layer.names
    }
    return learners.dumps(_relabelled(learners.loads(bytes(version.file)), layer, names))


def drop_retired(work: AnnotationSet, layer: Layer, retired: set[str]) -> int:
    """Take out the suggestions that nobody could accept, and say how many there were."""
    if layer.kind == "span":
        spans = work.spans[layer.name]
        work.spans[layer.name] = [span for span in spans if span.label not in retired]
        return len(spans) - len(work.spans[layer.name])
    tags = work.tags[layer.name]
    dropped = [token for token, tag in enumerate(tags) if tag in retired]
    for token in dropped:
        tags[token] = None
        if confidence := work.confidence.get(layer.name):
            confidence[token] = None
    return len(dropped)


def _relabelled(model: Model, layer: Layer, names: dict[str, str]) -> Model:
    """`model`, writing to `layer`. A label that it gives and `names` lacks is added."""
    lacking: dict[str, Label] = {}

    def rename(name: str) -> str:
        if name in names:
            return names[name]
        # Another label may have been given its name.
        own = f"{name[:200]} (removed)" if name in layer.by_name else name
        lacking[own] = replace(model.layer.label(name), name=own)
        return own

    parameters = model.relabelled(lambda _, label: rename(label))
    layer = replace(layer, labels=(*layer.labels, *lacking.values()))
    return type(model)(layer, parameters, model.trained_on)
