"""Whether something is there at all: a span, a relation, or one label of a set.

This is Dawid-Skene with two answers, so a person is two numbers: how much of what is there they
find, and how often they mark what is not. Only the marks are listed. Everyone else who was asked
said no, which is summed once for each panel.
"""

from typing import NamedTuple

import numpy as np

from analysis.measures.aggregation.hypotheses import MOST_ROUNDS, redundancy
from analysis.measures.counting import Ints, Numbers, sums

# Places that nobody marked, for each that somebody did. Without them, false marks would seem
# common and never to coincide. Counting every token would make two alike seem beyond doubt.
BLANKS = 5
# The finds, and the false marks, at which a person's own rate weighs as much as the crowd's.
RECALL_PRIOR = 3
FALSE_PRIOR = 0.5
SETTLED = 0.001


class Panels(NamedTuple):
    """Who was asked about which places. A panel is usually those who finished one document."""

    of_place: Ints
    # Each seat is a person on a panel.
    of_seat: Ints
    person: Ints
    panels: int
    people: int

    def sizes(self) -> Ints:
        return np.bincount(self.of_seat, minlength=self.panels)

    def by_panel(self, by_place: Numbers) -> Numbers:
        return sums(self.of_place, by_place, self.panels)

    def by_person(self, by_panel: Numbers) -> Numbers:
        return sums(self.person, by_panel[self.of_seat], self.people)


def share_marking(place: Ints, panels: Panels) -> Numbers:
    return np.bincount(place, minlength=len(panels.of_place)) / panels.sizes()[panels.of_place]


def presence(place: Ints, person: Ints, panels: Panels, room: float = np.inf) -> Numbers:
    """The chance that each place holds something, given who marked it.

    `room` is the most places that a panel could have, where there is a limit.
    """
    sizes, people = panels.sizes(), panels.people
    # A panel of one says nothing about who is right.
    compared = (sizes > 1)[panels.of_place]
    marked = panels.by_panel(compared)
    blanks = np.minimum(BLANKS * marked.sum() / max(np.sum(sizes > 1), 1), room - marked)
    blanks = np.maximum(blanks, 0) * (sizes > 1)
    marks = sums(person, compared[place], people)
    # People miss more than they invent, so a lone mark starts above its share of the vote.
    chance, blank_chance = np.sqrt(share_marking(place, panels)), np.zeros(len(sizes))
    for _ in range(MOST_ROUNDS):
        real = panels.by_panel(chance * compared) + blank_chance * blanks
        unreal = marked + blanks - real
        found, could_find = sums(person, (chance * compared)[place], people), panels.by_person(real)
        false, could_err = marks - found, panels.by_person(unreal)
        crowd_recall = (found.sum() + 3) / (could_find.sum() + 4)
        crowd_false = (false.sum() + 0.5) / (could_err.sum() + 4 * BLANKS)
        recall = (found + RECALL_PRIOR * crowd_recall) / (could_find + RECALL_PRIOR)
        false_rate = (false + FALSE_PRIOR) / (could_err + FALSE_PRIOR / crowd_false)

        # Log odds: of a place that nobody marked, and then what each mark adds.
        silence = np.log((1 - recall) / (1 - false_rate))
        prior = np.log((real.sum() + 1) / (unreal.sum() + BLANKS))
        unmarked = prior + sums(panels.of_seat, silence[panels.person], len(sizes))
        gain = np.log(recall / false_rate) - silence
        odds = unmarked[panels.of_place] + sums(place, gain[person], len(chance))
        before, chance, blank_chance = chance, _logistic(odds), _logistic(unmarked)
        if np.abs(chance - before).sum() <= SETTLED * len(chance):
            break
    return _logistic(odds / redundancy(sizes[panels.of_place]))


def _logistic(odds: Numbers) -> Numbers:
    return np.exp(-np.logaddexp(0, -odds))
