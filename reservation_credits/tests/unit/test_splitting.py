"""Dividing an award."""

import random
import unittest

from reservation_credits.domain import splitting
from reservation_credits.domain.amounts import hours, ticks
from reservation_credits.domain.spans import DAY, Span
from reservation_credits.tests.world import T0


class SplittingTest(unittest.TestCase):
    def test_shares_add_up_exactly_and_keep_their_floors(self):
        rng = random.Random(1)
        for _ in range(2000):
            count, scale = rng.randint(1, 12), 10 ** rng.randint(0, 16)
            weights = [rng.choice([1, 1000, 10**6]) for _ in range(count)]
            floors = [rng.choice([0, rng.randrange(scale)]) for _ in range(count)]
            amount = sum(floors) + rng.choice([0, rng.randrange(scale)])
            shares = splitting.divide(amount, weights, floors)
            self.assertEqual(amount, sum(shares))
            self.assertEqual(shares, [*map(max, shares, floors)])

    def test_a_last_short_part_gets_less(self):
        parts = splitting.parts_of(Span(T0, T0 + 45 * DAY), 1)
        shares = splitting.divide(ticks(300), [part.weight for part in parts], [0, 0])
        self.assertEqual([200, 100], [*map(hours, shares)])

    def test_months_from_the_31st_return_to_it(self):
        parts = splitting.parts_of(Span(T0 + 30 * DAY, T0 + 89 * DAY), 1)
        self.assertEqual([28, 31], [part.span.minutes // DAY for part in parts])
