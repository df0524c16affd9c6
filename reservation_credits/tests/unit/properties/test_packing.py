"""Requests that nearly fill their hosts, where a greedy choice goes wrong."""

import unittest
from dataclasses import replace

from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.placing import place
from reservation_credits.domain.capacity.search import Search
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Claim, Kind
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import Span
from reservation_credits.tests.unit.properties import samples
from reservation_credits.tests.unit.properties.plain_cloud import PlainCloud
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.world import T0


def brimful(rng, cloud, start, end):
    """Needs that fit, and the same with one more of one of them, which do not."""
    needs = [samples.need(rng, most=1) for _ in range(rng.randint(2, 4))]
    fitting = None
    while cloud.fits(needs, start, end):
        fitting, at = needs, rng.randrange(len(needs))
        grown = replace(needs[at], count=needs[at].count + 1)
        needs = [*needs[:at], grown, *needs[at + 1 :]]
    return fitting, needs


class PackingTest(unittest.TestCase):
    @seeded(250)
    def test_items_fit_together_whenever_any_packing_exists(self, rng):
        hosts, span = samples.hosts(rng, 2, 4), Span(T0, T0 + 1)
        cloud, window = PlainCloud(hosts, 0, T0), Window(Timeline.of(Fleet(hosts)), span)
        fitting, too_many = brimful(rng, cloud, T0, T0 + 1)
        self.assertIsNone(place(window, too_many))
        if fitting:
            self.assertTrue(cloud.holds(place(window, fitting).values(), T0, T0 + 1))

    @seeded(50)
    def test_no_start_is_missed_at_which_the_items_fit_together(self, rng):
        hosts, cleaning, minutes = samples.hosts(rng, 2, 3), rng.choice((0, 3)), rng.randint(1, 15)
        cloud, timeline = (
            PlainCloud(hosts, cleaning, T0),
            Timeline.of(Fleet(hosts), cleaning=cleaning),
        )
        for _ in range(12):
            need, span = samples.need(rng, most=1), samples.span(rng, within=100, longest=25)
            claim = Claim(need, span, {rng.choice(hosts).id: need.count})
            if need.kind is Kind.FLAVOR and cloud.holds([claim], span.start, span.end):
                cloud.add(claim)
                timeline = timeline.changed([claim])
        fitting, too_many = brimful(rng, cloud, T0 + 50, T0 + 50 + minutes)
        needs = rng.choice((fitting or too_many, too_many))
        starts = [t for t in range(T0, T0 + 140) if cloud.fits(needs, t, t + minutes)]
        search = Search(timeline, SiteRules(), needs, minutes)
        for _ in range(8):
            first, last = sorted(rng.choices(range(T0, T0 + 140), k=2))
            within = [start for start in starts if first <= start <= last] or [None]
            found = search.earliest(first, last), search.latest(first, last)
            self.assertEqual([within[0], within[-1]], [s and s[0].span.start for s in found])
