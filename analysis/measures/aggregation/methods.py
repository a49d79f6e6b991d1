"""The methods that a user chooses among."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from analysis.measures.aggregation.dawid_skene import dawid_skene
from analysis.measures.aggregation.mace import mace
from analysis.measures.aggregation.votes import Belief, Votes, majority, renumbered
from analysis.measures.counting import Ints

MethodName = Literal["dawid-skene", "mace", "majority"]


class Method(NamedTuple):
    name: MethodName
    title: str
    summary: str
    fit: Callable[[Votes], Belief]

    @property
    def weighs_people(self) -> bool:
        return self.fit is not majority

    def believe(self, item: Ints, person: Ints, label: Ints) -> Belief:
        """Items are numbered from 0, with none left out. Labels keep the numbers given."""
        used, compact = renumbered(label)
        sizes = (int(one.max(initial=-1)) + 1 for one in (item, person))
        votes = Votes(item, person, compact, next(sizes), next(sizes), len(used))
        belief = self.fit(votes) if len(used) > 1 else majority(votes)
        labels = int(used.max(initial=0)) + 1
        cells = belief.cells._replace(category=used[belief.cells.category], categories=labels)
        return Belief(cells, belief.cell_of_vote, belief.probability)


METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        Method(
            "dawid-skene",
            "Dawid-Skene",
            "Learns what each person gets right and what they confuse.",
            dawid_skene,
        ),
        Method("mace", "MACE", "Learns how often each person is only guessing.", mace),
        Method("majority", "Majority vote", "Everyone counts the same.", majority),
    )
}
