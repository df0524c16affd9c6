import unittest
from argparse import ArgumentTypeError
from datetime import UTC, datetime, timedelta
from unittest import mock

from reservation_credits.osc import text, values

NOW = datetime(2027, 4, 1, 9, 30, tzinfo=UTC)


@mock.patch.object(values, "now", lambda: NOW)
class TimeTest(unittest.TestCase):
    def test_every_form_is_read_as_utc(self):
        for typed, meant in {
            "now": NOW,
            "NOW": NOW,
            "+2h": NOW + timedelta(hours=2),
            "-1d12h": NOW - timedelta(hours=36),
            "2027-04-01": NOW.replace(hour=0, minute=0),
            "2027-04-01T09:30": NOW,
            "2027-04-01 09:30:59.9": NOW,
            "2027-04-01t09:30z": NOW,
            "2027-04-01T15:00+05:30": NOW,
        }.items():
            with self.subTest(typed):
                self.assertEqual(meant.isoformat(), values.parse_time(typed).isoformat())

    def test_a_time_copied_from_a_table_is_understood(self):
        self.assertEqual(NOW, values.parse_time(text.time(NOW)))

    def test_a_start_of_now_is_left_to_the_service(self):
        self.assertIsNone(values.parse_start("now"))
        self.assertEqual(NOW + timedelta(minutes=5), values.parse_start("+5m"))

    def test_a_bad_time_is_answered_with_good_ones(self):
        for typed in ("", "friday", "2h", "+", "+2", "2027-02-30", "0001-01-01T00:00+05:00"):
            with self.subTest(typed), self.assertRaisesRegex(ArgumentTypeError, r"use now, \+2h"):
                values.parse_time(typed)


class DurationTest(unittest.TestCase):
    def test_units_add_up(self):
        for typed, minutes in {
            "90m": 90,
            "8h": 480,
            "2D": 2880,
            "1d12h": 2160,
            "1w": 10080,
        }.items():
            with self.subTest(typed):
                self.assertEqual(minutes, values.parse_duration(typed))

    def test_what_is_shown_can_be_typed(self):
        for minutes in (1, 60, 61, 1440, 1501, 100_000):
            self.assertEqual(minutes, values.parse_duration(text.duration(minutes)))

    def test_a_bad_duration_is_answered_with_good_ones(self):
        for typed in ("", "90", "h", "1.5h", "-2h", "2h1d", "2 days", "9" * 5000 + "d"):
            with self.subTest(typed), self.assertRaisesRegex(ArgumentTypeError, "use 90m, 8h"):
                values.parse_duration(typed)

    def test_a_duration_has_bounds(self):
        for typed in ("0m", "999999999d"):
            with self.subTest(typed), self.assertRaisesRegex(ArgumentTypeError, "between a minute"):
                values.parse_duration(typed)


class NumberTest(unittest.TestCase):
    def test_hours_are_finite_and_not_negative(self):
        self.assertEqual(0.25, values.parse_hours("0.25"))
        for typed in ("-1", "nan", "inf", "1e999", "many"):
            with self.subTest(typed), self.assertRaisesRegex(ArgumentTypeError, "number of hours"):
                values.parse_hours(typed)

    def test_counts_are_whole_and_positive(self):
        self.assertEqual(4, values.parse_count("4"))
        for typed in ("0", "-1", "1.5", "", "four"):
            with self.subTest(typed), self.assertRaisesRegex(ArgumentTypeError, "whole number"):
                values.parse_count(typed)

    def test_a_property_splits_at_its_first_equals_sign(self):
        self.assertEqual(("tag", "a=b"), values.parse_property("tag=a=b"))
        with self.assertRaisesRegex(ArgumentTypeError, "key=value"):
            values.parse_property("rack")
