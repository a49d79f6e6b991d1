"""Models under the names that a project's labels have now."""

from msgspec.structs import replace

from analysis import learners
from analysis.learners import Model
from analysis.models import ModelVersion
from annotator.corpus.scheme import Label, Layer, Scheme


def penn_for(layer: Layer) -> Model:
    """The built-in tagger, giving each tag the name that it has in `layer`."""
    model = learners.load("penn")
    return _relabelled(model, layer, _successors(model.layer, layer), Scheme())


def current_model(version: ModelVersion, scheme: Scheme) -> Model:
    """The model, following every rename and merge since it was made."""
    model = learners.loads(bytes(version.file))
    if (layer := scheme.by_id.get(version.layer)) is None:
        return model
    ids = version.label_ids.items()
    names = {name: layer.names[label] for name, label in ids if label in layer.names}
    return _relabelled(model, layer, names, scheme)


def current_file(version: ModelVersion, scheme: Scheme) -> bytes:
    return learners.dumps(current_model(version, scheme))


def _successors(old: Layer, layer: Layer) -> dict[str, str]:
    return {name: one.name for name in old.by_name if (one := layer.successor(name))}


def _relabelled(model: Model, layer: Layer, names: dict[str, str], scheme: Scheme) -> Model:
    """`model`, writing to `layer`. A label that it gives and `names` lacks is added."""
    joined = scheme.by_name.get(layer.joins)
    lacking: dict[str, Label] = {}

    def rename(of_layer: str, name: str) -> str:
        if of_layer != model.layer.name:
            successor = joined and of_layer == model.layer.joins and joined.successor(name)
            return successor.name if successor else name
        if name in names or layer.free_text:
            return names.get(name, name)
        # Another label may have been given its name.
        own = f"{name[:200]} (removed)" if name in layer.by_name else name
        lacking[own] = replace(model.layer.label(name), name=own)
        return own

    parameters = model.relabelled(rename)
    upstream = [
        _relabelled(one, joined, _successors(one.layer, joined), scheme)
        if joined and one.layer.name == model.layer.joins
        else one
        for one in model.upstream
    ]
    layer = replace(layer, labels=(*layer.labels, *lacking.values()))
    renamed = type(model)(layer, parameters, model.trained_on)
    renamed.trials = model.trials
    return renamed.fed_by(upstream)
