"""How many of a flavor are free over time."""

from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.spans import HOUR, Span
from reservation_credits.tests.unit.use_cases.case import WorldCase, at
from reservation_credits.tests.world import T0, instances


class CalendarTest(WorldCase):
    def setUp(self):
        super().setUp()
        self.occupy(instances("gpu1", 3), at(1), at(2.5))
        self.cases.maintenance.add("home", ["gpu-a"], Span(at(5), at(6)), "")

    def periods(self, name, step=None):
        (calendar,) = self.cases.advice.calendars("astro", "home", name, Span(T0, at(6)), step)
        return calendar.total, [(span.start, free) for span, free in calendar.periods]

    def test_a_period_ends_wherever_the_number_changes(self):
        self.assertEqual((4, [(T0, 4), (at(1), 1), (at(2.5), 4), (at(5), 0)]), self.periods("gpu1"))

    def test_a_booking_takes_room_from_other_flavors_too(self):
        self.assertEqual(
            (6, [(T0, 6), (at(1), 4), (at(2.5), 6), (at(5), 4)]), self.periods("large")
        )

    def test_with_a_step_it_shows_what_is_free_for_the_whole_of_each(self):
        self.assertEqual((4, [(T0, 1), (at(2), 1), (at(4), 0)]), self.periods("gpu1", 2 * HOUR))

    def test_a_disabled_site_has_nothing_free(self):
        self.cases.sites.set_enabled("home", False)
        self.assertEqual((4, [(T0, 0)]), self.periods("gpu1"))

    def test_too_many_periods_are_refused(self):
        with self.refused(InvalidInput, "step_minutes"):
            self.cases.advice.calendars("astro", None, None, Span(T0, T0 + 2001), 1)
