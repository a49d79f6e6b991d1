"""MACE (Hovy et al. 2013): a person either knows the answer, or guesses in a way of their own."""

import numpy as np

from analysis.measures.aggregation.hypotheses import Hypotheses
from analysis.measures.aggregation.votes import Belief, Votes
from analysis.measures.counting import Numbers, sums

# The priors of the authors' program, added to the counts.
KNOWING_PRIOR = 0.5
GUESS_PRIOR = 10


def mace(votes: Votes) -> Belief:
    """It starts from the vote, where the authors' program tries random starts."""
    space = Hypotheses(votes)
    said, person = space.said, space.habit_person
    right = space.habit_truth == space.habit_label
    uniform = np.full(votes.labels, 1 / votes.labels)
    # For each habit, the share of its answers that were known, and not guessed.
    known: Numbers = right * 1.0

    def score(belief: Numbers) -> Numbers:
        nonlocal known
        counts = space.habit_counts(belief)
        knew = sums(person, counts * known, votes.people)
        guesses = sums(space.habit_said, counts * (1 - known), len(said.group))
        guessed = said.by_group(guesses)
        competence = ((knew + KNOWING_PRIOR) / (knew + guessed + 2 * KNOWING_PRIOR))[person]
        strategy = (guesses + GUESS_PRIOR) / (guessed[said.group] + GUESS_PRIOR * votes.labels)
        chance = competence * right + (1 - competence) * strategy[space.habit_said]
        known = competence * right / chance
        return space.scores(uniform, chance)

    return space.settle(score)
