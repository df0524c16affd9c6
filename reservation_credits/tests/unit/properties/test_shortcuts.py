"""Each shortcut in the search, against placing the needs afresh at every minute."""

import unittest
from dataclasses import replace

from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.placing import fits, place
from reservation_credits.domain.capacity.rivals import Rivals
from reservation_credits.domain.capacity.sieve import Sieve
from reservation_credits.domain.capacity.steps import Minutes
from reservation_credits.domain.capacity.stretch import Stretch
from reservation_credits.domain.capacity.timeline import Placer, Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.inventory import MaintenanceWindow
from reservation_credits.domain.needs import Kind
from reservation_credits.domain.spans import Span
from reservation_credits.tests.unit.properties import samples
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.world import T0

STARTS = Span(T0, T0 + 90)


def busy_site(rng):
    """A timeline, and some needs that compete for its hosts."""
    hosts, flavors = samples.hosts(rng, 4, 12), samples.FLAVORS
    placer = rng.choice((Placer.BLAZAR, Placer.BLAZAR, Placer.SERVICE))
    timeline = Timeline.of(Fleet(hosts), placer, rng.choice((0, 0, 4)))
    if rng.random() < 0.2:
        flavors = [replace(flavor, unseen=("CUSTOM_GPU",)) for flavor in flavors]
    if rng.random() < 0.3:
        closed = (rng.choice(hosts).id,)
        timeline = timeline.closed_for([MaintenanceWindow("", "", closed, samples.span(rng))])
    for _ in range(4 * len(hosts)):
        window = Window(timeline, samples.span(rng, within=100, longest=40))
        for claim in (place(window, [samples.need(rng, 3, flavors)]) or {}).values():
            if claim.need.kind is Kind.FLAVOR and rng.random() < 0.02:
                claim = replace(claim, need=replace(claim.need, kind=Kind.VIRTUAL))
            timeline = timeline.changed([claim])
    needs = [samples.need(rng, len(hosts), flavors) for _ in range(rng.choice((2, 2, 2, 3)))]
    if rng.random() < 0.2:
        needs[1] = replace(needs[0], count=needs[1].count)
    return timeline, needs


class ShortcutsTest(unittest.TestCase):
    @seeded(100)
    def test_no_start_that_fits_is_ruled_out(self, rng):
        (timeline, needs), minutes = busy_site(rng), rng.randint(1, 30)
        rivals = Rivals(timeline, needs, minutes)
        for start in range(STARTS.start, STARTS.end):
            if fits(Window(timeline, Span(start, start + minutes)), needs):
                for bound in (*rivals.by_displacement(), *rivals.by_class()):
                    self.assertIn(start, bound)
                if Sieve.suits(rivals):
                    sieve = Sieve(rivals, Minutes.of([STARTS]))
                    self.assertEqual(start, sieve.first(start, STARTS.end))
                    self.assertEqual(start, sieve.last(STARTS.start, start))

    @seeded(50)
    def test_windows_that_share_a_read_place_as_fresh_ones_do(self, rng):
        (timeline, needs), longest = busy_site(rng), samples.span(rng, within=100, longest=60)
        stretch = Stretch(timeline, needs, longest)
        for end in rng.sample(range(longest.start + 1, longest.end + 1), longest.minutes):
            slot = place(Window(timeline, Span(longest.start, end)), needs)
            self.assertEqual(slot, place(stretch.until(end), needs))
            self.assertEqual(bool(slot), stretch.fits_until(end))
