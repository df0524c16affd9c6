"""Verdicts, deadlines, extension limits and the calendar, against plain search."""

import itertools
import unittest
from dataclasses import replace

from reservation_credits.domain.errors import NotAsAsked
from reservation_credits.domain.needs import Need
from reservation_credits.domain.spans import Span
from reservation_credits.services.requests import Amendment, Request
from reservation_credits.tests.unit.properties import plain_credit, samples
from reservation_credits.tests.unit.properties.plain_cloud import PlainCloud
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.unit.properties.situation import Situation, has_plain_price
from reservation_credits.tests.world import ALICE, T0


class AdviceTest(unittest.TestCase):
    @seeded(25)
    def test_a_request_is_refused_room_only_if_no_packing_has_any(self, rng):
        situation = Situation(rng)
        cloud = situation.clouds["home"]
        empty = PlainCloud(cloud.hosts, 0, T0)
        for _ in range(10):
            needs, span = samples.needs(rng), samples.span(rng)
            request = Request(needs, span.start, span.end)
            verdict = situation.world.use_cases.advice.quote("astro", request).verdict
            fits = situation.is_open("home", needs, span.start, span.end)
            self.assertEqual(fits, bool(verdict.slot))
            if fits:
                self.assertTrue(cloud.holds(verdict.slot.values(), span.start, span.end))
            elif situation.allows("home", span.start, span.end):
                self.assertTrue(verdict.blocked.blocked_by)
                self.assertEqual(empty.fits(needs, T0, T0 + 1), "never" not in str(verdict.blocked))

    @seeded(30)
    def test_a_deadline_takes_the_earliest_slot_that_the_project_can_pay_for(self, rng):
        situation = Situation(rng)
        for _ in range(4):
            needs, span = samples.needs(rng), samples.span(rng, within=100, longest=80)
            last, minutes = span.start + rng.randint(0, 250), span.minutes
            request = Request(needs, span.start, span.end, deadline=last + minutes)
            verdict = situation.world.use_cases.advice.quote("astro", request).verdict
            starts = [
                start
                for start in range(span.start, last + 1)
                if situation.is_open("home", needs, start, start + minutes)
            ]
            self.assertEqual(bool(starts), bool(verdict.slot))
            self.assertIn(verdict.span.start, starts or [span.start])
            if has_plain_price(needs):
                paid = (t for t in starts if situation.can_pay("home", needs, t, t + minutes))
                booked = None if verdict.refusal else verdict.span.start
                self.assertEqual(next(paid, None), booked)

    @seeded(40)
    def test_a_booking_can_be_extended_as_far_as_it_is_told_and_no_further(self, rng):
        situation, needs = Situation(rng), samples.needs(rng)
        world, cloud = situation.world, situation.clouds["home"]
        try:
            booking = world.book(*needs, minutes=rng.randint(1, 30), deadline=T0 + 300)
        except NotAsAsked:
            return
        (start, end), claims = (booking.span.start, booking.span.end), booking.claims
        # Credit that comes afterwards may take over minutes, and so free a longer grant.
        situation.grants.append(world.grant(5, start=start, end=end))
        world.wait(start - T0)
        told = world.use_cases.advice.extension(booking.id)

        def bill(until):
            return situation.bill_of("home", [replace(c, span=Span(start, until)) for c in claims])

        def has_room(until):
            # Each item is cleaned up after by itself, as if it were a booking of its own.
            together = cloud.holds(claims, end, until - cloud.cleaning)
            return together and all(cloud.holds([claim], end, until) for claim in claims)

        ends = [t for t in range(end + 1, samples.CALM + 130) if situation.allows("home", start, t)]
        fitting = list(itertools.takewhile(has_room, ends))
        if fitting != ends or situation.rules["home"].max_duration:
            self.assertEqual([end, *fitting][-1], told.fits_until)
        else:
            self.assertGreater(told.fits_until, T0 + 1000 * 24 * 60)
        if told.latest_end > samples.CALM:
            return  # free of charge, for years
        self.assertIn(told.latest_end, [end, *fitting])
        self.assertEqual({}, plain_credit.shortfall(bill(told.latest_end), situation.grants))
        self.assertEqual(plain_credit.total(bill(told.latest_end) - bill(end)), told.cost)
        further = next((t for t in ends if t > told.latest_end), None)
        self.assertEqual(further in fitting, told.limited_by == "credit")
        if further in fitting:
            self.assertTrue(plain_credit.shortfall(bill(further), situation.grants))
        change = world.use_cases.bookings.change
        with self.assertRaises(NotAsAsked):
            change(ALICE, booking, Amendment(end=further or told.latest_end + 1))
        extended = change(ALICE, booking, Amendment(end=told.latest_end))
        self.assertEqual(plain_credit.total(bill(told.latest_end)), extended.cost)
        self.assertEqual([], world.faults())

    @seeded(20)
    def test_the_calendar_shows_how_many_could_be_booked(self, rng):
        situation, flavor = Situation(rng), rng.choice(samples.FLAVORS)
        cloud, need, span = situation.clouds["home"], Need.of(flavor, 1), Span(T0, T0 + 360)

        def room(start, end):
            return sum(cloud.room(host, need, start, end) for host in cloud.hosts)

        for step in (None, rng.randint(2, 90)):
            (calendar,) = situation.world.use_cases.advice.calendars(
                "astro", None, flavor.name, span, step
            )
            shown = [
                (start, free)
                for period, free in calendar.periods
                for start in range(period.start, period.end, step or 1)
            ]
            starts = range(span.start, span.end, step or 1)
            self.assertEqual([(t, room(t, t + (step or 1))) for t in starts], shown)
            self.assertEqual(room(samples.CALM, samples.CALM + 1), calendar.total)
