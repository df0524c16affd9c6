"""The offer with the lowest intensity first, whatever happens to the file."""

import tempfile
from pathlib import Path

from reservation_credits.domain.errors import NoCapacity
from reservation_credits.domain.offers import OfferKind
from reservation_credits.rankings.greenest import Greenest
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, site, whole_hosts
from reservation_credits.tests.world import instances

CORE = instances("core")
LOGGER = "reservation_credits.rankings.greenest"
WINDY_TUESDAY = """time,intensity
2027-01-01,300
2027-01-05T02:00,20
2027-01-05T04:00,100
2027-01-05T06:00,300
2027-01-07,300
"""


class GreenestTest(WorldCase):
    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory()), "intensity.csv")
        self.path.write_text(WINDY_TUESDAY)
        # It is the default ranking here, so that refusals use it too.
        rankings = {"earliest": Greenest({"intensity_file": str(self.path)})}
        self.open(site(), site(name="away"), rankings=rankings)
        self.fund()

    def best(self, kinds=(OfferKind.LATER,), **request):
        offer = self.quote(CORE, at(0), at(3), kinds, **request).offers[0]
        return offer.site, offer.span.start

    def test_it_is_usable_only_with_a_file(self):
        self.assertFalse(Greenest({}).is_usable)
        self.assertTrue(Greenest({"intensity_file": "not-there-yet.csv"}).is_usable)

    def test_the_slot_with_the_lowest_mean_is_found_and_comes_first(self):
        self.assertEqual(("home", at(2, 4)), self.best())

    def test_a_slot_is_proposed_within_the_deadline(self):
        self.assertEqual(("home", at(0, 4)), self.best(deadline=at(3, 4)))

    def test_a_green_time_that_is_taken_gives_way_to_the_next_free_one(self):
        self.occupy(whole_hosts(3), at(0, 4), at(3, 4))
        self.assertEqual(("home", at(3, 4)), self.best())

    def test_each_site_goes_by_its_own_column_or_the_default(self):
        for header, best in (
            ("Home,Away", "away"),
            ("away,home", "home"),
            ("home,default", "away"),
        ):
            self.path.write_text(f"time,{header}\n2027-01-01,300,50\n2027-02-01,300,50\n")
            self.assertEqual(best, self.best(tuple(OfferKind))[0])

    def test_a_site_with_no_column_comes_last_and_is_logged_once(self):
        self.path.write_text("time,home,moon\n2027-01-01,300,50\n")
        with self.assertLogs(LOGGER) as logs:
            offers = [self.quote(CORE, at(0), at(3), tuple(OfferKind)).offers for _ in range(2)]
        self.assertEqual(["away", "away"], [each[-1].site for each in offers])
        self.assertRegex("".join(logs.output), "^WARNING[^ ]* file .* no column for site away$")
        self.assertEqual(1, len(logs.output))

    def test_a_changed_file_is_read_again(self):
        self.best()
        self.path.write_text(WINDY_TUESDAY.replace("01-05", "01-03") + "\n")
        self.assertEqual(("home", at(2, 2)), self.best())

    def test_a_series_that_has_run_out_leaves_the_earliest_first(self):
        self.path.write_text(WINDY_TUESDAY.replace("2027", "2026"))
        self.assertEqual(("home", at(3)), self.best())

    def test_a_file_that_goes_bad_is_logged_once_and_the_last_good_series_stays(self):
        self.best()
        for spoil, cause in (
            (lambda: self.path.write_text(WINDY_TUESDAY + "2027-01-08,high\n"), "line 7: 'high'"),
            (lambda: self.path.write_bytes(bytes(range(256))), "no line has a time"),
            (self.path.unlink, "No such file"),
            (self.path.mkdir, "Is a directory"),
        ):
            with self.subTest(cause), self.assertLogs(LOGGER) as logs:
                spoil()
                self.assertEqual([("home", at(2, 4))] * 2, [self.best(), self.best()])
                (line,) = logs.output
                self.assertIn(cause, line)

    def test_without_any_file_bookings_and_refusals_work_until_one_comes(self):
        self.path.unlink()
        self.book(whole_hosts(3), at(0), at(1))
        with self.assertLogs(LOGGER), self.refused(NoCapacity, "next slot starts on .* 01:00"):
            self.book(CORE, at(0), at(3))
        self.assertEqual(("home", at(1)), self.best())
        self.path.write_text(WINDY_TUESDAY)
        self.assertEqual(("home", at(2, 4)), self.best())
