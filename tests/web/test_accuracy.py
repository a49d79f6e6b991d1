"""People's scores against trusted gold, for each kind of layer."""

from collections import defaultdict
from random import Random

import pytest
from sklearn.metrics import accuracy_score, f1_score

from analysis.accuracy import score_set, score_sets, set_scores, trusted_gold
from annotator.models import Author, Project, StoredSet
from tests.web.conftest import LAYERS, TEXTS, marked, span

SPANS = {"name": "entity", "kind": "span", "labels": ["PER", "ORG"]}
LABEL = {"name": "x", "kind": "document", "labels": ["a", "b", "c"]}
RATING = LABEL | {"labels": list("12345"), "scale": "ordinal"}
NUMBER = {"name": "x", "kind": "document", "free_text": True, "scale": "interval"}
TAGS = {"name": "x", "kind": "token", "labels": ["a", "b"]}
LINKS = {"name": "x", "kind": "relation", "joins": "entity", "labels": ["a", "b"]}
CHAINS = {"name": "x", "kind": "chain", "joins": "entity"}
TEXT = "a b c d"
ADA, ACME = (0, 3, "PER"), (11, 15, "ORG")


def labels(*given):
    return {"labels": {"x": list(given)}}


def tags(given):
    return {"tags": {"x": [None if tag == "-" else tag for tag in given]}}


def words(numbers, prefix="s"):
    spans = [{"id": f"{prefix}{n}", "start": 2 * n, "end": 2 * n + 1} for n in numbers]
    return {"spans": {"entity": [one | {"label": "PER"} for one in spans]}}


def links(*given, prefix="s"):
    ends = [{"source": f"{prefix}{a}", "target": f"{prefix}{b}", "label": x} for a, b, x in given]
    return words(range(4), prefix) | {"relations": {"x": ends}}


def chains(*given):
    return words(range(4)) | {"chains": {"x": [[f"s{n}" for n in chain] for chain in given]}}


def scores_of(admin, layers, cases, text=TEXT):
    """Each case is gold's work and a person's. The scores are taken singly and in bulk."""
    project = admin.create(layers=layers)
    records = [
        {"name": str(n), "text": text, "annotations": [a | {"author": "gold"}, b | {"author": "p"}]}
        for n, (a, b, *_) in enumerate(cases)
    ]
    job = admin.imports(project, records)
    assert job["state"] == "done", job
    project = Project.objects.get(pk=project)
    sets = StoredSet.objects.filter(author__project=project, author__name="p").order_by("document")
    singly, bulk = [score_set(project, one) for one in sets], score_sets(project, sets)
    assert singly == [bulk.get((one.author_id, one.document_id)) for one in sets]
    return singly


# The spans under relations and chains are all right, and are half of the score.
CASES = {
    "label": (
        [LABEL],
        [
            (labels("a"), labels("a"), 1),
            (labels("a"), labels("b"), 0),
            (labels("a"), labels(), 0),
            (labels(), labels("a"), 0),
            (labels(), labels(), 1),
        ],
    ),
    "labels": (
        [LABEL | {"multiple": True}],
        [(labels("a", "b"), labels("a"), 2 / 3), (labels(), labels(), 1)],
    ),
    "rating": (
        [RATING],
        [
            (labels("4"), labels("4"), 1),
            (labels("4"), labels("5"), 0.5),
            (labels("4"), labels("2"), 0),
            (labels("5"), labels("1"), 0),
            (labels("4"), labels(), 0),
            (labels(), labels(), 1),
        ],
    ),
    "bounded number": (
        [NUMBER | {"minimum": 0, "maximum": 100}],
        [(labels("70"), labels("60"), 0.8), (labels("2.5"), labels("2.50"), 1)],
    ),
    "number": (
        [NUMBER],
        [
            (labels("-40"), labels("-30"), 0.75),
            (labels("0"), labels("0"), 1),
            (labels("0"), labels("1"), 0),
        ],
    ),
    "words": ([NUMBER | {"scale": "nominal"}], [(labels("Fine."), labels("Good."), None)]),
    "tags": (
        [TAGS],
        [
            (tags("aabb"), tags("abbb"), 0.75),
            (tags("aabb"), tags("aa--"), 0.5),
            (tags("aa--"), tags("aaab"), 1),
            (tags("----"), tags("----"), 1),
        ],
    ),
    "spans": (
        [SPANS],
        [
            (words([0, 1]), words([1, 2, 3]), 0.4),
            (words([0]), words([]), 0),
            (words([]), words([0]), 0),
            (words([]), words([]), 1),
        ],
    ),
    "relations": (
        [SPANS, LINKS],
        [
            (links((0, 1, "a")), links((0, 1, "a"), prefix="other"), 1),
            (links((0, 1, "a")), links((1, 0, "a")), 0.5),
            (links((0, 1, "a")), links((0, 1, "a"), (2, 3, "b")), (1 + 2 / 3) / 2),
            (links(), links(), 1),
        ],
    ),
    "chains": (
        [SPANS, CHAINS],
        [
            (chains([0, 1], [2, 3]), chains([2, 3], [0, 1]), 1),
            # MUC is 4/5, B-cubed 2/3 and CEAF-e 4/9.
            (chains([0, 1], [2, 3]), chains([0, 1, 2, 3]), (1 + (4 / 5 + 2 / 3 + 4 / 9) / 3) / 2),
            (chains([0, 1]), chains(), 0.5),
            (chains(), chains(), 1),
        ],
    ),
}


@pytest.mark.parametrize(("layers", "cases"), CASES.values(), ids=CASES)
def test_each_kind_of_layer(admin, layers, cases):
    assert scores_of(admin, layers, cases) == pytest.approx([case[2] for case in cases])


def test_scores_match_scikit_learn(admin):
    dice = Random(1)
    drawn = [[dice.choices("ab", k=4) for _ in "gp"] for _ in range(15)]
    cases = [
        [tags(one) | words(n for n, tag in enumerate(one) if tag == "a") for one in pair]
        for pair in drawn
    ]
    expected = [
        (accuracy_score(*pair) + f1_score(*pair, pos_label="a", zero_division=1)) / 2
        for pair in drawn
    ]
    assert scores_of(admin, [TAGS, SPANS], cases) == pytest.approx(expected)


def test_only_finished_layers_that_no_method_decided_are_used(admin):
    gold, wrong_label = labels("a") | words([0]), labels("b") | words([0])
    cases = [
        (gold, wrong_label),
        (gold | {"decided_by": {"x": "method:mace"}}, wrong_label),
        (gold | {"drafts": ["entity"]}, wrong_label),
        (gold | {"decided_by": {"x": "method:mace", "entity": "method:mace"}}, wrong_label),
        (gold | {"finished": False}, wrong_label),
        (gold, wrong_label | {"finished": False}),
    ]
    assert scores_of(admin, [LABEL, SPANS], cases) == [0.5, 1, 0, None, None, None]


def accuracies(project):
    """Each person's scores, by their name."""
    found = defaultdict(list)
    for (author, _), score in sorted(set_scores(Project.objects.get(pk=project)).items()):
        found[Author.objects.get(pk=author).name].append(score)
    return found


def test_aggregated_gold_counts_once_a_curator_confirms_it(project, admin, cleo):
    work = [marked("x", ADA), marked("y", ADA), marked("z", ACME)]
    admin.imports(project, [{"name": "d1", "text": TEXTS["d1"], "annotations": work}])
    asked = {"layer": "entity", "confidence": 0, "method": "majority"}
    admin.done(admin.call(f"projects/{project}/aggregation/", asked))
    assert not trusted_gold(Project.objects.get(pk=project)).exists()
    assert accuracies(project) == {}

    document = StoredSet.objects.get(author__name="x").document_id
    cleo.call(f"documents/{document}/finish/?as=gold", {"layers": ["entity"]})
    assert accuracies(project) == {"x": [1], "y": [1], "z": [0]}


def test_work_is_scored_as_it_stood_before_its_author_saw_gold(admin):
    project = admin.create(layers=[LAYERS[1]])
    admin.imports(project, [{"text": TEXTS["d1"], "annotations": [marked("gold", ADA, ACME)]}])
    document = admin.label(project, span(*ADA))
    admin.read(f"documents/{document}/?as=gold")
    admin.edit(document, span(*ACME))
    assert accuracies(project) == {"admin": [pytest.approx(2 / 3)]}


def test_practice_is_left_out_and_excluded_people_are_not(admin):
    project = admin.create(layers=[LAYERS[1]])
    works = [
        marked("x", ACME, purpose="practice"),
        marked("x", ADA, purpose="check"),
        marked("x", ACME),
    ]
    records = [
        {"name": str(n), "text": TEXTS["d1"], "annotations": [marked("gold", ADA), work]}
        for n, work in enumerate(works)
    ]
    admin.imports(project, records)
    Author.objects.filter(name="x").update(excluded=True)
    assert accuracies(project) == {"x": [1, 0]}
