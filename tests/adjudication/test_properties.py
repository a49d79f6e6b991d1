from contextlib import suppress
from copy import deepcopy
from functools import cache
from random import Random

import pytest
from msgspec.structs import replace

from analysis.adjudication.comparing.deciding import given_by
from annotator.corpus.editing import unmet
from annotator.corpus.errors import InputError
from tests.adjudication import crowds
from tests.adjudication.support import Case

crowd = cache(crowds.crowd)
pytestmark = pytest.mark.parametrize("seed", range(40))


def case_of(layers, works):
    return Case(layers, *works, text=crowds.TEXT)


def test_taking_one_persons_version_everywhere_gives_their_work(seed):
    layers, works = crowd(seed)
    for work in works:
        case = case_of(layers, works)
        case.take_rest(given_by(work.author))
        assert case.said() == case.said(work)
        assert not case.undecided


def test_and_so_it_does_after_any_other_choices(seed):
    layers, works = crowd(seed)
    case, random = case_of(layers, works), Random(seed)
    for difference in random.sample(case.differences, len(case.differences) // 2):
        with suppress(InputError):
            case.take(difference, random.choice(works).author)
        assert not list(unmet(case.scheme.layers, case.gold, case.document))
    case.rejected.clear()
    case.take_rest(given_by(works[0].author))
    assert case.said() == case.said(works[0])


def test_merged_gold_holds_what_everyone_has_and_nothing_else(seed):
    layers, works = crowd(seed)
    case = case_of(layers, works)
    gold, people = case.said(), [case.said(work) for work in works]
    for name in ("dep", "entity", "link", "part", "topics", "quality", "note"):
        shared = set.intersection(*(set(one[name]) for one in people))
        # Someone may have a second relation between the same spans, which puts both in dispute.
        assert set(gold[name]) <= shared if name == "link" else set(gold[name]) == shared
    columns = zip(*(one["pos"] for one in people), strict=True)
    assert gold["pos"] == [tags[0] if len(set(tags)) == 1 else None for tags in columns]
    for chain in gold["coref"]:
        assert all(any(set(chain) <= set(own) for own in one["coref"]) for one in people)


def test_order_and_ids_do_not_matter(seed):
    layers, works = crowd(seed)
    shuffled = deepcopy(works[::-1])
    for work in shuffled:
        work.spans["entity"] = [replace(s, id=s.id[::-1]) for s in work.spans["entity"][::-1]]
        work.chains["coref"] = [[one[::-1] for one in c[::-1]] for c in work.chains["coref"][::-1]]
        work.relations["dep"].reverse()
        for name in ("link", "part"):
            work.relations[name] = [
                replace(one, source=one.source[::-1], target=one.target[::-1])
                for one in work.relations[name][::-1]
            ]
    assert case_of(layers, shuffled).differences == case_of(layers, works).differences


def test_people_who_agree_have_no_differences(seed):
    layers, [work, *_] = crowd(seed)
    case = case_of(layers, [work, replace(work, author="twin")])
    assert case.differences == []
    assert case.said() == case.said(work)
