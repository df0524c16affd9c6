"""Holds and debts, which only leases in Blazar bring about."""

import unittest
from dataclasses import replace

from reservation_credits.domain.account import Account
from reservation_credits.domain.amounts import TICKS_PER_MINUTE, hours, ticks
from reservation_credits.domain.errors import Busy, Conflict, InsufficientCredits
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.tests.world import T0


class AccountTest(unittest.TestCase):
    def setUp(self):
        self.account = Account("astro", [], "alice", T0 * 60)
        self.grant("first", 4)

    def grant(self, name, amount, start=T0, end=T0 + DAY, unit="cpu-hours"):
        self.account.add_grant(Grant(name, "astro", unit, Span(start, end), ticks(amount)), "")

    def terms(self, length, booking):
        price = [Tranche("core", 1, Span(T0, T0 + length * HOUR), {"cpu-hours": TICKS_PER_MINUTE})]
        return booking, price, [e for e in self.account.entries if e.booking_id == booking], ""

    def hold(self, length, booking="b"):
        self.account.hold(*self.terms(length, booking))

    def pay(self, length, booking="b", may_owe=False):
        self.account.pay(*self.terms(length, booking), may_owe=may_owe)

    def assert_available(self, **expected):
        grants = self.account.grants.values()
        self.assertEqual(
            expected, {"debt" if g.is_debt else g.id: hours(g.available) for g in grants}
        )
        for grant in grants:
            amounts = (entry.amount for entry in self.account.entries if entry.grant_id == grant.id)
            self.assertEqual(grant.available, sum(amounts))

    def test_held_credit_is_kept_from_other_bookings_and_then_charged_once(self):
        self.hold(3)
        self.assertRaises(InsufficientCredits, self.pay, 2, "other")
        self.pay(3)
        self.pay(3)
        self.assert_available(first=1)
        self.assertEqual(
            ["grant", "hold", "release", "charge"], [e.kind for e in self.account.entries]
        )

    def test_an_extension_that_comes_to_nothing_costs_nothing(self):
        self.pay(1)
        self.hold(3)
        self.assert_available(first=1)
        self.pay(1)
        self.assert_available(first=3)

    def test_a_grant_cannot_shrink_under_a_hold(self):
        self.hold(3)
        grant = self.account.grants["first"]
        with self.assertRaisesRegex(Conflict, "already spent 3"):
            self.account.change_grant(replace(grant, amount=ticks(2)), [], "")
        with self.assertRaises(Busy):
            self.account.change_grant(replace(grant, span=Span(T0, T0 + 1)), [], "")

    def test_a_hold_outlives_the_revocation_of_its_grant_but_its_rest_does_not(self):
        self.hold(3)
        self.account.revoke_grant("first", "")
        self.pay(2)
        self.assert_available(first=0)
        self.assertEqual(ticks(2), self.account.grants["first"].amount)

    def test_what_cannot_be_refused_becomes_a_debt_and_never_overdraws_a_grant(self):
        self.pay(10, may_owe=True)
        self.assert_available(first=0, debt=-6)
        self.assertRaises(InsufficientCredits, self.pay, 1, "other")

    def test_new_credit_repays_a_debt_first(self):
        self.pay(10, may_owe=True)
        self.grant("second", 2)
        self.assert_available(first=0, second=0, debt=-4)
        self.account.change_grant(replace(self.account.grants["second"], amount=ticks(3)), [], "")
        self.grant("future", 10, T0 + DAY, T0 + 2 * DAY)
        self.assert_available(first=0, second=0, future=7, debt=0)

    def test_expired_credit_and_other_units_repay_nothing(self):
        self.pay(10, may_owe=True)
        self.grant("expired", 9, T0 - DAY, T0)
        self.grant("gpus", 9, unit="gpu-hours")
        self.assert_available(first=0, expired=9, gpus=9, debt=-6)

    def test_a_refund_from_another_booking_repays_a_debt(self):
        self.pay(4, "other")
        self.pay(3, may_owe=True)
        self.pay(0, "other")
        self.assert_available(first=1, debt=0)

    def test_ending_early_cancels_the_debt(self):
        self.pay(10, may_owe=True)
        self.pay(3, may_owe=True)
        self.assert_available(first=1, debt=0)

    def test_a_refund_after_the_debt_was_repaid_can_be_spent(self):
        self.pay(10, may_owe=True)
        self.grant("second", 6)
        self.pay(0)
        self.pay(10, "other")
        self.assert_available(first=0, second=0, debt=0)
