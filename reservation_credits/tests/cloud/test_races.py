"""Many requests at once, half through each door. Blazar's own allocations are the judge."""

from collections import Counter
from functools import partial

from reservation_credits.tests.cloud.base import SERVICE, overbooked, wait_until
from reservation_credits.tests.cloud.booking_case import HOUR, BookingCase, at_once, flavors, hosts

ROUNDS = 10


class RaceTest(BookingCase):
    def race(self, size, item, reservation, **how):
        ours = partial(self.try_booking, item, **how)
        direct = partial(self.try_lease, reservation, **how)
        outcomes = at_once([ours, direct] * (size // 2))
        wait_until(lambda: not self.bookings("status=creating", how.get("user")), "every answer")
        self.assertEqual([], overbooked())
        return outcomes

    def assertGranted(self, expected, outcomes):
        self.assertEqual(expected, Counter(status for status, _ in outcomes)[201], outcomes)
        # Blazar's own way of saying "full" is a 500.
        faults = [o for o in outcomes if o[0] >= 500 and "Not enough hosts" not in str(o[1])]
        self.assertEqual([], faults)

    def test_one_is_granted_where_one_fits(self):
        for n in range(ROUNDS):
            outcomes = self.race(16, ("gpu1", 4), flavors("gpu1", 4), start=self.day + 5 * n * HOUR)
            self.assertGranted(1, outcomes)
        self.assertEqual((ROUNDS, ROUNDS * 8), (len(self.leases()), self.spent("gpu-hours")))

    def test_six_are_granted_where_six_fit(self):
        for n in range(ROUNDS):
            outcomes = self.race(16, ("large", 1), flavors("large"), start=self.day + 5 * n * HOUR)
            self.assertGranted(6, outcomes)
        self.assertEqual((ROUNDS * 6, ROUNDS * 6 * 32), (len(self.leases()), self.spent()))

    def test_one_gets_all_the_hosts(self):
        self.assertGranted(1, self.race(16, {"hosts": 3}, hosts(3)))

    def test_four_are_granted_with_credit_for_four(self):
        user = self.funded_project({"cpu-hours": 16})
        outcomes = self.race(16, ("small", 1), flavors("small"), user=user)
        self.assertGranted(4, outcomes)
        self.assertEqual(12, sum("short of 4 cpu-hours" in str(reply) for _, reply in outcomes))
        self.assertEqual((4, 16), (len(self.leases(user)), self.spent(user=user)))

    def test_a_crowd_is_served_or_told_to_retry(self):
        outcomes = self.race(64, ("small", 1), flavors("small"))
        granted = sum(status == 201 for status, _ in outcomes)
        others = [str(reply) for status, reply in outcomes if status != 201]
        self.assertEqual(
            [], [o for o in others if "try again in a minute" not in o and "next slot" not in o]
        )
        self.assertGreaterEqual(granted, 8)
        self.assertEqual((granted, granted * 4), (len(self.leases()), self.spent()))
        self.assertEqual(200, self.user.send("GET", SERVICE, "/healthcheck")[0])
        self.book(("small", 1), start=self.day + 5 * HOUR)
