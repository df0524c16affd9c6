"""The two sets of rules, side by side."""

import statistics
from collections import Counter
from dataclasses import dataclass

from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.inventory import ORDINARY_CLASSES
from reservation_credits.domain.spans import HOUR
from reservation_credits.simulator.replay import Outcome, Scenario, replay


@dataclass(frozen=True, slots=True)
class Row:
    measure: str
    stock: float
    ours: float


def compare(scenario: Scenario) -> list[Row]:
    stock, ours = (
        _measures(scenario, replay(scenario, p)) for p in (Placer.BLAZAR, Placer.SERVICE)
    )
    return [Row(measure, stock[measure], ours[measure]) for measure in stock]


def _measures(scenario: Scenario, outcome: Outcome) -> dict[str, float]:
    waits = sorted(wait / HOUR for wait in outcome.waits) or [0]
    measures = {
        "Jobs booked": len(outcome.waits),
        "Jobs refused": outcome.refused,
        "Mean wait, hours": statistics.fmean(waits),
        "95th percentile wait, hours": waits[len(waits) * 95 // 100],
    }
    supply: Counter[str] = Counter()
    for host in (host for host in scenario.inventory.hosts if host.reservable):
        for name, resource in host.resources.items():
            supply[name] += resource.capacity * scenario.measured.minutes
    for name, minutes in sorted((+supply).items()):
        measures[f"{name} booked, %"] = 100 * outcome.booked_minutes[name] / minutes
        if name not in ORDINARY_CLASSES:
            measures[f"{name} idle, hours"] = (minutes - outcome.booked_minutes[name]) / HOUR
    return {measure: round(value, 1) for measure, value in measures.items()}
