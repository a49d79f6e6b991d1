"""A small made-up corpus with every kind of layer that a model can learn."""

LAYERS = [
    {"name": "pos", "kind": "token", "labels": ["NNP", "VBD", "CD"]},
    {"name": "entity", "kind": "span", "labels": ["PER", "ORG"]},
    {"name": "link", "kind": "relation", "joins": "entity", "labels": ["works_for"]},
    {"name": "mood", "kind": "document", "scale": "ordinal", "labels": ["1", "2", "5"]},
]
PEOPLE, FIRMS = ["Ada", "Ben", "Cal", "Dee"], ["Acme", "Bolt", "Core"]


def work(author, number, firm="ORG"):
    spans = [
        {"id": "a", "start": 0, "end": 3, "label": "PER"},
        {"id": "b", "start": 9, "end": 13, "label": firm},
    ]
    return {
        "author": author,
        "tags": {"pos": ["NNP", "VBD", "NNP", "CD"]},
        "spans": {"entity": spans},
        "relations": {"link": [{"source": "a", "target": "b", "label": "works_for"}]},
        "labels": {"mood": [["1", "2", "5"][number % 3]]},
    }


def record(number, *annotations, **fields):
    return {
        "name": f"d{number}",
        "text": f"{PEOPLE[number % 4]} left {FIRMS[number % 3]} {number}",
        "meta": {"genre": ["news", "blog"][number % 2]},
        "annotations": list(annotations),
        **fields,
    }


def with_outside_model(documents=40):
    """Gold, two people, and predictions that take the firm for a person in every fourth."""
    return [
        record(
            n,
            *(work(author, n) for author in ("gold", "ana")),
            work("ben", n, "ORG" if n % 10 else "PER"),
            work("model:outside", 0, "ORG" if n % 4 else "PER"),
            split="train" if n < documents / 2 else "dev",
        )
        for n in range(documents)
    ]
