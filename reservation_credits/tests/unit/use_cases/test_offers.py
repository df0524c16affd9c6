"""What is offered instead of a request."""

from reservation_credits.domain.errors import NoCapacity
from reservation_credits.domain.offers import OfferKind
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, offered, site, whole_hosts
from reservation_credits.tests.world import flavor, instances

CORE, GPUS = instances("core"), instances("gpu1", 2)


class FullCloudTest(WorldCase):
    def setUp(self):
        super().setUp()
        self.occupy(instances("gpu1", 3), at(4), at(10))

    def test_with_one_free_a_request_for_two_is_offered_one_now_or_two_later(self):
        self.fund()
        with self.refused(NoCapacity, "next slot starts on 2027-01-01 10:00 UTC") as caught:
            self.book(GPUS, at(4), at(6))
        refusal = caught.exception
        self.assertEqual(["CUSTOM_GPU"], refusal.blocked_by)
        self.assertEqual([(at(4), at(6), 1, True)], offered(refusal.alternatives, "fewer"))
        self.assertEqual((at(10), at(12), 2, True), offered(refusal.alternatives, "later")[0])

    def test_later_slots_come_first_then_an_earlier_one_then_less(self):
        self.fund()
        self.assertEqual(
            [
                ("later", at(10), at(12)),
                ("later", at(12), at(14)),
                ("later", at(14), at(16)),
                ("earlier", at(2), at(4)),
                ("shorter", at(3), at(4)),
                ("fewer", at(3), at(5)),
            ],
            [(o.kind, o.span.start, o.span.end) for o in self.quote(GPUS, at(3), at(5)).offers],
        )

    def test_the_next_slot_comes_with_the_first_that_a_future_grant_pays_for(self):
        self.world.grant(1000)
        self.world.grant(10, "gpu-hours", start=at(0, 30))
        self.assertEqual(
            [(at(10), at(12), 2, False), (at(0, 30), at(2, 30), 2, True)],
            offered(self.quote(GPUS, at(4), at(6)).offers, "later")[:2],
        )

    def test_the_most_similar_flavors_with_devices_are_offered(self):
        flavors = (
            flavor("h100", VCPU=8, PGPU=1),
            flavor("a100", VCPU=8, CUSTOM_GPU=1),
            flavor("a100-wide", VCPU=16, CUSTOM_GPU=1),
            flavor("a100-quad", VCPU=32, CUSTOM_GPU=4),
            flavor("plain", VCPU=8),
        )
        self.open(site(flavors=flavors))
        self.fund()
        offers = self.quote(instances("h100"), at(0), at(1)).offers
        self.assertEqual(["a100", "a100-wide"], [offer.claims[0].need.flavor for offer in offers])


class LittleCreditTest(WorldCase):
    def test_a_request_that_costs_too_much_is_offered_what_the_credit_buys(self):
        self.world.grant(10)
        offers = self.quote(instances("core", 4), at(0), at(5)).offers
        self.assertEqual([(at(0), at(2.5), 4, True)], offered(offers, "shorter"))
        self.assertEqual([(at(0), at(5), 2, True)], offered(offers, "fewer"))
        self.assertEqual(2, len(offers))

    def test_a_request_past_the_last_grant_is_offered_the_last_slot_within_it(self):
        self.world.grant(10, end=at(10))
        offers = self.quote(CORE, at(20), at(24)).offers
        self.assertEqual([(at(6), at(10), 1, True)], offered(offers, "earlier"))

    def test_a_time_that_is_free_of_charge_is_offered_without_any_grant(self):
        self.set_rate(0, at(0, 2), at(0, 3))
        later = offered(self.quote(CORE, at(0), at(1)).offers, "later")
        self.assertEqual((at(0, 2), at(1, 2), 1, True), later[0])

    def test_a_whole_host_that_is_too_dear_gives_way_to_a_cheaper_one(self):
        self.world.grant(1000)
        self.occupy(whole_hosts(2), at(2), at(9))
        offers = self.quote(whole_hosts(), at(1), at(4)).offers
        self.assertEqual((at(9), at(12), 1, True), offered(offers, "later")[0])
        self.assertEqual([(at(1), at(2), 1, True)], offered(offers, "shorter"))

    def test_a_request_that_can_be_booked_gets_offers_only_on_demand_and_none_just_beside_it(self):
        self.world.grant(10, end=at(1.5))
        self.assertEqual([], self.quote(CORE, at(0), at(1)).offers)
        self.assertEqual([], self.quote(CORE, at(0), at(1), [OfferKind.LATER]).offers)
        self.world.grant(10)
        offers = self.quote(CORE, at(0), at(1), [OfferKind.LATER]).offers
        self.assertEqual([at(1), at(2), at(3)], [offer.span.start for offer in offers])
