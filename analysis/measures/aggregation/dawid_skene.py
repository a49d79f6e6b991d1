"""Dawid and Skene (1979): each person has a chance of giving each label for each true label.

Few people answer enough items to fill in such a table, so each row is pooled: it starts from what
the person's overall accuracy, their favourite labels and the crowd's confusions suggest.
"""

import numpy as np

from analysis.measures.aggregation.hypotheses import Hypotheses
from analysis.measures.aggregation.votes import Belief, Votes
from analysis.measures.counting import Numbers, gather, sums

# Each is the number of answers at which a figure's own evidence weighs as much as its prior.
ROW_PRIOR = 30
ACCURACY_PRIOR = 5
ERROR_PRIOR = 20


def dawid_skene(votes: Votes, *, pooled: bool = True) -> Belief:
    """Without pooling it is the 1979 model, which other libraries can check."""
    space = Hypotheses(votes)
    people, other = votes.people, space.other
    person, truth = space.habit_person, space.habit_truth
    right = truth == space.habit_label
    rows, row = gather(person, truth, people, other + 1)
    # Squaring brings the shares of the vote nearer to the chances that each label is true.
    by_vote = space.shares(space.counts**2)
    errors = _errors(space, by_vote)
    # A habit is no evidence for the item that it was seen on, so one sighting is taken off.
    elsewhere = 1 - 1 / np.maximum(space.habit_counts(np.ones(len(by_vote))), 1)
    # Few votes fit many stories equally well, so there the plain vote keeps a say in who was right.
    say = 2 / np.maximum(space.sizes, 2)[space.item] ** 2 if pooled else 0

    def score(belief: Numbers) -> Numbers:
        belief = belief + say * (by_vote - belief)
        counts = space.habit_counts(belief)
        in_row = sums(row, counts, len(rows.group))[row]
        totals = sums(space.truth, belief * space.copies[space.item], other + 1)[:other]
        if not pooled:
            return space.scores(totals / totals.sum(), (counts + 1e-10) / (in_row + 1e-10))
        hits, answers = sums(person, counts * right, people), sums(person, counts, people)
        crowd = (hits.sum() + 3) / (answers.sum() + 4)
        accuracy = ((hits + ACCURACY_PRIOR * crowd) / (answers + ACCURACY_PRIOR))[person]
        expected = np.where(right, accuracy, (1 - accuracy) * errors)
        seen = counts * elsewhere
        own = (seen + ROW_PRIOR * expected) / (in_row - counts + seen + ROW_PRIOR)
        prior = (totals + 1) / (totals.sum() + other)
        return space.scores(prior, np.where(truth == other, expected, own))

    return space.settle(score)


def _errors(space: Hypotheses, belief: Numbers) -> Numbers:
    """For each habit, the chance that the person gives that label when they miss that truth.

    Half of it is the crowd's confusions, and half the person's taste in labels.
    """
    said, truth, label = space.said, space.habit_truth, space.habit_label
    common = said.by_category(space.said_counts) + 1
    common = np.append(common / common.sum(), 0)
    # Both are of a label that is not the truth, which is what the divisions are for.
    by_chance = common[label] / np.maximum(1 - common[truth], common[label])

    confusions, confusion = gather(truth, label, space.other + 1, space.other)
    wrong = sums(confusion, space.habit_counts(belief) * (truth != label), len(confusions.group))
    crowd = (wrong[confusion] + ERROR_PRIOR * by_chance) / (
        confusions.by_group(wrong)[truth] + ERROR_PRIOR
    )

    def taste(times: Numbers, labels: Numbers) -> Numbers:
        answers = said.by_group(space.said_counts)[space.habit_person]
        given = np.maximum(times - 1, 0) + ERROR_PRIOR * common[labels]
        share: Numbers = given / (answers + ERROR_PRIOR)
        return share

    keys = said.group * (space.other + 1) + said.category
    wanted = space.habit_person * (space.other + 1) + truth
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    for_truth = taste(space.said_counts[at] * (keys[at] == wanted), truth)
    own = taste(space.said_counts[space.habit_said], label) / (1 - for_truth)
    both: Numbers = (crowd + own) / 2
    return both
