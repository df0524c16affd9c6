"""Idle GPU-hours under stock Blazar's rules and under ours. It needs no cloud."""

import random
from pathlib import Path
from statistics import fmean

from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.simulator import comparison, workload
from reservation_credits.simulator.replay import Scenario
from reservation_credits.sites.standalone import StandaloneSite
from tools.bench.measuring import report

_LOADS = ((1.2, 0.8), (1.5, 0.8), (1.0, 0.8), (1.2, 0.6), (1.2, 1.0))  # of GPUs, and of cores
_SEEDS = 8
_PERIOD = Span(20_000 * DAY, 20_060 * DAY)


def run(rng: random.Random) -> None:
    hosts = StandaloneSite(Path(__file__).with_name("mixed.yaml")).inventory()
    everything: list[comparison.Row] = []
    for gpu_load, cpu_load in _LOADS:
        rows = []
        for seed in (rng.randrange(10**6) for _ in range(_SEEDS)):
            inventory = workload.shuffled(hosts, seed)
            jobs = workload.generate(inventory, _PERIOD, gpu_load, cpu_load, seed)
            rows += comparison.compare(Scenario(inventory, jobs, 72 * HOUR))
        idle = [row for row in rows if row.measure == "CUSTOM_GPU idle, hours"]
        _report(f"GPU load {gpu_load}, CPU load {cpu_load}", idle)
        everything += idle
    _report("All of them", everything)


def _report(what: str, rows: list[comparison.Row]) -> None:
    stock, ours = fmean(row.stock for row in rows), fmean(row.ours for row in rows)
    report(f"{what}: idle GPU-hours", f"{ours:,.0f}, stock {stock:,.0f}: {ours / stock:.0%}")
