"""The snuggest offer first."""

from reservation_credits.domain.offers import OfferKind
from reservation_credits.domain.spans import Span
from reservation_credits.rankings.least_fragmenting import LeastFragmenting
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, site, whole_hosts
from reservation_credits.tests.world import instances

GPU = instances("gpu1")


class LeastFragmentingTest(WorldCase):
    def open(self, *sites):
        super().open(*sites, rankings={"snug": LeastFragmenting({})})
        self.fund()

    def starts(self, need):
        offers = self.quote(need, at(0), at(2), [OfferKind.LATER], "snug").offers
        return [offer.span.start for offer in offers]

    def test_on_an_empty_cloud_it_is_the_earliest(self):
        self.assertEqual([at(2), at(4), at(6)], self.starts(GPU))

    def test_sharing_a_host_that_is_in_use_comes_before_opening_an_idle_one(self):
        self.occupy(GPU, at(0, 3), at(9, 3))
        self.assertEqual(at(0, 3), self.starts(GPU)[0])

    def test_a_gap_that_it_fills_comes_first(self):
        for cleaning in (0, 15):
            with self.subTest(cleaning=cleaning):
                self.open(site(cleaning=cleaning))
                self.occupy(whole_hosts(3), at(0, 3), at(5, 3) - cleaning)
                self.occupy(whole_hosts(3), at(7, 3) + cleaning, at(9, 3))
                self.assertEqual([at(5, 3), at(-2, 3) - cleaning], self.starts(whole_hosts(2))[:2])

    def test_a_slot_beside_maintenance_is_snug_too(self):
        self.cases.maintenance.add("home", ["gpu-a"], Span(at(0, 3), at(0, 30)), "")
        self.assertEqual(at(-2, 3), self.starts(GPU)[0])
