"""Mixins of what must hold on every database."""

import collections
import datetime as dt
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import fixtures
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from reservation_credits import app
from reservation_credits.db import schema, tables
from reservation_credits.domain.spans import DAY
from reservation_credits.services import audit
from reservation_credits.services.cloud import Caller
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.sites.standalone import StandaloneSite
from reservation_credits.tests.functional import committee, fuzzing
from reservation_credits.tests.functional.embedded import ADMIN, MEMBER, Embedded, configuration
from reservation_credits.tests.world import FakeClock, World, instances

ROUNDS = 3
TWO_SITES = {"DEFAULT.sites": "east,west"}

_days_ahead = itertools.count(2)


def open_store(test, url):
    store = app.open_store(configuration({"database.connection": url}))
    test.addCleanup(store.close)
    return store


class Storage(committee.Committee):
    """Needs a `database()` that gives the URL of an empty one."""

    def setUp(self):
        super().setUp()
        self.useFixture(fixtures.FakeLogger())

    def store(self, url=None):
        store = open_store(self, url or self.database())
        schema.upgrade(store.writer)
        return store

    def service(self, url=None):
        return self.useFixture(Embedded(store=self.store(url)))

    def test_the_migration_gives_exactly_the_declared_schema(self):
        with self.store().writer.connect() as connection:
            options = {"compare_type": True, "compare_server_default": True}
            context = MigrationContext.configure(connection, opts=options)
            self.assertEqual([], compare_metadata(context, tables.metadata))
            # Alembic does not compare these.
            for name, table in tables.metadata.tables.items():
                key = sa.inspect(connection).get_pk_constraint(name)["constrained_columns"]
                self.assertEqual(table.primary_key.columns.keys(), key)

    def test_migrating_again_changes_nothing(self):
        service = self.service()
        service.grant("astro", "cpu-hours", 1)
        before = service.contents()
        schema.upgrade(service.world.store.writer)
        self.assertEqual(before, service.contents())

    def test_emoji_and_the_longest_ids_come_back_unchanged(self):
        service, text, user, project = self.service(), "🚀" * 255, "u" * 64, "p" * 64
        token = f"{user}:{project}:member"
        service.grant(project, "cpu-hours", 1, id="g" * 64, reference=text, reason=text)
        service.book(token, {"flavor": "core"}, id="b" * 64, name=text)
        found = service.request("GET", f"/v1/bookings?name={quote(text)}", token)
        (booking,) = found.json["bookings"]
        granted, charged = service.request("GET", "/v1/entries", token).json["entries"]
        self.assertEqual((text, text), (booking["name"], granted["reason"]))
        self.assertEqual(
            ["g" * 64, "b" * 64, user, project],
            [charged[key] for key in ("grant_id", "booking_id", "actor", "project_id")],
        )

    def test_ids_are_compared_exactly(self):
        self.assert_ids_are_compared_exactly(self.service())

    def assert_ids_are_compared_exactly(self, service):
        for project, amount in (("astro", 1), ("Astro", 20), ("astro ", 300), ("ástro", 4000)):
            service.grant(project, "cpu-hours", amount)
        service.book(MEMBER, {"flavor": "core"}, id="run")
        service.book("ann:Astro:member", {"flavor": "core"}, id="Run")
        statuses = [
            service.request("GET", f"/v1/bookings/{id_}", MEMBER).status_code
            for id_ in ("run", "Run", "RUN", "run%20")
        ]
        self.assertEqual([200, 404, 404, 404], statuses)
        self.assertEqual((1, 0, 1, 0), service.world.balance())

    def test_the_largest_grant_can_be_spent_and_refunded_over_and_over(self):
        service = self.service()
        service.grant("astro", "cpu-hours", 10**10)
        rate = {"flavor": "core", "unit": "cpu-hours", "amount": 10**6}
        service.create("/v1/rates", ADMIN, rate=rate)
        for _ in range(17):  # enough for the charges to add up to more than 64 bits
            booking = service.book(MEMBER, {"flavor": "core", "count": 50}, duration_minutes=12_000)
            self.assertEqual((10**10, 0, 10**10, 0), service.world.balance())
            service.request("DELETE", f"/v1/bookings/{booking['id']}", MEMBER)
        self.assertEqual((10**10, 0, 0, 10**10), service.world.balance())
        [total] = service.request("GET", "/v1/report", MEMBER).json["report"]["totals"]
        self.assertEqual((10**10, 0), (total["granted"], total["reserved"]))
        self.assertEqual([], service.world.faults())

    def test_no_input_breaks_the_service_and_no_refusal_changes_anything(self):
        self.assertEqual([], list(fuzzing.faults(self.store())))


class Processes:
    """Needs a `server` with two API processes and `TWO_SITES`."""

    def rounds(self):
        """Each round has a project and a day to itself, and leaves the ledger sound."""
        for n in range(ROUNDS):
            self.project = f"{self._testMethodName[:60]}-{n}"
            self.token = f"alice:{self.project}:member"
            self.start = str(dt.datetime.now(dt.UTC).date() + dt.timedelta(days=next(_days_ahead)))
            yield n
        # What `ledger verify` does, without the second that a program takes to start.
        store = open_store(self, self.server.database)
        self.assertEqual([], list(audit.verify(store, time.time())))

    def grant(self, amount, unit="cpu-hours"):
        end = str(dt.datetime.now(dt.UTC).date() + dt.timedelta(days=1000))
        grant = {"project_id": self.project, "unit": unit, "amount": amount, "end": end}
        status, reply = self.server.request("POST", "/v1/grants", ADMIN, {"grant": grant})
        self.assertEqual(201, status, reply)
        return reply["grant"]["id"]

    def booking(self, flavor="small", count=1, **terms):
        """An hour of `small` costs 2."""
        items = [{"flavor": flavor, "count": count}]
        booking = {"items": items, "start": self.start, "duration_minutes": 60} | terms
        return "POST", "/v1/bookings", self.token, {"booking": booking}

    def race(self, requests):
        line = threading.Barrier(len(requests))

        def send(request):
            line.wait()
            return self.server.request(*request)

        with ThreadPoolExecutor(len(requests)) as pool:
            return list(pool.map(send, requests))

    def assert_statuses(self, expected, replies):
        self.assertEqual(expected, collections.Counter(status for status, _ in replies), replies)

    def read(self, collection):
        return self.server.request("GET", f"/v1/{collection}", self.token)[1][collection]

    def test_sixteen_bookings_with_credit_for_four(self):
        for _ in self.rounds():
            self.grant(8)
            replies = self.race([self.booking()] * 16)
            self.assert_statuses({201: 4, 403: 12}, replies)
            shortfalls = [reply["errors"][0]["shortfall"] for s, reply in replies if s == 403]
            self.assertEqual([{"cpu-hours": 2}] * 12, shortfalls)
            self.assertEqual(0, self.read("balances")[0]["available"])

    def test_two_sites_cannot_both_spend_one_balance(self):
        for _ in self.rounds():
            self.grant(3)
            self.grant(5)
            replies = self.race([self.booking(site=site) for site in ("east", "west") * 8])
            self.assert_statuses({201: 4, 403: 12}, replies)
            self.assertEqual(0, self.read("balances")[0]["available"])

    def test_sixteen_bookings_with_room_for_one(self):
        for _ in self.rounds():
            self.grant(1000)
            self.grant(1000, "gpu-hours")
            self.assert_statuses({201: 1, 409: 15}, self.race([self.booking("gpu1", 5)] * 16))
            self.assertEqual([40, 5], [balance["reserved"] for balance in self.read("balances")])

    def test_repeats_of_a_booking_make_it_once(self):
        for _ in self.rounds():
            self.grant(100)
            self.assert_statuses({201: 1, 200: 7}, self.race([self.booking(id=self.project)] * 8))
            self.assertEqual(98, self.read("balances")[0]["available"])

    def test_one_id_at_two_sites_makes_one_booking(self):
        for _ in self.rounds():
            self.grant(100)
            rivals = [self.booking(id=self.project, site=site) for site in ("east", "west") * 4]
            self.assert_statuses({201: 1, 200: 3, 409: 4}, self.race(rivals))
            self.assertEqual(98, self.read("balances")[0]["available"])

    def test_repeats_of_a_first_grant_make_it_once(self):
        for _ in self.rounds():
            terms = {"unit": "cpu-hours", "amount": 5, "end": self.start}
            grant = {"grant": {"id": self.project, "project_id": self.project, **terms}}
            replies = self.race([("POST", "/v1/grants", ADMIN, grant)] * 8)
            self.assert_statuses({201: 1, 200: 7}, replies)
            self.assertEqual([5], [entry["amount"] for entry in self.read("entries")])

    def test_simultaneous_cancels_refund_once(self):
        for _ in self.rounds():
            self.grant(100)
            self.server.request(*self.booking(id=self.project))
            replies = self.race([("DELETE", f"/v1/bookings/{self.project}", self.token)] * 8)
            self.assert_statuses({204: 8}, replies)
            self.assertEqual([100, -2, 2], [entry["amount"] for entry in self.read("entries")])

    def test_a_grant_lowered_during_bookings_is_never_overspent(self):
        for _ in self.rounds():
            lower = "PATCH", f"/v1/grants/{self.grant(100)}", ADMIN, {"grant": {"amount": 12}}
            (status, _), *replies = self.race([lower, *[self.booking()] * 12])
            self.assertIn(status, (200, 409))
            self.assert_statuses({201: 6, 403: 6} if status == 200 else {201: 12}, replies)
            self.assertEqual(0 if status == 200 else 76, self.read("balances")[0]["available"])

    def test_the_worker_starts_and_ends_a_booking(self):
        self.token = "alice:worked:member"
        # Made by a service whose clock is behind, so that nobody has to wait for them.
        clock = FakeClock()
        clock.now = time.time() - 3600
        site = SiteSetup("west", StandaloneSite(self.server.state / "inventory.yaml"))
        past = World(site, clock=clock, store=open_store(self, self.server.database))
        now = past.core.minute()
        past.grant(100, start=now, end=now + DAY, project="worked")
        for minutes in (10, 600):
            past.book(
                instances("small"), start=now + 5, minutes=minutes, caller=Caller("al", "worked")
            )

        def statuses():
            return [booking["status"] for booking in self.read("bookings")]

        self.assertEqual(["scheduled"] * 2, statuses())
        worker = self.server.start("worker")
        self.addCleanup(self.server.stop, worker)
        self.server.wait_until(lambda: statuses() == ["ended", "active"], "worker")
        worker.terminate()
        self.assertEqual(0, worker.wait(60))
        verified = self.server.manage("ledger", "verify")
        self.assertEqual((0, "The ledger is sound.\n"), (verified.returncode, verified.stdout))
