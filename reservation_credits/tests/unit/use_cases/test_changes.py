"""Moving, extending and resizing bookings."""

import datetime as dt

from reservation_credits.domain.errors import (
    Conflict,
    InsufficientCredits,
    InvalidInput,
    NoCapacity,
)
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.tests.unit.use_cases.case import (
    WorldCase,
    at,
    host_names,
    in_hours,
    offered,
    site,
    whole_hosts,
)
from reservation_credits.tests.world import (
    instances,
)

GPUS = instances("gpu1", 4)


class ChangeTest(WorldCase):
    def setUp(self):
        super().setUp()
        self.grant = self.world.grant(1000)
        self.world.grant(40, "gpu-hours")

    def extension(self, booking):
        told = self.cases.advice.extension(booking.id)
        return told.fits_until, told.latest_end, told.limited_by

    def test_a_cut_refunds_only_the_time_that_is_left(self):
        booking = self.book(instances("core", 10), at(0), at(10))
        self.world.wait(9 * HOUR)
        cut = self.change(booking, needs=(instances("core", 1),))
        self.assertEqual({"cpu-hours": 91}, in_hours(cut.cost))
        self.assertEqual([91], self.spent(self.grant))

    def test_growth_pays_only_for_the_time_that_is_left(self):
        booking = self.book(instances("core", 2), at(0), at(10))
        self.world.wait(5 * HOUR)
        self.change(booking, needs=(instances("core", 3),))
        self.assertEqual([20 + 5], self.spent(self.grant))

    def test_a_move_keeps_the_length_and_may_overlap_its_old_place(self):
        moved = self.change(self.book(GPUS, at(1), at(11)), start=at(2))
        self.assertEqual(Span(at(2), at(12)), moved.span)
        self.assertEqual((40, 0, 40, 0), self.world.balance("gpu-hours"))
        self.assertTrue(self.occupy(GPUS, at(1), at(2)))

    def test_a_move_into_next_quarter_moves_the_charge(self):
        following = self.world.grant(10, start=at(0, 90), end=at(0, 180))
        self.change(self.book(instances("core"), at(1), at(4)), start=at(0, 95))
        self.assertEqual([0, 3], self.spent(self.grant, following))

    def test_a_waiting_booking_changes_host_if_it_must_but_a_running_one_does_not(self):
        booking = self.book(whole_hosts(), at(1), at(2))
        self.occupy(whole_hosts(), at(2), at(3))
        self.assertEqual(["cpu-b"], host_names(self.change(booking, end=at(3))))
        self.occupy(whole_hosts(), at(2.5), at(5))
        self.cases.maintenance.add("home", ["cpu-b"], Span(at(4), at(5)), "")
        self.world.wait(HOUR)
        with self.refused(NoCapacity, "room only until 2027-01-01 04:00 UTC"):
            self.change(booking, end=at(5))

    def test_a_refused_change_leaves_the_booking_as_it_was(self):
        booking = self.book(GPUS, at(1), at(10))
        self.occupy(GPUS, at(20), at(30))
        for refusal, amendment in (
            (NoCapacity, {"start": at(15)}),
            (NoCapacity, {"needs": (instances("gpu1", 5),)}),
            (InsufficientCredits, {"end": at(11) + 1}),
            (InvalidInput, {"needs": (instances("small", 4),)}),
            (InvalidInput, {"end": at(1)}),
        ):
            with self.subTest(amendment), self.refused(refusal):
                self.change(booking, **amendment)

    def test_a_refused_move_is_offered_the_next_slot_with_its_own_credit(self):
        booking = self.book(GPUS, at(1), at(11))
        self.occupy(GPUS, at(20), at(30))
        with self.refused(NoCapacity) as caught:
            self.change(booking, start=at(15))
        later = offered(caught.exception.alternatives, "later")
        self.assertEqual((at(30), at(40), 4, True), later[0])

    def test_a_booking_that_has_started_cannot_move_and_one_that_has_ended_cannot_change(self):
        booking = self.book(GPUS, at(0), at(1))
        with self.refused(InvalidInput, "already started"):
            self.change(booking, start=at(5))
        self.world.wait(HOUR)
        with self.refused(Conflict, "ended"):
            self.change(booking, end=at(5))

    def test_an_extension_is_limited_by_the_next_booking(self):
        booking = self.book(GPUS, at(0), at(2))
        self.occupy(instances("gpu1"), at(5), at(6))
        self.assertEqual((at(5), at(5), "capacity"), self.extension(booking))
        cost = self.cases.advice.extension(booking.id).cost
        self.assertEqual({"gpu-hours": 12, "cpu-hours": 96}, in_hours(cost))

    def test_an_extension_is_limited_by_credit(self):
        booking = self.book(GPUS, at(0), at(2))
        self.occupy(instances("gpu1"), at(50), at(60))
        self.assertEqual((at(50), at(10), "credit"), self.extension(booking))

    def test_an_extension_is_limited_by_the_rules_of_the_site(self):
        self.open(site(rules=SiteRules(max_duration=DAY, end_times=(dt.time(9), dt.time(17)))))
        self.fund()
        booking = self.book(GPUS, at(8), at(9))
        self.assertEqual((at(17), at(17), "site_rule"), self.extension(booking))
