"""A cloud that changes between one look at it and the next, with the simulation's Blazar."""

from dataclasses import replace
from unittest import mock

import fixtures
import testtools

from reservation_credits.domain.amounts import TICKS_PER_HOUR, ticks
from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.errors import Conflict, NoCapacity
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.services import oversight
from reservation_credits.services.credit import GrantTerms
from reservation_credits.services.direct import NewLease
from reservation_credits.services.requests import Amendment, Request
from reservation_credits.services.store import Page
from reservation_credits.tests.simulation.episode import SITE, Episode
from reservation_credits.tests.world import ALICE, INVENTORY, T0, host, instances

TOMORROW = Span(T0 + DAY, T0 + DAY + 2 * HOUR)


def whole(count):
    return Need(Kind.HOST, count)


class ChangingCloudTest(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.useFixture(fixtures.FakeLogger())
        self.episode = Episode(seed=0, cleaning=0)
        self.blazar, self.service = self.episode.blazar, self.episode.processes[0]
        self.episode.check_promises = lambda: None  # they take the hosts as fixed
        self.service.sync(SITE)
        for unit in ("cpu-hours", "gpu-hours"):
            self.service.credit.grant(
                "carol", "astro", unit, GrantTerms(ticks(9000), T0, T0 + 9 * DAY)
            )

    def do(self, work, *arguments):
        task = self.episode.scheduler.spawn(lambda: work(*arguments))
        self.episode.pass_time(10)
        result, error = task.outcome
        if error:
            raise error
        return result

    def book(self, need):
        request = Request((need,), TOMORROW.start, TOMORROW.end)
        return self.do(self.service.bookings.create, ALICE, request)[0]

    def change(self, booking, **changes):
        return self.do(self.service.bookings.change, ALICE, booking, Amendment(**changes))

    def set_hosts(self, *hosts):
        self.blazar.set_inventory(replace(INVENTORY, hosts=hosts))

    def problems(self):
        return [(each.kind, each.host) for each in oversight.problems(self.service.core, SITE)]

    def test_a_booking_does_not_land_on_a_dearer_host_that_was_just_enrolled(self):
        self.set_hosts(host("new", VCPU=64, CUSTOM_GPU=8), *INVENTORY.hosts)
        self.assertEqual({"cpu-hours": 64 * TICKS_PER_HOUR}, self.book(whole(1)).cost)
        self.assertEqual(1, len(self.blazar.stored))

    def test_a_direct_lease_pays_for_a_host_that_was_just_enrolled(self):
        self.set_hosts(host("new", VCPU=64, CUSTOM_GPU=8), *INVENTORY.hosts)
        self.do(self.blazar.create, NewLease("astro", "alice", "direct", TOMORROW, (whole(1),)))
        [booking] = self.service.bookings.find(Page(9))
        self.assertEqual(16 * TICKS_PER_HOUR, booking.cost["gpu-hours"])

    def test_a_steered_booking_can_grow_onto_the_hosts_that_it_was_kept_off(self):
        grown = self.change(self.book(whole(2)), needs=(whole(3),))
        self.assertEqual(3, grown.items[0].claim.count)

    def test_a_host_keeps_its_price_when_its_inventory_changes(self):
        booking = self.book(whole(1))
        self.set_hosts(host("cpu-a", VCPU=64, MEMORY_MB=131071), *INVENTORY.hosts[1:])
        self.do(self.service.sync, SITE)
        self.assertEqual(
            {"cpu-hours": 32 * TICKS_PER_HOUR}, self.change(booking, duration=HOUR).cost
        )

    def test_room_that_blazar_has_not_heard_of_is_reported_and_not_offered(self):
        self.set_hosts(host("cpu-a", VCPU=64, MEMORY_MB=262144), *INVENTORY.hosts[1:])
        self.do(self.service.sync, SITE)
        self.assertEqual([("drifted", "cpu-a")], self.problems())
        self.assertRaises(NoCapacity, self.book, instances("large", 7))

    def test_room_that_blazar_wrongly_thinks_is_there_is_not_offered(self):
        self.set_hosts(host("cpu-a", VCPU=16, MEMORY_MB=131072), *INVENTORY.hosts[1:])
        self.do(self.service.sync, SITE)
        self.assertRaises(NoCapacity, self.book, instances("large", 2))
        self.assertEqual([], self.service.bookings.find(Page(9)))

    def test_a_finished_host_lease_that_missed_the_hook_is_charged_and_reported(self):
        with mock.patch.object(self.episode, "hook"), mock.patch.object(self.episode, "notify"):
            self.do(self.blazar.create, NewLease("astro", "alice", "", TOMORROW, (whole(1),)))
            for minute in (TOMORROW.start, TOMORROW.end):
                self.episode.scheduler.now = minute * 60
                self.do(self.blazar.tick)
        self.do(self.service.sync, SITE)
        [booking] = self.service.bookings.find(Page(9))
        self.assertEqual({"cpu-hours": 64 * TICKS_PER_HOUR}, booking.cost)
        self.assertEqual([("unchecked", None)], self.problems())

    def test_a_virtual_lease_that_shrinks_must_fit_on_whichever_host_it_keeps(self):
        def lease(span, count, hosts, affinity):
            need = Need(Kind.VIRTUAL, count, {"VCPU": 8}, conditions=(hosts,), affinity=affinity)
            new = NewLease("astro", "alice", "", span, (need,))
            return self.blazar.stored[self.do(self.blazar.create, new)]

        spread = lease(TOMORROW, 2, Condition("id", "!=", "gpu-a"), affinity=False)
        afterwards = Span(TOMORROW.end + HOUR, TOMORROW.end + 2 * HOUR)
        lease(afterwards, 4, Condition("id", "==", "cpu-b"), affinity=True)
        [reservation] = spread.reservations
        smaller = {reservation.id: replace(reservation.need, count=1)}
        longer = Span(TOMORROW.start, TOMORROW.end + 3 * HOUR)
        refusal = self.assertRaises(
            Conflict, self.do, self.blazar.update, spread.id, longer, smaller
        )
        self.assertIn("no room", str(refusal))

    def test_a_lease_may_not_move_if_blazar_would_place_its_reservations_blindly(self):
        both = whole(1), Need(Kind.VIRTUAL, 1, {"VCPU": 4})
        lease_id = self.do(self.blazar.create, NewLease("astro", "alice", "", TOMORROW, both))
        later = Span(TOMORROW.start + DAY, TOMORROW.end + DAY)
        first = Need(Kind.HOST, 1, conditions=(Condition("id", "==", "cpu-a"),))
        self.do(self.blazar.create, NewLease("astro", "alice", "", later, (first,)))
        refusal = self.assertRaises(Conflict, self.do, self.blazar.update, lease_id, later, {})
        self.assertIn("without regard to the others", str(refusal))

    def test_a_fence_that_blazar_refuses_is_not_tried_at_every_turn(self):
        self.service.maintenance.add(SITE, ["cpu-a"], TOMORROW, "")
        with mock.patch.object(self.blazar, "create", side_effect=Conflict("Too long.")) as create:
            for _ in range(12):
                self.do(self.service.maintenance.fence, SITE)
        self.assertEqual(3, create.call_count)
