"""Work is counted in calls, which do not vary with the machine as times do."""

from cProfile import Profile
from random import Random

from analysis.adjudication.comparing.deciding import given_by
from annotator.corpus.document import AnnotationSet, Span
from tests.adjudication.support import Case

LAYERS = [{"name": "entity", "kind": "span", "labels": ["A"]}, {"name": "coref", "kind": "chain"}]


def calls_to_take_everything(mentions):
    """Half of the mentions are in one long chain, and the rest in many short ones."""
    random, works = Random(0), []
    spans = [Span(2 * n, 2 * n + 1, "A", f"s{n}") for n in range(mentions)]
    for person in ("ana", "ben"):
        chains = {}
        for n, span in enumerate(spans):
            like = n if random.random() < 0.8 else random.randrange(mentions)
            chains.setdefault(like % 2 * like // 8, []).append(span.id)
        answers = {"spans": {"entity": spans}, "chains": {"coref": list(chains.values())}}
        works.append(AnnotationSet(person, **answers))
    with Profile() as profile:
        case = Case(LAYERS, *works, text="w " * mentions)
        case.take_rest(given_by("ben"))
    assert case.said() == case.said(works[1])
    return sum(one.callcount for one in profile.getstats())


def test_ten_times_the_mentions_take_at_most_twelve_times_the_work():
    assert calls_to_take_everything(1500) < 12 * calls_to_take_everything(150)
