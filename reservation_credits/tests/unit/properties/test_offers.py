"""Every kind of offer, against a search that tries each minute and each packing."""

import itertools
import math
import unittest
from dataclasses import replace

from reservation_credits.domain.errors import InsufficientCredits
from reservation_credits.domain.needs import Need
from reservation_credits.domain.offers import OfferKind
from reservation_credits.rankings.cheapest import Cheapest
from reservation_credits.rankings.least_fragmenting import LeastFragmenting
from reservation_credits.services.requests import Request
from reservation_credits.tests.unit.properties import plain_credit, samples
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.unit.properties.situation import Situation, has_plain_price
from reservation_credits.tests.world import ALICE, T0

WISHES = 4  # in each situation


class Wish:
    """A random request, with the answer to it and what plain search makes of it."""

    def __init__(self, rng, situation, kinds=tuple(OfferKind), ranking=None):
        self.situation, self.needs = situation, samples.needs(rng)
        self.span = span = samples.span(rng, within=160, longest=90)
        if situation.rules["home"].end_times and rng.random() < 0.7:
            self.span = span = replace(span, start=T0 + 140 - span.minutes, end=T0 + 140)
        request = Request(self.needs, span.start, span.end)
        self.quote = situation.world.use_cases.advice.quote("astro", request, kinds, ranking)
        self.offers = self.quote.offers
        self.fits = situation.is_open("home", self.needs, span.start, span.end)
        self.is_granted = self.fits and not self.quote.verdict.shortfall
        self.apart = max(span.minutes, 60)

    def open_starts(self, first, site="home"):
        return self.situation.open_starts(site, self.needs, self.span.minutes, first)

    def can_pay(self, start, site="home"):
        return self.situation.can_pay(site, self.needs, start, start + self.span.minutes)

    def worth_offering(self, options, can_pay):
        """The best option and the best affordable one. If there is room anyway, just the second."""
        best = list(itertools.islice(options, 1))
        affordable = itertools.islice(filter(can_pay, itertools.chain(best, options)), 1)
        return list(dict.fromkeys([*([] if self.fits else best), *affordable]))


class OffersTest(unittest.TestCase):
    def wishes(self, rng, kind, sites=("home",)):
        situation = Situation(rng, sites)
        return [Wish(rng, situation, [kind]) for _ in range(WISHES)]

    def assert_best(self, wish, options, can_pay, offered):
        options = iter(options)
        if has_plain_price(wish.needs):
            self.assertCountEqual(wish.worth_offering(options, can_pay), offered)
        elif not wish.fits:
            best = next(options, None)
            self.assertIn(best, offered or [None])

    @seeded(50)
    def test_later_offers_are_the_earliest_and_the_earliest_affordable(self, rng):
        for wish in self.wishes(rng, OfferKind.LATER):
            first = wish.span.start + (wish.apart if wish.is_granted else 1)
            starts = [offer.span.start for offer in wish.offers]
            leading = 1 if wish.offers and wish.offers[0].affordable else 2
            self.assert_best(wish, wish.open_starts(first), wish.can_pay, starts[:leading])
            for before, after in itertools.pairwise(starts[leading - 1 :]):
                self.assertEqual(next(wish.open_starts(before + wish.apart)), after)

    @seeded(30)
    def test_earlier_offers_are_the_latest_and_the_latest_affordable(self, rng):
        for wish in self.wishes(rng, OfferKind.EARLIER):
            last = wish.span.start - (wish.apart if wish.is_granted else 1)
            is_open, minutes = wish.situation.is_open, wish.span.minutes
            starts = (
                t for t in range(last, T0 - 1, -1) if is_open("home", wish.needs, t, t + minutes)
            )
            self.assert_best(wish, starts, wish.can_pay, [o.span.start for o in wish.offers])

    @seeded(30)
    def test_shorter_offers_are_the_longest_and_the_longest_affordable(self, rng):
        for wish in self.wishes(rng, OfferKind.SHORTER):
            situation, start, what = wish.situation, wish.span.start, ("home", wish.needs)
            ends = () if wish.is_granted else range(wish.span.end - 1, start + 9, -1)
            self.assert_best(
                wish,
                (end for end in ends if situation.is_open(*what, start, end)),
                lambda end, w=wish: w.situation.can_pay("home", w.needs, w.span.start, end),
                [offer.span.end for offer in wish.offers],
            )
            self.assertLessEqual({offer.span.start for offer in wish.offers}, {start})

    @seeded(30)
    def test_fewer_offers_are_the_most_and_the_most_affordable(self, rng):
        for wish in self.wishes(rng, OfferKind.FEWER):
            most, when = max(need.count for need in wish.needs), (wish.span.start, wish.span.end)
            options = {}
            for size in () if wish.is_granted else range(most - 1, 0, -1):
                needs = [replace(n, count=math.ceil(n.count * size / most)) for n in wish.needs]
                if wish.situation.is_open("home", needs, *when):
                    counts = tuple(need.count for need in needs)
                    options[counts] = wish.situation.can_pay("home", needs, *when)
            offered = [tuple(claim.count for claim in offer.claims) for offer in wish.offers]
            self.assert_best(wish, options, options.get, offered)

    @seeded(25)
    def test_other_flavors_are_offered_whenever_a_like_one_fits(self, rng):
        for wish in self.wishes(rng, OfferKind.OTHER_FLAVOR):
            situation, when = wish.situation, (wish.span.start, wish.span.end)
            swaps = []
            for at, need in enumerate(wish.needs):
                options = [
                    [*wish.needs[:at], Need.of(f, need.count, need.affinity), *wish.needs[at + 1 :]]
                    for f in samples.FLAVORS
                    if need.flavor not in (None, f.name)
                    and ("CUSTOM_GPU" in f.resources) == ("CUSTOM_GPU" in need.resources)
                ]
                options = [needs for needs in options if situation.is_open("home", needs, *when)]
                if wish.fits and has_plain_price(wish.needs):
                    options = [o for o in options if situation.can_pay("home", o, *when)]
                swaps.append(options)
            offered = [[claim.need for claim in offer.claims] for offer in wish.offers]
            from_one_item = [s for s in swaps if all(needs in s for needs in offered)]
            self.assertTrue(from_one_item)
            if has_plain_price(wish.needs) or not wish.fits:
                self.assertIn(len(offered), [min(2, len(options)) for options in from_one_item])

    @seeded(15)
    def test_another_site_offers_its_earliest_and_its_earliest_affordable(self, rng):
        for wish in self.wishes(rng, OfferKind.OTHER_SITE, ("home", "away")):
            self.assert_best(
                wish,
                wish.open_starts(wish.span.start, "away"),
                lambda start, wish=wish: wish.can_pay(start, "away"),
                [offer.span.start for offer in wish.offers],
            )

    @seeded(25)
    def test_every_offer_is_distinct_and_can_be_booked_at_its_price(self, rng):
        rankings = {"cheapest": Cheapest({}), "snug": LeastFragmenting({})}
        situation = Situation(rng, ("home", "away"), rankings)
        wish = Wish(rng, situation, ranking=rng.choice([None, *rankings]))
        for offer in wish.offers:
            self.assert_is_true(situation, offer)
        for one, other in itertools.combinations(wish.offers, 2):
            self.assertNotEqual((one.site, one.claims), (other.site, other.claims))
            if one.kind is other.kind is OfferKind.LATER and one.affordable == other.affordable:
                self.assertGreaterEqual(abs(one.span.start - other.span.start), 60)
        for offer in wish.offers:
            if wish.is_granted and offer.kind in (OfferKind.LATER, OfferKind.EARLIER):
                self.assertGreaterEqual(abs(offer.span.start - wish.span.start), 60)

    def assert_is_true(self, situation, offer):
        world, span, needs = situation.world, offer.span, [claim.need for claim in offer.claims]
        bill = situation.bill_of(offer.site, offer.claims)
        shortfall = plain_credit.shortfall(bill, situation.grants)
        self.assertTrue(situation.clouds[offer.site].holds(offer.claims, span.start, span.end))
        self.assertEqual((plain_credit.total(bill), not shortfall), (offer.cost, offer.affordable))
        try:
            booking = world.book(*needs, start=span.start, minutes=span.minutes, site=offer.site)
        except InsufficientCredits as refusal:
            self.assertEqual(shortfall, refusal.shortfall)
        else:
            self.assertEqual((offer.cost, {}), (booking.cost, shortfall))
            world.use_cases.bookings.cancel(ALICE, booking)
