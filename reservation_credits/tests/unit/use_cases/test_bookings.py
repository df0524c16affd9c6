"""Making and cancelling bookings."""

from dataclasses import replace

from reservation_credits.domain.bookings import Status
from reservation_credits.domain.errors import (
    Conflict,
    InsufficientCredits,
    InvalidInput,
    NoCapacity,
)
from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.services.cloud import Caller
from reservation_credits.services.requests import Request
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, in_hours, whole_hosts
from reservation_credits.tests.world import ALICE, BOB, T0, instances

CORE = instances("core")
UNTOUCHED = (100, 0, 0, 100)


class BookingTest(WorldCase):
    def setUp(self):
        super().setUp()
        self.world.grant(100)

    def create(self, request, caller=ALICE):
        return self.cases.bookings.create(caller, request, "training", "run-1")

    def test_a_booking_starts_and_ends_with_the_clock(self):
        booking, seen = self.book(CORE, at(1), at(2)), []
        for minutes in (59, 1, 59, 1):
            self.world.wait(minutes)
            seen.append(self.cases.bookings.get(booking.id).status)
        self.assertEqual(["scheduled", "active", "active", "ended"], seen)
        self.assertEqual((100, 1, 0, 99), self.world.balance())

    def test_cancelling_before_the_start_uses_nothing_and_frees_the_room(self):
        booking = self.book(instances("core", 10), at(0, 1), at(10, 1))
        self.world.wait(DAY - 0.5)
        for _ in range(2):
            self.assertEqual(Status.CANCELLED, self.cancel(booking).status)
        self.assertEqual(UNTOUCHED, self.world.balance())
        self.assertTrue(self.occupy(whole_hosts(3), at(0, 1), at(10, 1)))

    def test_ending_early_pays_for_the_minutes_that_have_begun(self):
        booking = self.book(instances("core", 6), at(0), at(10))
        self.world.wait(89.5)
        ended = self.cancel(booking)
        self.assertEqual((Status.ENDED, at(1.5)), (ended.status, ended.span.end))
        self.assertEqual((100, 9, 0, 91), self.world.balance())

    def test_cancelling_after_the_end_refunds_nothing_even_if_the_worker_is_late(self):
        booking = self.book(CORE, at(1), at(3))
        self.world.clock.sleep(13 * 3600)
        self.assertEqual(Status.ENDED, self.cancel(booking).status)
        self.assertEqual((100, 2, 0, 98), self.world.balance())

    def test_several_items_are_booked_together_or_not_at_all(self):
        self.world.grant(100, "gpu-hours")
        with self.refused(NoCapacity, "only 4 x gpu1"):
            self.world.book(CORE, instances("gpu1", 5))
        with self.refused(InsufficientCredits):
            self.world.book(CORE, instances("large"), minutes=6 * HOUR)
        booking = self.world.book(whole_hosts(2), instances("gpu1", 4))
        self.assertEqual({"cpu-hours": 96, "gpu-hours": 4}, in_hours(booking.cost))

    def test_a_repeat_returns_the_booking_and_charges_once(self):
        request = Request((CORE,), duration=120)
        booking, is_new = self.create(request)
        self.world.wait(30)
        self.assertEqual((True, (booking, False)), (is_new, self.create(request)))
        self.assertEqual(98, self.world.balance()[-1])

    def test_a_repeat_does_not_revive_a_cancelled_booking(self):
        request = Request((CORE,), at(1), at(2))
        cancelled = self.cancel(self.create(request)[0])
        self.assertEqual((cancelled, False), self.create(request))

    def test_an_id_that_is_taken_conflicts_for_other_content_or_another_project(self):
        request = Request((CORE,), duration=120)
        self.create(request)
        for other in ((replace(request, duration=60),), (request, BOB)):
            with self.refused(Conflict, "other content"):
                self.create(*other)

    def test_impossible_times_name_their_field_and_change_nothing(self):
        for field, times in (
            ("end", {"start": at(2), "end": at(1)}),
            ("end", {"start": at(2), "end": at(2)}),
            ("end", {"duration": -5}),
            ("end", {"duration": 6 * 365 * DAY}),
            ("end", {}),
            ("start", {"start": T0 - 6, "duration": 60}),
            ("deadline", {"duration": 60, "deadline": at(1) - 1}),
        ):
            with self.subTest(times), self.refused(InvalidInput, f"Invalid {field}"):
                self.create(Request((CORE,), **times))

    def test_a_start_that_has_just_passed_means_now(self):
        self.assertEqual(Span(T0, at(1)), self.book(CORE, T0 - 5, at(1) - 5).span)

    def test_a_user_id_of_64_characters_is_kept_whole(self):
        user_id = "0123456789abcdef" * 4
        booking = self.world.book(CORE, caller=Caller(user_id, "astro"))
        self.assertEqual(user_id, self.cases.bookings.get(booking.id).user_id)
        self.assertEqual(user_id, self.entries()[-1].actor)

    def test_a_deadline_takes_the_earliest_slot_that_ends_by_then(self):
        self.occupy(whole_hosts(3), at(0), at(5))
        with self.refused(NoCapacity, "before 2027-01-01 05:59 UTC; the next slot .* 05:00"):
            self.world.book(CORE, deadline=at(6) - 1)
        self.assertEqual(Span(at(5), at(6)), self.world.book(CORE, deadline=at(6)).span)

    def test_a_deadline_waits_for_a_grant_or_a_lower_rate(self):
        self.world.grant(1, "gpu-hours", start=at(7))
        self.assertEqual(at(7), self.world.book(instances("gpu1"), deadline=at(24)).span.start)
        self.set_rate(0.5, at(10))
        # 92 hours are left: enough for 20 cores for 2.2 hours at 1, and then 4.8 at a half.
        booking = self.world.book(instances("core", 20), minutes=7 * HOUR, deadline=at(24))
        self.assertEqual(at(7.8), booking.span.start)

    def test_a_deadline_waits_for_a_whole_host_that_the_project_can_pay_for(self):
        self.occupy(whole_hosts(2), at(0), at(5))
        self.assertEqual(at(5), self.world.book(whole_hosts(), deadline=at(24)).span.start)
