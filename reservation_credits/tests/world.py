"""The real use cases on a private SQLite database, with a clock that tests move by hand."""

import datetime as dt
import functools
import sqlite3

import sqlalchemy as sa

from reservation_credits.db import schema
from reservation_credits.db.store import SqlStore
from reservation_credits.domain.amounts import hours, ticks
from reservation_credits.domain.inventory import Flavor, Host, Inventory, Resource
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.spans import DAY, minute_of
from reservation_credits.notifier import SilentNotifier
from reservation_credits.rankings.earliest import Earliest
from reservation_credits.services import audit
from reservation_credits.services.cloud import Caller
from reservation_credits.services.core import Core, Limits
from reservation_credits.services.credit import GrantTerms
from reservation_credits.services.requests import Request
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.use_cases import UseCases
from reservation_credits.sites.keystone import OpenDirectory
from reservation_credits.sites.standalone import FixedSite

T0 = minute_of(dt.datetime(2027, 1, 1, tzinfo=dt.UTC))
ALICE = Caller("alice", "astro")
BOB = Caller("bob", "bio")


def host(name, traits=(), **totals):
    resources = {key: Resource(total, total, total) for key, total in totals.items()}
    properties = {
        "id": name,
        "vcpus": totals.get("VCPU", 0),
        "memory_mb": totals.get("MEMORY_MB", 0),
        "local_gb": totals.get("DISK_GB", 0),
    }
    return Host(name, name, resources, traits, properties=properties)


def flavor(name, traits=(), **resources):
    return Flavor(name, name, resources, traits)


def instances(name, count=1):
    return Need(Kind.FLAVOR, count, flavor=name)


INVENTORY = Inventory(
    (
        host("cpu-a", VCPU=32, MEMORY_MB=131072),
        host("cpu-b", VCPU=32, MEMORY_MB=131072),
        host("gpu-a", ("CUSTOM_A100",), VCPU=32, MEMORY_MB=262144, CUSTOM_GPU=4),
    ),
    (
        flavor("core", VCPU=1),
        flavor("small", VCPU=2, MEMORY_MB=8192),
        flavor("large", VCPU=16, MEMORY_MB=65536),
        flavor("gpu1", VCPU=8, MEMORY_MB=65536, CUSTOM_GPU=1),
    ),
)


class FakeClock:
    def __init__(self):
        self.now = T0 * 60.0

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@functools.cache
def _memory_database():
    """One engine for the process, so that statements are compiled once, and a blank to reset it."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA foreign_keys = ON")
    engine = sa.create_engine("sqlite://", creator=lambda: connection, poolclass=sa.StaticPool)
    schema.upgrade(engine)
    return engine, connection, connection.serialize()


def blank_store():
    """An empty store. It replaces the last one, and serves one thread at a time."""
    engine, connection, blank = _memory_database()
    connection.deserialize(blank)
    return SqlStore(engine, engine)


class World:
    def __init__(
        self, *sites, clock=None, store=None, limits=None, exempt=(), rankings=None, **committee
    ):
        self.clock = clock or FakeClock()
        self.store = store or blank_store()
        sites = sites or [SiteSetup("home", FixedSite(INVENTORY))]
        self.core = Core(
            self.store, sites, self.clock, SilentNotifier(), limits or Limits(), exempt
        )
        rankings = {"earliest": Earliest({}), **(rankings or {})}
        self.use_cases = UseCases(self.core, OpenDirectory(), rankings, "earliest", **committee)
        self.use_cases.start()

    def grant(self, amount, unit="cpu-hours", start=T0, end=T0 + 90 * DAY, project="astro"):
        terms = GrantTerms(ticks(amount), start, end)
        return self.use_cases.credit.grant("carol", project, unit, terms)[0].grant

    def book(self, *needs, start=None, minutes=60, caller=ALICE, **request):
        request = Request(needs, start, duration=minutes, **request)
        return self.use_cases.bookings.create(caller, request)[0]

    def wait(self, minutes):
        """Let time pass, and the worker do what then falls due."""
        self.clock.sleep(minutes * 60)
        for site in self.core.sites:
            self.use_cases.tracking.attend(site)

    def balance(self, unit="cpu-hours", at=None, project="astro"):
        """In hours: granted, used, reserved and available."""
        for each in self.use_cases.credit.balances(project, at):
            if each.unit == unit:
                return tuple(map(hours, (each.granted, each.used, each.reserved, each.available)))
        return 0, 0, 0, 0

    def faults(self):
        return list(audit.verify(self.store, self.clock.time()))
