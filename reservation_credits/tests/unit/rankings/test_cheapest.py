"""The cheapest offer first."""

from reservation_credits.domain.offers import OfferKind
from reservation_credits.rankings.cheapest import Cheapest
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, in_hours, whole_hosts
from reservation_credits.tests.world import instances

CORES = instances("core", 2)


class CheapestTest(WorldCase):
    def setUp(self):
        self.open(rankings={"cheapest": Cheapest({})})
        self.fund()

    def ranked(self, need=CORES, kinds=(OfferKind.LATER,), **request):
        offers = self.quote(need, at(0), at(4), kinds, "cheapest", **request).offers
        return [(offer.span.start, in_hours(offer.cost)["cpu-hours"]) for offer in offers]

    def test_at_one_rate_it_is_the_earliest(self):
        self.assertEqual([(at(4), 8), (at(8), 8), (at(12), 8)], self.ranked())

    def test_off_peak_slots_are_found_and_come_first(self):
        self.set_rate(0.5, at(0, 2), at(6, 2))
        self.set_rate(0.25, at(0, 5), at(6, 5))
        self.assertEqual([(at(0, 5), 2), (at(0, 2), 4), (at(4), 8)], self.ranked()[:3])
        self.assertEqual((at(0, 5), 32), self.ranked(whole_hosts())[0])

    def test_a_discount_shorter_than_the_booking_is_used_in_full(self):
        self.set_rate(0, at(0, 2), at(1, 2))
        self.assertEqual(6, self.ranked()[0][1])

    def test_a_cheap_slot_is_proposed_within_the_deadline(self):
        self.set_rate(0.5, at(0, 2))
        self.set_rate(0, at(0, 5))
        self.assertEqual((at(-1, 2), 5), self.ranked(deadline=at(3, 2))[0])

    def test_less_of_the_request_comes_last_although_it_costs_less(self):
        self.occupy(instances("gpu1", 3), at(1), at(9))
        offers = self.quote(instances("gpu1", 2), at(0), at(4), None, "cheapest").offers
        self.assertEqual(["later"] * 3 + ["shorter", "fewer"], [offer.kind for offer in offers])
