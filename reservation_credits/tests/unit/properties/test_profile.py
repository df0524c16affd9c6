"""The arrays behind the search, against a list with one entry a minute."""

import unittest

import numpy as np

from reservation_credits.domain.capacity.profile import Profile, Use
from reservation_credits.domain.spans import Span
from reservation_credits.tests.unit.properties.seeded import seeded

CAPACITY, MINUTES = 9, 120


def random_use(rng, hosts):
    start = rng.randint(1, MINUTES - 40)
    return Use(
        rng.randrange(hosts), start, start + rng.randint(1, 20), np.array([[rng.randint(1, 3)]])
    )


def given_back(use):
    return use._replace(amounts=-use.amounts)


class ProfileTest(unittest.TestCase):
    @seeded(60)
    def test_what_is_free_follows_batches_of_any_size(self, rng):
        hosts, live = rng.randint(1, 6), []
        profile = Profile.empty(np.full((1, hosts), CAPACITY))
        for _ in range(5):
            rng.shuffle(live)
            gone = [live.pop() for _ in range(rng.randint(0, len(live)))]
            new = [random_use(rng, hosts) for _ in range(rng.choice((1, 3, 70)))]
            profile, live = profile.less([*new, *map(given_back, gone)]), live + new
            free = [[CAPACITY] * MINUTES for _ in range(hosts)]
            for use in live:
                for minute in range(use.start, use.end):
                    free[use.host][minute] -= use.amounts.item()
            length = rng.randint(1, 19)
            starts = range(1, MINUTES - length)
            lowest = {t: [min(host[t : t + length]) for host in free] for t in starts}
            start = rng.choice(starts)
            self.assertEqual(lowest[start], profile.lowest(Span(start, start + length))[0].tolist())
            totals = profile.sliding_total(profile.free[0].clip(0), length).at(np.array(starts))
            self.assertEqual([sum(max(n, 0) for n in lowest[t]) for t in starts], totals.tolist())

    @seeded(5)
    def test_claims_that_came_and_went_take_no_memory(self, rng):
        profile = Profile.empty(np.full((1, 3), CAPACITY))
        for _ in range(200):
            use = random_use(rng, 3)
            profile = profile.less([use]).less([given_back(use)])
        self.assertLess(profile.free.size, 20)
