"""A long run. It stops at the first broken promise, and names the seed that repeats it."""

import argparse
import itertools
from collections import Counter

from reservation_credits.tests.simulation.episode import Episode

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--operations", type=int, default=10_000)
parser.add_argument("--first-seed", type=int, default=0)
arguments = parser.parse_args()

tally = Counter()
for seed in itertools.count(arguments.first_seed):
    try:
        tally += Episode(seed).run()
    except BaseException:
        print(f"Seed {seed} failed, after {tally['operations']:,} operations.")
        raise
    if seed % 100 == 0:
        print(f"seed {seed}: {tally['operations']:,} operations", flush=True)
    if tally["operations"] >= arguments.operations:
        break
for event, count in sorted(tally.items()):
    print(f"{count:>12,}  {event}")
print(f"No promise was broken in seeds {arguments.first_seed} to {seed}.")
