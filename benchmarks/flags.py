"""How often the overview flags simulated people who are at fault, and people who are not.

python -m benchmarks.flags
"""

from tests.supervising.people import Team

# People, how many of them are at fault, and how many such teams are simulated.
SIZES = ((3, 1, 1000), (3000, 150, 10))
DOCUMENTS_EACH = (15, 30, 100, 300)
TESTS = {
    "Too fast": Team.fast,
    "One answer": Team.one_answer,
    "One answer, 85% are that": lambda team: team.one_answer((0.85, 0.15)),
    "Drifting": Team.drifting,
    "Drifting, harder for all": lambda team: team.drifting(harder=0.4),
}


def rates(test, people, at_fault, teams, documents):
    """The share of those at fault who are flagged, and the others flagged in each 3,000."""
    caught = wronged = 0
    for seed in range(teams):
        flagged = test(Team(seed, people, documents, at_fault))
        caught += sum(one < at_fault for one in flagged)
        wronged += sum(one >= at_fault for one in flagged)
    return caught / (teams * at_fault), 3000 * wronged / (teams * (people - at_fault))


if __name__ == "__main__":
    for size in SIZES:
        print(f"{size[0]} people: caught, and wrongly flagged in 3,000, by documents each")
        print(" " * 26, *(f"{one:14}" for one in DOCUMENTS_EACH))
        for name, test in TESTS.items():
            found = (rates(test, *size, documents) for documents in DOCUMENTS_EACH)
            print(f"{name:26}", *(f"{hit:7.0%} {miss:6.1f}" for hit, miss in found), flush=True)
