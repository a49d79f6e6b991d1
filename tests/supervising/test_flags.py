"""The flags' tests, on simulated people. benchmarks/flags.py measures their rates."""

import numpy as np
import pytest

from analysis.supervising import flags
from tests.supervising.people import Team

TESTS = [Team.fast, Team.one_answer, Team.drifting]


@pytest.mark.parametrize("test", TESTS)
def test_among_three_thousand_careful_people_hardly_any_is_flagged(test):
    assert len(test(Team(0, 3000, 40))) <= 1


@pytest.mark.parametrize("test", TESTS)
def test_most_of_those_at_fault_are_flagged_and_nobody_else(test):
    flagged = test(Team(1, 300, 300, at_fault=20))
    assert flagged <= set(range(20))
    assert len(flagged) >= 15


def test_work_that_gets_harder_for_everyone_is_nobodys_drift():
    assert not Team(2, 30, 600).drifting(harder=0.8)


def test_someone_who_only_had_short_texts_is_not_too_fast():
    person = np.repeat(np.arange(4), 20)
    length = np.tile(np.linspace(1, 3, 20), 4) * np.where(person == 0, 50, 1000)
    assert not list(flags.too_fast(person, length / 10, length))
    [one] = flags.too_fast(person, length / np.where(person == 1, 50, 10), length)
    assert one == pytest.approx((1, 20, 40, 200), rel=0.01)


def test_one_answer_is_no_fault_where_the_others_gave_it_too():
    document, person = np.divmod(np.arange(300), 3)
    assert not list(flags.one_answer(person, document, np.ones(300, int)))
    code = np.where(person == 0, 1, 1 + document % 2)
    assert list(flags.one_answer(person, document, code)) == [(0, 100, 100, 0.5)]
