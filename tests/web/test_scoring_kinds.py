"""Scores and baselines on the less usual layers, where a document may be empty or unanswered."""

import pytest

from annotator.models import Author

LAYERS = [
    {"name": "lemma", "kind": "token", "free_text": True},
    {"name": "dep", "kind": "relation", "joins": "tokens", "tree": "from_root", "labels": ["a"]},
    {"name": "topics", "kind": "document", "multiple": True, "labels": ["x", "y"]},
    {"name": "price", "kind": "document", "free_text": True, "scale": "ratio"},
]


def work(author, n):
    links = [{"source": 0, "target": token, "label": "a"} for token in (0, 1)]
    return {
        "author": author,
        "tags": {"lemma": ["be", str(n) if author == "gold" else None]},
        "relations": {"dep": links if author == "gold" else links[:1]},
        "labels": {
            "topics": ["x", "y"] if author == "gold" else ["x"],
            "price": [str(1000 * (n if author == "gold" else n + 2))],
        },
    }


@pytest.fixture
def unusual(admin):
    authors = ("gold", "ana", "model:m")
    records = [{"text": f"is {n}", "annotations": [work(x, n) for x in authors]} for n in range(12)]
    empty = {"tags": {"lemma": []}, "relations": {"dep": []}, "labels": {"topics": [], "price": []}}
    records.append(
        {"name": "e", "text": "", "annotations": [{"author": x, **empty} for x in authors]}
    )
    project = admin.create(layers=LAYERS)
    assert admin.imports(project, records)["state"] == "done"
    return project


@pytest.mark.parametrize(
    ("number", "expected", "learner"),
    [(1, 0.5, ""), (2, 2 / 3, "relations"), (3, 2 / 3, "classifier"), (4, 2000, "classifier")],
)
def test_each_has_a_score_a_baseline_and_pages(admin, unusual, number, expected, learner):
    layer = LAYERS[number - 1]["name"]
    model = f"projects/{unusual}/models/{Author.objects.get(kind='model').pk}"
    found = admin.read(f"{model}/yardsticks/?layer={layer}")
    assert found["against_baseline"]["first"]["value"] == pytest.approx(expected)
    assert found["people"]["score"]["value"] == pytest.approx(expected)
    assert found["against_baseline"]["second"]["value"] > 0
    for part in ("", "errors/", "yardsticks/"):
        assert admin.get(f"/{model}/layers/{number}/{part}").status_code == 200
    if learner:
        fields = {"layer": layer, "learner": learner, "folds": 2, "curve": True}
        job = admin.done(admin.call(f"projects/{unusual}/evaluations/", fields))
        assert "13 documents in 2 folds" in admin.get(f"/jobs/{job['id']}/", follow=True).text
