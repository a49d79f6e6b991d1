"""Seeded people who mostly agree, on a scheme with every kind of layer and constraint."""

from contextlib import suppress
from copy import deepcopy
from random import Random

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.editing import Editing
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.past import Past
from annotator.corpus.scheme import parse_scheme

TEXT = "Ada Lovelace joined Acme Labs in May. She met Bo Chen there and left."
SURE = [{"name": "sure", "kind": "yes_no"}]
WORKS_FOR = {"name": "works_for", "sources": ["PER"], "targets": ["ORG"]}


def layers(overlap):
    return [
        {"name": "pos", "kind": "token", "labels": ["N", "V", "X"]},
        {"name": "lemma", "kind": "token", "free_text": True},
        {"name": "dep", "kind": "relation", "joins": "tokens", "tree": "from_root"}
        | {"labels": ["a", "b"]},
        {"name": "entity", "kind": "span", "labels": ["PER", "ORG"], "overlap": overlap}
        | {"attributes": SURE},
        {"name": "link", "kind": "relation", "joins": "entity", "attributes": SURE}
        | {"labels": [WORKS_FOR, "likes", {"name": "knows", "symmetric": True}]},
        {"name": "part", "kind": "relation", "joins": "entity", "tree": "to_root"}
        | {"labels": ["of"]},
        {"name": "coref", "kind": "chain", "joins": "entity"},
        {"name": "topics", "kind": "document", "multiple": True, "labels": ["a", "b", "c"]},
        {"name": "quality", "kind": "document", "labels": ["low", "high"]},
        {"name": "note", "kind": "document", "free_text": True},
    ]


def crowd(seed):
    """A scheme's layers, and two to five annotation sets that began as one."""
    random = Random(seed)
    public = layers(random.choice(["any", "nested", "none"]))
    scheme, document = parse_scheme(public).numbered(), Document(text=TEXT)
    common = AnnotationSet("")
    for layer in scheme.layers:
        KINDS[layer.kind].answers(common)[layer.name] = KINDS[layer.kind].empty(document)
    common = _changed(common, 70, random, scheme, document)
    works = []
    for name in ["ana", "ben", "cy", "di", "ed"][: random.randint(2, 5)]:
        works.append(_changed(common, random.randint(0, 30), random, scheme, document))
        works[-1].author = name
    return public, works


def _changed(work, count, random, scheme, document):
    for _ in range(count):
        changed, edit = deepcopy(work), _edit(work, random, scheme, document)
        with suppress(InputError):
            editing = Editing(scheme, changed, document, {}, Past(iter(())))
            editing.apply(edit)
            editing.write()
            work = changed
    return work


def _edit(work, random, scheme, document):
    layer = random.choices(scheme.layers, [2, 1, 5, 6, 3, 2, 4, 1, 1, 1])[0]
    tokens, key = document.tokenize()[0], f"k{random.getrandbits(40)}"
    label = random.choice(list(layer.by_name) or ["one", "two"])
    first = random.randrange(len(tokens))
    last = min(first + random.randrange(3), len(tokens) - 1)
    values = random.choice([None, None, {"sure": True}]) if layer.attributes else None
    ends = [span.id for span in work.spans["entity"]] or ["none"]

    def edit(op, **fields):
        return Edit(key, op, layer.name, **fields)

    if layer.kind == "token":
        return edit("tag", tags=[(first, random.choice([label, label, None]))])
    if layer.kind == "document":
        if layer.multiple:
            return edit(random.choice(["add", "delete"]), label=label)
        return edit("label", labels=random.choice([[label], [label], []]))
    if layer.kind == "chain":
        source, target = random.choices(ends, k=2)
        return random.choice([edit("add", source=source, target=target), edit("delete", id=source)])
    if layer.kind == "span":
        fields = {"start": tokens[first][0], "end": tokens[last][1]}
        if last - first == 2 and random.random() < 0.2:
            fields["fragments"] = (tokens[first], tokens[last])
    elif layer.joins == "tokens":
        fields = {"source": max(0, last - random.randrange(3)), "target": first}
    else:
        fields = dict(zip(("source", "target"), random.choices(ends, k=2), strict=True))
    marks = KINDS[layer.kind].answers(work)[layer.name]
    if not marks or random.random() < 0.6:
        return edit("add", label=label, attributes=values, **fields)
    mark = random.choice(marks)
    moved = {"end": fields["end"]} if layer.kind == "span" else fields
    return random.choice(
        [
            edit("delete", id=mark.id),
            edit("update", id=mark.id, label=label, attributes=values),
            edit("update", id=mark.id, **moved),
        ]
    )
