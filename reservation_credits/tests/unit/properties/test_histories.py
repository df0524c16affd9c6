"""What must hold after any sequence of grants, rates, bookings, changes and waits."""

import unittest
from collections import Counter

from reservation_credits.domain.spans import Span
from reservation_credits.services.store import Page
from reservation_credits.tests.unit.properties.history import History
from reservation_credits.tests.unit.properties.plain_cloud import PlainCloud
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.world import T0


class HistoryTest(unittest.TestCase):
    @seeded(25)
    def test_credit_and_capacity_add_up_whatever_happens(self, rng):
        history = History(rng)
        follower = history.another_process()
        for _ in range(6):
            for _ in range(10):
                history.step()
                if rng.random() < 0.3:
                    follower.core.site("home")
            entries = history.world.use_cases.credit.entries(Page(10**6), None, None)
            self.assert_balances_equal_entries(history, entries, history.now + rng.randint(-60, 60))
            self.assert_bookings_paid_their_price(history, entries)
            self.assert_no_host_is_overbooked(history)
            self.assert_processes_agree(history, follower)
            self.assertEqual([], history.world.faults())

    def assert_balances_equal_entries(self, history, entries, at):
        credit = history.world.use_cases.credit
        grants = {each.grant.id: each.grant for each in credit.standings(None)}
        left, expected = Counter(), Counter()
        used_until = at if at < history.now else history.now + 1
        for entry in entries:
            left[entry.grant_id] += entry.amount
            self.assertGreaterEqual(left[entry.grant_id], 0)
            if at not in grants[entry.grant_id].span:
                continue
            key = entry.project_id, entry.unit
            expected[*key, "available"] += entry.amount
            if not entry.span:
                expected[*key, "granted"] += entry.amount
            for minute in range(entry.span.start, entry.span.end) if entry.span else ():
                column = "used" if minute < used_until else "reserved"
                expected[*key, column] -= entry.amount // entry.span.minutes
        shown = {
            (balance.project_id, balance.unit, column): getattr(balance, column)
            for balance in credit.balances(None, at)
            for column in ("granted", "used", "reserved", "available")
        }
        self.assertEqual(expected, Counter(shown))
        self.assertEqual(left, Counter({g.id: g.available for g in grants.values()}))
        self.assertFalse([grant for grant in grants.values() if grant.revoked and grant.available])

    def assert_bookings_paid_their_price(self, history, entries):
        paid = {booking_id: Counter() for booking_id in history.bookings}
        for entry in (entry for entry in entries if entry.booking_id):
            for minute in range(entry.span.start, entry.span.end):
                paid[entry.booking_id][entry.unit, minute] -= entry.amount // entry.span.minutes
        for booking_id, by_minute in paid.items():
            self.assertEqual(history.bill(booking_id), by_minute)

    def assert_no_host_is_overbooked(self, history):
        cloud = PlainCloud(history.hosts, 0, T0)
        for booking in history.bookings.values():
            if (
                booking.claims
                and (start := max(booking.span.start, history.now)) < booking.span.end
            ):
                self.assertTrue(cloud.holds(booking.claims, start, booking.span.end))
                for claim in booking.claims:
                    cloud.add(claim)

    def assert_processes_agree(self, history, follower):
        def free(world):
            timeline, span = world.core.site("home").timeline, Span(T0, history.now + 1000)
            return [
                (timeline.free_on(h, span), timeline.unclaimed(h.id, span)) for h in history.hosts
            ]

        fresh = free(history.another_process())
        self.assertEqual(fresh, free(follower))
        self.assertEqual(fresh, free(history.world))
