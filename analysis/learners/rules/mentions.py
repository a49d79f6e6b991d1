"""The tags and span labels that patterns name: checking them, and following their renames."""

from collections.abc import Mapping
from difflib import get_close_matches

from msgspec.structs import replace

from analysis.learners.rules.rule import PENN_TAGS, Rule
from analysis.learners.rules.syntax import Mention, parse, place_in, spelled_value
from annotator.corpus.errors import InputError, listing
from annotator.corpus.scheme import Layer


def mentions(rule: Rule, layer: Layer) -> list[tuple[str, Mention]]:
    """Each in the order written, with the name of the layer that it is a label of."""
    if rule.kind not in ("tokens", "relation"):
        return []
    return [
        (rule.tag_layer if mention.role == "tag" else layer.joins, mention)
        for line in parse(rule.pattern, rule.ignore_case, is_relation=rule.kind == "relation")
        for mention in line.mentions
    ]


def check_mentions(rule: Rule, layer: Layer, layers: Mapping[str, Layer]) -> None:
    """Refuse a name that could never match, given the `layers` that the rule reads."""
    for name, mention in mentions(rule, layer):
        if name not in layers:
            raise InputError(f"it reads the layer {name!r}, and no upstream model predicts that")
        if cause := _unknown(mention, layers[name]) or _ruled_out(mention, rule, layer):
            raise InputError(f"{place_in(rule.pattern, mention.start)}: {cause}")


def _unknown(mention: Mention, layer: Layer) -> str | None:
    if layer.free_text or any(map(mention.covers, layer.by_name)):
        return None
    what = "tag" if mention.role == "tag" else "label"
    owner = "the built-in tagger" if layer.name == PENN_TAGS else f"layer {layer.name!r}"
    folded = {name.casefold(): name for name in layer.by_name}
    near = [folded[one] for one in get_close_matches(mention.name.casefold(), folded, 1)]
    advice = f"Did you mean {near[0]}?" if near else f"It has {listing(layer.by_name, 50)}"
    return f"{owner} has no {what} {mention.name + '*' * mention.is_beginning}. {advice}"


def _ruled_out(mention: Mention, rule: Rule, layer: Layer) -> str | None:
    if mention.role == "tag" or (label := layer.label(rule.label)).symmetric:
        return None
    allowed = label.sources if mention.role == "source" else label.targets
    if not allowed or mention.name in allowed:
        return None
    return f"the scheme says that the {mention.role} of {label.name} is one of: {listing(allowed)}"


def with_mentions_renamed(rule: Rule, layer: Layer, names: Mapping[str, Mapping[str, str]]) -> Rule:
    """`names` holds each layer's new names by their old. "NN*" is written out if it must be."""
    pattern = rule.pattern
    for name, mention in reversed(mentions(rule, layer)):
        covered = {old: new for old, new in names.get(name, {}).items() if mention.covers(old)}
        if not all(map(mention.covers, covered.values())):
            spelled = "|".join(map(spelled_value, dict.fromkeys(covered.values())))
            pattern = pattern[: mention.start] + spelled + pattern[mention.end :]
    return replace(rule, pattern=pattern)
