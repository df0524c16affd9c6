"""A site's own limits on when bookings may lie."""

import datetime as dt
from dataclasses import replace

from reservation_credits.domain.errors import (
    AgainstSiteRule,
)
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import DAY, HOUR, minute_of
from reservation_credits.tests.unit.use_cases.case import (
    WorldCase,
    at,
    site,
)
from reservation_credits.tests.world import (
    instances,
)

CORE = instances("core")
OFFICE_HOURS = SiteRules(end_times=(dt.time(9), dt.time(17)), time_zone="Europe/London")


def utc(text):
    return minute_of(dt.datetime.fromisoformat(text))


class SiteRulesTest(WorldCase):
    def under(self, rules):
        self.open(site(rules=rules))
        self.fund()

    def offers(self, rule, start, end, message="", **request):
        with self.refused(AgainstSiteRule, message) as caught:
            self.book(CORE, start, end, **request)
        self.assertEqual([rule], caught.exception.blocked_by)
        return [(o.kind, o.span.start, o.span.end) for o in caught.exception.alternatives]

    def test_by_default_a_booking_may_be_years_long_and_years_ahead(self):
        self.assertEqual(900 * DAY, self.occupy(CORE, at(0, 900), at(0, 1800)).span.minutes)

    def test_a_booking_that_is_too_long_is_offered_the_longest(self):
        self.under(SiteRules(max_duration=DAY))
        offers = self.offers("max_duration", at(1), at(25) + 1, "at most 1d")
        self.assertEqual([("shorter", at(1), at(25))], offers)
        booking = self.book(CORE, at(1), at(25))
        with self.refused(AgainstSiteRule):
            self.change(booking, end=at(26))

    def test_a_booking_too_far_ahead_is_offered_the_furthest(self):
        self.under(SiteRules(max_lead=7 * DAY))
        offers = self.offers("max_lead", at(0, 7) + 1, at(1, 7) + 1, "at most 7d ahead")
        self.assertEqual([("earlier", at(0, 7), at(1, 7))], offers)

    def test_a_booking_must_end_at_an_allowed_time_and_so_do_its_offers(self):
        self.under(OFFICE_HOURS)
        offers = self.offers("allowed_end_times", at(8), at(12), "09:00 or 17:00 Europe/London")
        self.assertEqual(("later", at(13), at(17)), offers[0])
        self.assertIn(("earlier", at(5), at(9)), offers)
        self.assertIn(("shorter", at(8), at(9)), offers)

    def test_a_deadline_finds_an_allowed_end_or_names_the_rule(self):
        self.under(OFFICE_HOURS)
        self.assertEqual(at(9), self.world.book(CORE, deadline=at(12)).span.end)
        self.offers("allowed_end_times", at(0), at(1), deadline=at(8))

    def test_allowed_ends_follow_the_local_clock_across_daylight_saving(self):
        self.under(OFFICE_HOURS)
        for start, ends in {
            "2027-03-27T10:00": ["2027-03-27T17:00", "2027-03-28T08:00", "2027-03-28T16:00"],
            "2027-10-30T10:00": ["2027-10-30T16:00", "2027-10-31T09:00", "2027-10-31T17:00"],
        }.items():
            offers = self.offers("allowed_end_times", utc(start), utc(start) + HOUR)
            self.assertEqual([*map(utc, ends)], [end for kind, _, end in offers if kind == "later"])

    def test_an_end_that_the_clocks_skip_or_repeat_comes_once_that_day(self):
        rules = replace(OFFICE_HOURS, end_times=(dt.time(1, 30),))
        for day, end in (("2027-03-28", "01:30"), ("2027-10-31", "00:30")):
            self.assertEqual(
                [utc(f"{day}T{end}")], rules.ends_between(utc(day), utc(day) + 12 * HOUR)
            )

    def test_an_end_that_the_clocks_skip_past_midnight_is_still_found(self):
        rules = SiteRules(end_times=(dt.time(23, 30),), time_zone="America/Nuuk")
        self.assertEqual(utc("2027-03-27T01:30"), rules.end_until(utc("2027-03-28T01:10")))

    def test_a_booking_from_before_a_rule_may_keep_what_it_has(self):
        self.fund()
        booking = self.book(CORE, at(0, 30), at(12, 40))
        self.open(
            site(rules=replace(OFFICE_HOURS, max_duration=DAY, max_lead=DAY)),
            store=self.world.store,
        )
        self.assertEqual(2, self.change(booking, needs=(instances("core", 2),)).claims[0].count)
        self.assertEqual(at(9, 35), self.change(booking, end=at(9, 35)).span.end)
