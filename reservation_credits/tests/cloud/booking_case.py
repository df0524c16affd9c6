"""A funded project on the loopback cloud, and short ways to ask for things through either door."""

import datetime as dt
import json
from concurrent.futures import ThreadPoolExecutor

from reservation_credits.tests.cloud.base import SERVICE, CloudTestCase, overbooked, wait_until
from tools.loopback import mariadb, service

HOUR = dt.timedelta(hours=1)
MINUTE = dt.timedelta(minutes=1)


def now():
    return dt.datetime.now(dt.UTC).replace(second=0, microsecond=0)


def minute_after(seconds):
    """The first whole minute that is at least so many seconds away."""
    return (dt.datetime.now(dt.UTC) + dt.timedelta(seconds=seconds)).replace(
        second=0, microsecond=0
    ) + MINUTE


def when(text):
    return dt.datetime.fromisoformat(text).replace(tzinfo=dt.UTC)


def blazar_date(moment):
    return moment if moment == "now" else f"{moment:%Y-%m-%d %H:%M}"


def flavors(name, amount=1):
    # The affinity is as Azimuth sends it.
    return {
        "resource_type": "flavor:instance",
        "flavor_id": name,
        "amount": amount,
        "affinity": "None",
    }


def virtual(amount, vcpus, affinity=None):
    return {
        "resource_type": "virtual:instance",
        "amount": amount,
        "vcpus": vcpus,
        "memory_mb": 1024,
        "disk_gb": 1,
        "affinity": affinity,
        "resource_properties": "",
    }


def hosts(least, most=None, condition=None):
    return {
        "resource_type": "physical:host",
        "min": least,
        "max": most or least,
        "hypervisor_properties": json.dumps(condition) if condition else "",
        "resource_properties": "",
    }


def at_once(calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


class BookingCase(CloudTestCase):
    """Every test ends with the same checks: no host is over-booked and the ledger is sound."""

    credit = {"cpu-hours": 100_000, "gpu-hours": 10_000}
    expects_overbooking = False

    plugin = False

    def setUp(self):
        super().setUp()
        service.use_plugin(self.plugin)
        self.addCleanup(self.check_promises)
        self.day = now().replace(hour=0, minute=0) + 48 * HOUR
        self.user = self.funded_project(self.credit)

    def check_promises(self):
        if not self.expects_overbooking:
            self.assertEqual([], overbooked())
        self.assertIn("sound", service.manage("ledger", "verify"))

    def funded_project(self, credit):
        user = self.new_project()
        for unit, amount in credit.items():
            grant = {
                "project_id": user.project_id,
                "unit": unit,
                "amount": amount,
                "start": (now() - HOUR).isoformat(),
                "end": (now() + 24 * 365 * HOUR).isoformat(),
            }
            self.admin("POST", SERVICE, "/v1/grants", {"grant": grant})
        return user

    def try_booking(self, *items, start=None, hours=2, user=None, **extra):
        """An item is a flavor and a count, or as the API has it."""
        start = start or self.day
        booking = {
            "items": [i if isinstance(i, dict) else {"flavor": i[0], "count": i[1]} for i in items],
            "duration_minutes": round(hours * 60),
            **({} if start == "now" else {"start": start.isoformat()}),
            **extra,
        }
        return (user or self.user).send("POST", SERVICE, "/v1/bookings", {"booking": booking})

    def book(self, *items, **how):
        status, reply = self.try_booking(*items, **how)
        self.assertEqual(201, status, reply)
        return reply["booking"]

    def try_change(self, booking, **changes):
        body = {k: v.isoformat() if isinstance(v, dt.datetime) else v for k, v in changes.items()}
        return self.user.send("PATCH", SERVICE, f"/v1/bookings/{booking['id']}", {"booking": body})

    def change(self, booking, **changes):
        status, reply = self.try_change(booking, **changes)
        self.assertEqual(200, status, reply)
        return reply["booking"]

    def try_lease(self, *reservations, start=None, hours=2, user=None, **extra):
        start = start or self.day
        body = {
            "name": "direct",
            "start_date": blazar_date(start),
            "end_date": blazar_date(
                (now() if start == "now" else start) + round(hours * 60) * MINUTE
            ),
            "reservations": reservations,
            "events": [],
            "before_end_date": None,
            **extra,
        }
        return (user or self.user).send("POST", "blazar", "/leases", body)

    def lease(self, *reservations, **how):
        status, reply = self.try_lease(*reservations, **how)
        self.assertEqual(201, status, reply)
        return reply["lease"]

    def try_update(self, lease, **changes):
        body = {k: blazar_date(v) if k.endswith("_date") else v for k, v in changes.items()}
        return self.user.send("PUT", "blazar", f"/leases/{lease['id']}", body)

    def leases(self, user=None):
        return (user or self.user)("GET", "blazar", "/leases")["leases"]

    def bookings(self, query="", user=None):
        return (user or self.user)("GET", SERVICE, f"/v1/bookings?{query}")["bookings"]

    def await_booking(self, thing, timeout=60, **expected):
        """Wait for a booking, given as itself or as its lease, to have some values."""
        seen = []

        def matches():
            if "lease_ids" in thing:
                seen[:] = [self.user("GET", SERVICE, f"/v1/bookings/{thing['id']}")["booking"]]
            else:
                seen[:] = self.bookings(f"lease_id={thing['id']}")
            return any(booking | expected == booking for booking in seen)

        try:
            wait_until(matches, f"a booking with {expected}", timeout)
        except Exception as error:
            self.fail(f"{error}; last seen: {seen}")
        return seen[-1]

    def spent(self, unit="cpu-hours", user=None):
        balances = (user or self.user)("GET", SERVICE, "/v1/balances")["balances"]
        return round(sum(b["granted"] - b["available"] for b in balances if b["unit"] == unit), 6)

    def await_spent(self, hours, unit="cpu-hours"):
        wait_until(lambda: self.spent(unit) == hours, f"{hours} {unit} to be spent")

    def problems(self):
        """Those that involve this test's project."""
        mine = {booking["id"] for booking in self.bookings()}
        found = self.admin("GET", SERVICE, "/v1/problems")["problems"]
        return [problem for problem in found if mine & set(problem["booking_ids"])]

    def host_names(self, booking):
        shown = self.admin("GET", SERVICE, f"/v1/bookings/{booking['id']}")["booking"]
        return [sorted(item["host_names"]) for item in shown["items"]]

    def edit_blazar(self, sql):
        """Put Blazar in a state that its API reaches only by a fault or a long wait."""
        return mariadb.execute(sql, "blazar")

    def assertRefused(self, outcome, status, text):
        self.assertEqual(status, outcome[0], outcome[1])
        self.assertIn(text, json.dumps(outcome[1]))
