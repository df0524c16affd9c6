"""Payments against trying every way of giving each tick to a grant."""

import unittest
from collections import Counter

from reservation_credits.domain.account import Account
from reservation_credits.domain.errors import InsufficientCredits
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import Span
from reservation_credits.tests.unit.properties.seeded import seeded


def random_span(rng):
    return Span(*sorted(rng.sample(range(9), 2)))


def fewest_unpaid(ticks, grants):
    """`ticks` has a minute for each tick that is owed. Any tick may also go unpaid."""
    reachable = {tuple(grant.amount for grant in grants)}
    for minute in ticks:
        reachable |= {
            (*funds[:n], funds[n] - 1, *funds[n + 1 :])
            for funds in reachable
            for n, grant in enumerate(grants)
            if funds[n] and grant.span.start <= minute < grant.span.end
        }
    return len(ticks) - sum(grant.amount for grant in grants) + min(map(sum, reachable))


class PaymentTest(unittest.TestCase):
    @seeded(1000)
    def test_a_booking_or_a_change_is_refused_only_if_no_choice_of_grants_could_pay(self, rng):
        account, grants = Account("astro", [], "alice", 0), []
        for _ in range(4):
            for _ in range(rng.randint(0, 2) if len(grants) < 3 else 0):
                valid = rng.choice((random_span(rng), random_span(rng), Span(0, 8)))
                grants.append(Grant(str(len(grants)), "astro", "u", valid, rng.randint(1, 7)))
                account.add_grant(grants[-1], "")
            price = [
                Tranche("", 1, random_span(rng), {"u": rng.randint(1, 2)})
                for _ in range(rng.randint(1, 2))
            ]
            ticks = [
                minute
                for tranche in price
                for minute in range(tranche.span.start, tranche.span.end)
                for _ in range(tranche.each_per_minute["u"])
            ]
            try:
                if rng.random() < 0.5:
                    account.hold("b", price, list(account.entries), "")
                account.pay("b", price, list(account.entries), "")
            except InsufficientCredits as refusal:
                self.assertEqual({"u": fewest_unpaid(ticks, grants)}, refusal.shortfall)
            else:
                self.assert_paid(ticks, account)

    def assert_paid(self, ticks, account):
        paid = Counter()
        for entry in (entry for entry in account.entries if entry.span):
            for minute in range(entry.span.start, entry.span.end):
                paid[entry.grant_id, minute] -= entry.amount / entry.span.minutes
        by_minute = Counter()
        for (grant_id, minute), amount in paid.items():
            self.assertTrue(amount == 0 or (amount > 0 and minute in account.grants[grant_id].span))
            by_minute[minute] += amount
        self.assertEqual(Counter(ticks), by_minute)
        for grant in account.grants.values():
            self.assertEqual(0, grant.held)
            self.assertGreaterEqual(grant.available, 0)
