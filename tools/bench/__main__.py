"""Run benchmarks. Most need the loopback cloud to be up, and replace its leases."""

import argparse
import random

from tools.bench import committee, leases, packing, scale, search, throughput


def _cloud_100(rng: random.Random) -> None:
    with leases.busy_cloud(rng, 100, 2_000) as user:
        search.run(rng, user, 100)
        leases.overhead(rng, user)


def _cloud_1000(rng: random.Random) -> None:
    with leases.busy_cloud(rng, 1_000, 20_000) as user:
        search.run(rng, user, 1_000)
        leases.with_plugin(rng, user)


BENCHMARKS = {
    "cloud-100": _cloud_100,
    "cloud-1000": _cloud_1000,
    "scale": scale.run,
    "balances": throughput.balances,
    "bookings": throughput.bookings,
    "packing": packing.run,
    "import": committee.grant_import,
    "report": committee.year_report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {unknown.pop()}")
    print(f"Seed {arguments.seed}")
    for name in arguments.names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        BENCHMARKS[name](random.Random(arguments.seed))


main()
