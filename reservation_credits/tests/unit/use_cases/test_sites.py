"""Several sites on one balance."""

from reservation_credits.domain.bookings import Status
from reservation_credits.domain.errors import InsufficientCredits, InvalidInput, SiteUnavailable
from reservation_credits.domain.offers import OfferKind
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, site
from reservation_credits.tests.world import instances

GPUS = instances("gpu1", 4)


class SitesTest(WorldCase):
    def setUp(self):
        self.open(site(), site(name="away"), site(name="bare", flavors=()))
        self.world.grant(1000)
        self.world.grant(8, "gpu-hours")

    def elsewhere(self):
        offers = self.quote(GPUS, at(1), at(2)).offers
        return [(o.site, o.span.start) for o in offers if o.kind is OfferKind.OTHER_SITE]

    def test_sites_have_their_own_room_and_share_credit(self):
        self.assertEqual("home", self.book(GPUS, at(1), at(2)).site)
        self.assertEqual("away", self.book(GPUS, at(1), at(2), site="away").site)
        with self.refused(InsufficientCredits):
            self.book(GPUS, at(5), at(6), site="away")

    def test_a_full_site_offers_the_first_slot_at_each_site_with_the_flavor(self):
        self.occupy(GPUS, at(0), at(9))
        self.occupy(GPUS, at(0), at(3), site="away")
        self.assertEqual([("away", at(3))], self.elsewhere())

    def test_a_disabled_site_is_not_offered_until_it_is_enabled(self):
        self.occupy(GPUS, at(0), at(9))
        self.cases.sites.set_enabled("away", False)
        self.assertEqual([], self.elsewhere())
        self.cases.sites.set_enabled("away", True)
        self.assertEqual([("away", at(1))], self.elsewhere())

    def test_a_disabled_site_takes_nothing_more_and_points_to_the_others(self):
        booking = self.book(GPUS, at(5), at(6))
        self.cases.sites.set_enabled("home", False)
        with self.refused(SiteUnavailable, "disabled"):
            self.book(GPUS, at(1), at(2))
        with self.refused(SiteUnavailable, "disabled"):
            self.change(booking, end=at(7))
        self.assertEqual(["away"], [o.site for o in self.quote(GPUS, at(1), at(2)).offers])
        self.assertEqual(at(5.5), self.change(booking, end=at(5.5)).span.end)
        self.assertEqual(Status.CANCELLED, self.cancel(booking).status)

    def test_an_unknown_site_is_answered_with_the_known_ones(self):
        with self.refused(InvalidInput, "home, away, bare"):
            self.book(GPUS, at(1), at(2), site="moon")
