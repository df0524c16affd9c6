"""Offers on a site where stock Blazar chooses the hosts: it must take them, and they must fit."""

import itertools
import unittest
from dataclasses import replace

import numpy as np

from reservation_credits.domain import alternatives
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.placing import place
from reservation_credits.domain.capacity.supply import supply
from reservation_credits.domain.capacity.timeline import Placer, Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.inventory import MaintenanceWindow
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import OfferKind, Wish
from reservation_credits.domain.rates import FREE
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.sites import Site
from reservation_credits.domain.verdict import Judge
from reservation_credits.rankings.earliest import Earliest
from reservation_credits.tests.unit.properties import samples
from reservation_credits.tests.unit.properties.plain_blazar import PlainBlazar
from reservation_credits.tests.unit.properties.plain_cloud import PlainCloud
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.world import T0

EMPTY_FROM = T0 + 340


class BlazarSite:
    def __init__(self, rng):
        self.hosts, cleaning = samples.hosts(rng), rng.choice((0, 0, 7))
        self.flavors = samples.FLAVORS
        # Blazar knows nothing of maintenance or of PCI aliases, so there its choice may not fit.
        self.is_blind = rng.random() < 0.3
        self.blazar, self.cloud = (
            PlainBlazar(self.hosts, cleaning),
            PlainCloud(self.hosts, cleaning, T0),
        )
        timeline = Timeline.of(Fleet(self.hosts), Placer.BLAZAR, cleaning)
        if self.is_blind:
            if any("CUSTOM_GPU" in host.resources for host in self.hosts):
                self.flavors = tuple(replace(f, unseen=("CUSTOM_GPU",)) for f in self.flavors)
            host, span = rng.choice(self.hosts), samples.span(rng)
            timeline = timeline.closed_for([MaintenanceWindow("", "", (host.id,), span)])
            self.cloud.close(host.id, span)
        for _ in range(rng.randint(3, 14)):
            self._lease(rng)
        self.timeline = timeline.changed(self.blazar.leases)

    def made(self, needs, start, end, steering=None):
        """What Blazar makes of one lease for each need in turn, if all are made and fit."""
        blazar, claims = self.blazar.copy(), []
        for n, need in enumerate(needs):
            hosts = self.hosts if need.kind is Kind.HOST else ()
            hosts = [host for host in hosts if self.cloud.room(host, need, start, end)]
            hosts = [host for host in hosts if not steering or host.id in steering[n]]
            if not (claim := blazar.create(need, start, end, hosts)):
                return None
            claims.append(claim)
        return claims if self.cloud.holds(claims, start, end) else None

    def takes(self, needs, start, end):
        return any(self.made(order, start, end) for order in itertools.permutations(needs))

    def offers(self, needs, span):
        site = Site("home", True, 1, SiteRules(), self.timeline, self.flavors, FREE)
        judge = Judge(site, Buyer("astro", []), Wish(needs, span), T0)
        return alternatives.find(judge, judge.verdict(), tuple(OfferKind), Earliest({}))

    def _lease(self, rng):
        need, span = samples.need(rng, flavors=self.flavors), samples.span(rng)
        claims = self.made([need], span.start, span.end) or []
        if rng.random() < 0.05:
            need = Need(Kind.VIRTUAL, 1, {"VCPU": 1})
            claims = [Claim(need, span, {rng.choice(self.hosts).id: 1})]
            claims *= self.cloud.holds(claims, span.start, span.end)
        for claim in claims:
            self.blazar.leases.append(claim)
            self.cloud.add(claim)


def is_steered_beside_others(needs):
    """Which hosts to steer such a lease to is a choice, and not every choice is tried."""
    return len(needs) > 1 and any(need.kind is Kind.HOST for need in needs)


class StockBlazarTest(unittest.TestCase):
    def assert_is_taken(self, site, needs, span):
        slot = place(Window(site.timeline, span), needs)
        claims = list(slot.values())
        steering = [claim.hosts for claim in claims]
        made = site.made([claim.need for claim in claims], span.start, span.end, steering)
        self.assertEqual(claims, made)

    @seeded(100)
    def test_a_request_fits_just_when_blazar_would_take_it_without_overbooking(self, rng):
        site = BlazarSite(rng)
        for _ in range(10):
            needs, span = samples.needs(rng, site.flavors), samples.span(rng)
            if place(Window(site.timeline, span), needs):
                self.assert_is_taken(site, needs, span)
            elif not is_steered_beside_others(needs):
                self.assertFalse(site.takes(needs, span.start, span.end))

    @seeded(60)
    def test_blazar_takes_every_offer_and_would_take_no_better_one(self, rng):
        site = BlazarSite(rng)
        needs, span = samples.needs(rng, site.flavors), samples.span(rng, longest=60)
        offers, (start, end) = site.offers(needs, span), (span.start, span.end)
        for offer in offers:
            self.assert_is_taken(site, [claim.need for claim in offer.claims], offer.span)
        if is_steered_beside_others(needs) or site.takes(needs, start, end):
            return

        def offered(kind):
            return next((offer for offer in offers if offer.kind is kind), None)

        def assert_first(starts, offer):
            taken = (t for t in starts if site.takes(needs, t, t + span.minutes))
            self.assertEqual(next(taken, None), offer and offer.span.start)

        # What Blazar cannot place on an empty cloud is not searched for.
        if site.takes(needs, EMPTY_FROM, EMPTY_FROM + 1):
            assert_first(range(start + 1, EMPTY_FROM + 1), offered(OfferKind.LATER))
            assert_first(range(start - 1, T0 - 1, -1), offered(OfferKind.EARLIER))
        # Otherwise less of a request may be steered to a host on which it does not fit.
        if len(needs) == 1 and not site.is_blind:
            shorter, fewer = offered(OfferKind.SHORTER), offered(OfferKind.FEWER)
            ends = (t for t in range(end, start + 9, -1) if site.takes(needs, start, t))
            self.assertEqual(next(ends, None), shorter and shorter.span.end)
            counts = range(needs[0].count, 0, -1)
            counts = (n for n in counts if site.takes([replace(needs[0], count=n)], start, end))
            self.assertEqual(next(counts, None), fewer and fewer.claims[0].count)

    @seeded(30)
    def test_the_calendar_shows_as_many_as_blazar_finds_and_no_more_than_fit(self, rng):
        site, minutes = BlazarSite(rng), rng.choice((1, 30))
        need, starts = Need.of(rng.choice(site.flavors), 1), range(T0, EMPTY_FROM)
        expected = [
            min(
                len(site.blazar.slots(need, t, t + minutes)),
                sum(site.cloud.room(host, need, t, t + minutes) for host in site.hosts),
            )
            for t in starts
        ]
        self.assertEqual(
            expected, supply(site.timeline, need, minutes).at(np.array(starts)).tolist()
        )
