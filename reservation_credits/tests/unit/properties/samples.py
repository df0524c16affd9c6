"""Random hosts, needs, rates and rules, small enough to search exhaustively."""

import datetime as dt

from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.inventory import Host, Resource
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.rates import Rate
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import FOREVER, Span
from reservation_credits.tests.world import T0, flavor

UNITS = ("cpu-hours", "gpu-hours")
CALM = T0 + 500  # nothing is booked, granted or repriced after this

# Each has all that the one before has, so that a smaller host is cheaper at any rates.
_SIZES = (
    {"VCPU": 6, "MEMORY_MB": 8},
    {"VCPU": 10, "MEMORY_MB": 12},
    {"VCPU": 10, "MEMORY_MB": 12, "CUSTOM_GPU": 2},
    {"VCPU": 12, "MEMORY_MB": 16, "CUSTOM_GPU": 3, "PCPU": 4},
)
FLAVORS = (
    flavor("tiny", VCPU=2, MEMORY_MB=1),
    flavor("odd", VCPU=3, MEMORY_MB=2),
    flavor("wide", VCPU=4, MEMORY_MB=3),
    flavor("deep", VCPU=1, MEMORY_MB=5),
    flavor("fast", ("CUSTOM_FAST",), VCPU=2, MEMORY_MB=2),
    flavor("slow", ("!CUSTOM_FAST",), VCPU=5),
    flavor("pinned", PCPU=2, MEMORY_MB=2),
    flavor("gpu1", VCPU=2, MEMORY_MB=3, CUSTOM_GPU=1),
    flavor("gpu2", VCPU=3, CUSTOM_GPU=2),
)
_POPULARITY = (4, 5, 5, 3, 2, 2, 1, 2, 1)


def hosts(rng, fewest=2, most=5):
    return tuple(_host(rng, f"h{n}") for n in range(rng.randint(fewest, most)))


def _host(rng, name):
    resources = {key: Resource(n, n, n) for key, n in rng.choice(_SIZES).items()}
    cores = resources["VCPU"].total
    ratio, max_unit = rng.choice((1, 1, 1.5)), rng.choice((cores, cores, cores, 3))
    resources["VCPU"] = Resource(cores, int((cores - rng.randint(0, 1)) * ratio), max_unit)
    traits = ("CUSTOM_FAST",) * (rng.random() < 0.5)
    properties = {"id": name, "vcpus": cores, "rack": rng.choice("ab")}
    return Host(name, name, resources, traits, (), properties, rng.random() < 0.95)


def need(rng, most=4, flavors=FLAVORS):
    if rng.random() < 0.25:
        demand = rng.choice(
            (
                *[{}] * 5,
                {"traits": ("CUSTOM_FAST",)},
                {"resources": {"CUSTOM_GPU": 2}},
                {"conditions": (Condition("rack", "==", "a"),)},
                {"conditions": (Condition("vcpus", ">=", "10"),)},
            )
        )
        return Need(Kind.HOST, rng.choice((1, 1, 2)), **demand)
    (chosen,) = rng.choices(flavors, _POPULARITY)
    return Need.of(chosen, rng.randint(1, most), rng.choice((*[None] * 10, True, False)))


def needs(rng, flavors=FLAVORS):
    items = rng.choice((1, 1, 2, 2, 3))
    return tuple(need(rng, 6 - items, flavors) for _ in range(items))


def span(rng, since=T0, within=200, longest=120):
    """Half of them lie on a grid, so that many begin just where others end."""
    grid = rng.choice((1, 20))
    start = since + rng.randrange(0, within, grid)
    return Span(start, start + rng.randrange(grid, longest + 1, grid))


def rate(rng, since=T0):
    valid = span(rng, since, within=300, longest=150)
    valid = rng.choice((valid, Span(valid.start, FOREVER)))
    amount = rng.choice((0, 250_000, 333_333, 2_000_000))
    if rng.random() < 0.3:
        return Rate(rng.choice(UNITS), amount, valid, flavor=rng.choice(FLAVORS[:4]).name)
    name = rng.choice(("VCPU", "VCPU", "MEMORY_MB", "CUSTOM_GPU"))
    return Rate(UNITS[name == "CUSTOM_GPU"], amount, valid, name, per=rng.choice((1, 1, 7)))


def rules(rng):
    every = rng.choice((None, None, None, None, 120))
    ends = [dt.time(*divmod(minute, 60)) for minute in range(20, 24 * 60, every)] if every else []
    return SiteRules(rng.choice((*[None] * 7, 70)), rng.choice((*[None] * 7, 150)), tuple(ends))
