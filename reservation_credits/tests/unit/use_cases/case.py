"""A test with a world of its own, and short ways to act in it."""

import contextlib
import unittest

from reservation_credits.domain.amounts import TICKS_PER_MINUTE, hours
from reservation_credits.domain.inventory import Inventory
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.rates import Rate
from reservation_credits.domain.spans import DAY, FOREVER, HOUR, Span
from reservation_credits.services.requests import Amendment, Request
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.store import Page
from reservation_credits.tests.world import ALICE, BOB, INVENTORY, T0, FixedSite, World

QUARTER = 90 * DAY


def at(hour, day=0):
    return T0 + day * DAY + round(hour * HOUR)


def whole_hosts(count=1, **demands):
    return Need(Kind.HOST, count, **demands)


def site(*hosts, flavors=INVENTORY.flavors, name="home", **setup):
    return SiteSetup(name, FixedSite(Inventory(hosts or INVENTORY.hosts, flavors)), **setup)


def in_hours(cost):
    return {unit: hours(amount) for unit, amount in cost.items()}


class WorldCase(unittest.TestCase):
    """Alice pays, and Bob is exempt. Whatever a test does, the ledger must verify afterwards."""

    def setUp(self):
        self.open()

    def tearDown(self):
        self.assertEqual([], self.world.faults())

    def open(self, *sites, **options):
        self.world = World(*sites, exempt=[BOB.project_id], **options)
        self.cases = self.world.use_cases

    def fund(self):
        for unit in ("cpu-hours", "gpu-hours"):
            self.world.grant(1_000_000, unit, end=T0 + 4 * QUARTER)

    def book(self, need, start, end, **request):
        return self.world.book(need, start=start, minutes=end - start, **request)

    def occupy(self, need, start, end, **request):
        return self.book(need, start, end, caller=BOB, **request)

    def change(self, booking, **amendment):
        return self.cases.bookings.change(ALICE, booking, Amendment(**amendment))

    def cancel(self, booking):
        return self.cases.bookings.cancel(ALICE, booking)

    def quote(self, need, start, end, kinds=None, ranking=None, **request):
        request = Request((need,), start, end, **request)
        return self.cases.advice.quote("astro", request, kinds, ranking)

    def set_rate(self, amount, start=T0, end=FOREVER, unit="cpu-hours", **what):
        what = what or {"resource_class": "VCPU"}
        rate = Rate(unit, round(amount * TICKS_PER_MINUTE), Span(start, end), **what)
        self.cases.prices.add_rate("admin", rate)

    def spent(self, *grants):
        return [hours(self.cases.credit.standing(grant.id).grant.charged) for grant in grants]

    def entries(self, **filters):
        return self.cases.credit.entries(Page(1000), None, None, **filters)

    @contextlib.contextmanager
    def refused(self, refusal, message=""):
        """The refusal must leave every grant, entry and booking as it was."""

        def state():
            return self.entries(), self.cases.credit.standings(None), self.cases.bookings.find(None)

        before = state()
        with self.assertRaisesRegex(refusal, message) as caught:
            yield caught
        self.assertEqual(before, state())


def offered(offers, kind):
    """The start, end, count and affordability of each offer of a kind."""
    return [
        (offer.span.start, offer.span.end, offer.claims[0].count, offer.affordable)
        for offer in offers
        if offer.kind == kind
    ]


def host_names(booking):
    return sorted({name for item in booking.items for name in item.claim.hosts})
