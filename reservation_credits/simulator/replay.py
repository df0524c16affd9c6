"""Booking each job, as it is submitted, in the earliest slot that it is willing to wait for."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from reservation_credits.db import schema
from reservation_credits.db.engines import sqlite_engine
from reservation_credits.db.store import SqlStore
from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.errors import Blocked
from reservation_credits.domain.inventory import Inventory
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import Span
from reservation_credits.notifier import SilentNotifier
from reservation_credits.rankings.earliest import Earliest
from reservation_credits.services.cloud import Caller
from reservation_credits.services.core import Core, Limits
from reservation_credits.services.requests import Request
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.use_cases import UseCases
from reservation_credits.simulator.workload import Job
from reservation_credits.sites.keystone import OpenDirectory
from reservation_credits.sites.standalone import FixedSite

_SITE = "simulated"
_CALLER = Caller("simulator", "simulated")


@dataclass(frozen=True, slots=True)
class Scenario:
    inventory: Inventory
    jobs: Sequence[Job]
    max_wait: int
    rules: SiteRules = field(default_factory=SiteRules)
    cleaning: int = 0

    @property
    def measured(self) -> Span:
        """The first fifth is left out, since the cloud starts empty."""
        first, last = self.jobs[0].submitted, self.jobs[-1].submitted
        if first == last:
            return Span(first, first + max(job.duration for job in self.jobs))
        return Span(first + (last - first) // 5, last)


@dataclass(frozen=True, slots=True)
class Outcome:
    waits: list[int]
    refused: int
    booked_minutes: Counter[str]  # by resource class, within the measured span


class _Clock:
    now = 0.0

    def time(self) -> float:
        return self.now

    def sleep(self, seconds: float) -> None:
        self.now += seconds


def replay(scenario: Scenario, placer: Placer) -> Outcome:
    with tempfile.TemporaryDirectory() as directory:
        url = sa.URL.create("sqlite", database=f"{directory}/simulation.sqlite")
        engine = sqlite_engine(url, synchronous=False)
        schema.upgrade(engine)
        site = SiteSetup(_SITE, FixedSite(scenario.inventory), placer, scenario.rules)
        clock, store = _Clock(), SqlStore(engine, engine)
        sites = [replace(site, cleaning=scenario.cleaning)]
        core = Core(store, sites, clock, SilentNotifier(), Limits(), [_CALLER.project_id])
        use_cases = UseCases(core, OpenDirectory(), {"earliest": Earliest({})}, "earliest")
        use_cases.start()
        booked = []
        for job in scenario.jobs:
            clock.now = job.submitted * 60
            use_cases.tracking.attend(_SITE)
            booked.append(_book(use_cases, job, scenario.max_wait))
        store.close()

    minutes: Counter[str] = Counter()
    for claim in filter(None, booked):
        for name, amount in claim.need.resources.items():
            minutes[name] += amount * claim.count * claim.span.within(scenario.measured).minutes
    pairs = zip(scenario.jobs, booked, strict=True)
    waits = [claim.span.start - job.submitted for job, claim in pairs if claim]
    return Outcome(waits, booked.count(None), minutes)


def _book(use_cases: UseCases, job: Job, max_wait: int) -> Claim | None:
    need = Need(Kind.FLAVOR, job.count, flavor=job.flavor)
    deadline = job.submitted + max_wait + job.duration
    request = Request((need,), duration=job.duration, deadline=deadline)
    try:
        return use_cases.bookings.create(_CALLER, request)[0].items[0].claim
    except Blocked:
        return None
