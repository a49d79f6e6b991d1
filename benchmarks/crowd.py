"""Run a simulated crowd against the real server, and say whether it met its targets.

    python -m benchmarks.crowd [--workers 200] [--documents 2000] [--seed 1]

tests/running/crowd.py says how the workers behave.
"""

import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.running.crowd import OVERLAP, SPAMMERS, simulate


def main():
    parser = ArgumentParser(description=__doc__)
    for name, default in {"workers": 200, "documents": 2000, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    with TemporaryDirectory() as folder:
        found = simulate(Path(folder), **vars(parser.parse_args()), claim_seconds=15)

    for kind, outcomes in found.outcomes.items():
        counts = ", ".join(f"{n} {outcome or 'away'}" for outcome, n in outcomes.most_common())
        print(f"{kind:<12}{counts}")
    print(f"Documents, by answers from workers in good standing: {dict(found.coverage)}")
    print(f"Items that a spammer handed in, on average: {found.items_before_stopping:.1f}")
    print(f"Aggregate:                       {found.aggregate:.2%}")
    print(f"Majority of everyone:            {found.majority_of_everyone:.2%}")
    print(f"Majority in good standing:       {found.majority_in_good_standing:.2%}")
    print(f"{found.requests:,} requests in {found.seconds:.0f} s")

    (caught, spammers), (wronged, careful) = found.stopped(*SPAMMERS), found.stopped("careful")
    targets = {
        f"every document has exactly {OVERLAP}": set(found.coverage) == {OVERLAP},
        f"95% of spammers are stopped: {caught} of {spammers}": caught >= 0.95 * spammers,
        f"at most 5% of careful workers are: {wronged} of {careful}": wronged <= 0.05 * careful,
        "the aggregate beats everyone's majority": found.aggregate > found.majority_of_everyone,
        "and that of those in good standing": found.aggregate > found.majority_in_good_standing,
    }
    for target, is_met in targets.items():
        print("met   " if is_met else "MISSED", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
