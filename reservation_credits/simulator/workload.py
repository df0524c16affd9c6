"""The jobs to replay, made up from a seed."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.inventory import ORDINARY_CLASSES, Flavor, Host, Inventory
from reservation_credits.domain.needs import Need
from reservation_credits.domain.spans import DAY, HOUR, Minute, Span

MOST_JOBS = 200_000

_COUNTS = (1, 1, 1, 2, 2, 4, 4, 8, 16)
_TYPICAL_MINUTES = 12 * HOUR
_SHORTEST, _LONGEST = HOUR, 7 * DAY


class BadWorkload(Exception):
    pass


@dataclass(frozen=True, slots=True, order=True)
class Job:
    submitted: Minute
    flavor: str
    count: int
    duration: int


def generate(
    inventory: Inventory, period: Span, gpu_load: float, cpu_load: float, seed: int
) -> list[Job]:
    """A load is demand over supply: of the devices, and of the hosts that have none."""
    rng = random.Random(seed)
    plain_hosts = [host for host in inventory.hosts if not _devices(host.totals)]
    jobs: list[Job] = []
    for hosts, wants_devices, load in (
        (inventory.hosts, True, gpu_load),
        (plain_hosts, False, cpu_load),
    ):
        flavors = [f for f in inventory.flavors if bool(_devices(f.resources)) == wants_devices]
        jobs += _jobs(rng, hosts, flavors, period, load)
    if not jobs:
        raise BadWorkload("No flavor fits on any host.")
    return sorted(jobs)


def shuffled(inventory: Inventory, seed: int) -> Inventory:
    """Blazar considers hosts in the order of their random ids, not in that of a file."""
    hosts = random.Random(seed).sample(inventory.hosts, len(inventory.hosts))
    return replace(inventory, hosts=tuple(hosts))


def _jobs(
    rng: random.Random, hosts: Sequence[Host], flavors: Sequence[Flavor], period: Span, load: float
) -> list[Job]:
    """Each takes a share of the hosts' time, until the shares add up to the load."""
    vacant = Window(Timeline.of(Fleet(hosts)), period)
    room = {f.name: n for f in flavors if (n := int(vacant.room(Need.of(f, 1)).sum()))}
    jobs, asked = [], 0.0
    while room and asked < load * period.minutes:
        flavor = rng.choice(list(room))
        count = min(rng.choice(_COUNTS), max(room[flavor] // 2, 1))
        duration = round(rng.lognormvariate(math.log(_TYPICAL_MINUTES), 1))
        duration = min(max(duration, _SHORTEST), _LONGEST)
        jobs.append(Job(rng.randrange(period.start, period.end), flavor, count, duration))
        asked += count * duration / room[flavor]
        if len(jobs) > MOST_JOBS:
            raise BadWorkload(f"That takes more than {MOST_JOBS:,} jobs; try fewer days.")
    return jobs


def _devices(resources: Mapping[str, int]) -> set[str]:
    return resources.keys() - ORDINARY_CLASSES
