"""Which grant pays for a booking, and which gets the refund."""

from reservation_credits.domain.amounts import hours
from reservation_credits.domain.bookings import Status
from reservation_credits.domain.errors import InsufficientCredits
from reservation_credits.domain.spans import HOUR
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, in_hours
from reservation_credits.tests.world import instances

CORE = instances("core")


class DrawingTest(WorldCase):
    def test_the_grant_that_expires_first_is_drawn_first_whatever_its_size_or_age(self):
        for amounts, days, spent in (
            ((1000, 50), (90, 30), [50, 50]),
            ((50, 1000), (30, 90), [50, 50]),
            ((1000, 50), (30, 90), [100, 0]),
            ((50, 1000), (90, 30), [0, 100]),
        ):
            with self.subTest(amounts=amounts, days=days):
                self.open()
                terms = zip(amounts, days, strict=True)
                grants = [self.world.grant(amount, end=at(0, day)) for amount, day in terms]
                self.book(instances("core", 10), at(1), at(11))
                self.assertEqual(spent, self.spent(*grants))

    def test_a_booking_next_quarter_draws_only_on_that_quarter(self):
        this, following = (
            self.world.grant(100),
            self.world.grant(10, start=at(0, 90), end=at(0, 180)),
        )
        self.book(CORE, at(0, 100), at(8, 100))
        self.assertEqual([0, 8], self.spent(this, following))
        with self.refused(InsufficientCredits, "short of 6 cpu-hours"):
            self.book(CORE, at(0, 101), at(8, 101))

    def test_a_future_grant_pays_for_time_inside_it_and_none_before(self):
        self.world.grant(100, start=at(0, 90), end=at(0, 180))
        self.assertEqual(Status.SCHEDULED, self.book(CORE, at(0, 90), at(1, 90)).status)
        with self.refused(InsufficientCredits, "credit begins on 2027-04-01 00:00 UTC"):
            self.book(CORE, at(0, 90) - 1, at(1, 90))

    def test_a_booking_across_adjoining_grants_pays_each_for_its_own_hours(self):
        grants = self.world.grant(100), self.world.grant(100, start=at(0, 90), end=at(0, 180))
        self.book(CORE, at(-2, 90), at(2, 90))
        self.assertEqual([2, 2], self.spent(*grants))

    def test_a_booking_past_the_last_grant_is_told_when_credit_ends(self):
        self.world.grant(100)
        with self.refused(InsufficientCredits, "credit ends on 2027-04-01 00:00 UTC") as caught:
            self.book(CORE, at(-1, 90), at(3, 90))
        self.assertEqual({"cpu-hours": 3}, in_hours(caught.exception.shortfall))

    def test_a_booking_across_a_gap_between_grants_is_short_by_the_gap(self):
        self.world.grant(100, end=at(2))
        self.world.grant(100, start=at(3))
        with self.refused(InsufficientCredits, "short of 1 cpu-hours, as .* ends on 2027-01-01 02"):
            self.book(CORE, at(1), at(4))

    def test_a_project_with_no_grant_is_refused(self):
        with self.refused(InsufficientCredits, "no grant of cpu-hours"):
            self.book(CORE, at(1), at(2))

    def test_credit_can_be_spent_to_the_last_minute(self):
        self.world.grant(4)
        for _ in range(4):
            self.book(CORE, at(1), at(2))
        self.assertEqual((4, 0, 4, 0), self.world.balance())
        with self.refused(InsufficientCredits, "short of 0.02 cpu-hours"):
            self.book(CORE, at(1), at(1) + 1)

    def test_only_the_units_that_a_booking_uses_are_drawn(self):
        grants = self.world.grant(100), self.world.grant(10, "gpu-hours")
        self.book(instances("small"), at(1), at(2))
        self.assertEqual([2, 0], self.spent(*grants))

    def test_lacking_one_unit_spends_none_of_the_other(self):
        self.world.grant(100)
        with self.refused(InsufficientCredits) as caught:
            self.book(instances("gpu1"), at(1), at(2))
        self.assertEqual({"gpu-hours": 1}, in_hours(caught.exception.shortfall))

    def test_a_refund_goes_to_the_grant_that_paid(self):
        payer = self.world.grant(100)
        booking = self.book(CORE, at(1), at(11))
        newer = self.world.grant(100, end=at(0, 2))
        self.cancel(booking)
        refunds = [(e.grant_id, hours(e.amount)) for e in self.entries() if e.kind == "refund"]
        self.assertEqual([(payer.id, 10)], refunds)
        self.assertEqual([0, 0], self.spent(payer, newer))

    def test_a_newer_grant_takes_over_hours_if_that_lets_an_older_one_pay_for_more(self):
        long = self.world.grant(10)
        booking = self.book(CORE, at(0), at(10))
        short = self.world.grant(4, end=at(10))
        self.change(booking, end=at(14))
        self.assertEqual([10, 4], self.spent(long, short))

    def test_a_booking_settles_normally_after_its_grant_has_expired(self):
        grant = self.world.grant(100, end=at(10))
        self.world.grant(100, start=at(10))
        booking = self.book(CORE, at(5), at(20))
        self.world.wait(12 * HOUR)
        self.assertEqual({"cpu-hours": 7}, in_hours(self.cancel(booking).cost))
        self.assertEqual([5], self.spent(grant))
        self.assertEqual((100, 2, 0, 98), self.world.balance())
