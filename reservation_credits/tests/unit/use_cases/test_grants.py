"""Granting credit, changing and revoking it, and reading balances."""

from reservation_credits.domain.amounts import hours, ticks
from reservation_credits.domain.errors import Conflict, InsufficientCredits, InvalidInput
from reservation_credits.domain.spans import DAY, HOUR
from reservation_credits.services.credit import GrantTerms
from reservation_credits.tests.unit.use_cases.case import WorldCase, at
from reservation_credits.tests.world import T0, instances


class GrantTest(WorldCase):
    def setUp(self):
        super().setUp()
        self.grant = self.world.grant(100)
        self.booking = self.book(instances("core", 3), at(10), at(20))

    def set_terms(self, **terms):
        return self.cases.credit.set_terms("carol", self.grant, GrantTerms(**terms)).grant

    def test_setting_an_amount_twice_does_not_add_it_twice(self):
        for _ in range(2):
            self.set_terms(amount=ticks(150))
        self.assertEqual((150, 0, 30, 120), self.world.balance())
        self.assertEqual(["grant", "charge", "adjustment"], [e.kind for e in self.entries()])

    def test_an_amount_goes_down_to_what_is_spent_and_no_lower(self):
        for amount in (20, 0, 29.99, -1):
            with self.subTest(amount), self.refused(Conflict, "already spent 30 cpu-hours"):
                self.set_terms(amount=ticks(amount))
        self.assertEqual(0, self.set_terms(amount=ticks(30)).available)

    def test_an_end_that_is_not_after_the_start_changes_nothing(self):
        for end in (at(5), at(4)):
            with self.refused(InvalidInput, "Invalid end"):
                self.world.grant(1, start=at(5), end=end)
            with self.refused(InvalidInput, "Invalid end"):
                self.set_terms(start=at(5), end=end)

    def test_an_unknown_unit_is_answered_with_the_known_ones(self):
        with self.refused(InvalidInput, "Invalid unit: .*cpu-hours, gpu-hours"):
            self.world.grant(1, "cpu-days")

    def test_dates_shrink_to_what_the_grant_has_paid_for_and_no_further(self):
        for terms in ({"start": at(10) + 1}, {"end": at(20) - 1}, {"start": at(21)}):
            with self.subTest(terms), self.refused(Conflict, "has paid for time from"):
                self.set_terms(**terms)
        self.assertEqual(self.booking.span, self.set_terms(start=at(10), end=at(20)).span)

    def test_refunded_time_does_not_tie_a_grant_to_its_dates(self):
        self.cancel(self.booking)
        self.assertEqual(at(5), self.set_terms(end=at(5)).span.end)

    def test_an_expired_grant_that_is_prolonged_can_be_spent_again(self):
        self.world.wait(100 * DAY)
        self.set_terms(end=at(0, 120))
        self.book(instances("core"), at(1, 100), at(2, 100))
        self.assertEqual((100, 30, 1, 69), self.world.balance())

    def test_revoking_takes_what_is_left_and_leaves_bookings(self):
        for _ in range(2):
            self.cases.credit.revoke("carol", self.grant)
        self.assertEqual((30, 0, 30, 0), self.world.balance())
        self.assertEqual(self.booking, self.cases.bookings.get(self.booking.id))
        self.assertEqual(["grant", "charge", "revocation"], [e.kind for e in self.entries()])
        with self.refused(InsufficientCredits):
            self.book(instances("core"), at(1), at(2))
        with self.refused(Conflict, "revoked"):
            self.set_terms(amount=ticks(200))

    def test_a_refund_to_a_revoked_grant_cannot_be_spent(self):
        self.cases.credit.revoke("carol", self.grant)
        self.cancel(self.booking)
        self.assertEqual((0, 0, 0, 0), self.world.balance())

    def test_a_repeat_returns_the_grant_and_other_content_conflicts(self):
        def grant(amount):
            terms = GrantTerms(ticks(amount), end=at(0, 9))
            return self.cases.credit.grant("carol", "astro", "gpu-hours", terms, grant_id="rac-17")

        first, is_new = grant(5)
        self.world.wait(1)
        self.assertEqual((True, (first, False)), (is_new, grant(5)))
        with self.refused(Conflict, "other content"):
            grant(6)

    def test_entries_say_who_acted_and_why(self):
        self.cases.credit.set_terms("dave", self.grant, GrantTerms(ticks(90)), "Review")
        self.cancel(self.booking)
        self.assertEqual(
            [
                ("carol", "Granted", 100),
                ("alice", "Booked", -30),
                ("dave", "Review", -10),
                ("alice", "Cancelled", 30),
            ],
            [(entry.actor, entry.reason, hours(entry.amount)) for entry in self.entries()],
        )

    def test_reserved_hours_become_used_as_they_pass(self):
        self.world.wait(14 * HOUR - 1)
        self.assertEqual((100, 12, 18, 70), self.world.balance())
        self.world.wait(DAY)
        self.assertEqual((100, 30, 0, 70), self.world.balance())

    def test_a_balance_at_another_date_is_over_the_grants_valid_then(self):
        self.world.grant(40, start=at(0, 80), end=at(0, 180))
        self.world.wait(DAY)
        for when, balance in {
            T0 - 1: (0, 0, 0, 0),
            at(12): (100, 6, 24, 70),
            at(0, 85): (140, 30, 0, 110),
            at(0, 90): (40, 0, 0, 40),
            at(0, 180): (0, 0, 0, 0),
        }.items():
            self.assertEqual(balance, self.world.balance(at=when))
