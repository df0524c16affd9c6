import types
import unittest
from datetime import timedelta

import msgspec

from reservation_credits.client.committee_models import MonthSpending, Outcome
from reservation_credits.osc.report import charts, page
from reservation_credits.osc.report.statement import statement
from reservation_credits.tests import reports


def day(number):
    return reports.START + timedelta(days=number)


def entry(number, kind, amount, grant_id, unit="gpu-hours"):
    notes = dict.fromkeys(("booking_id", "actor", "reason"))
    return types.SimpleNamespace(
        created_at=day(number), kind=kind, amount=amount, grant_id=grant_id, unit=unit, **notes
    )


def grant(id, status, available, end):
    return types.SimpleNamespace(
        id=id, reference=id, unit="gpu-hours", status=status, available=available, end=day(end)
    )


class StatementTest(unittest.TestCase):
    def lines(self, entries, grants):
        lines = statement(entries, grants, reports.START, reports.END)
        return [(line.kind, line.amount, line.balance) for line in lines]

    def test_the_lines_of_each_unit_add_up_to_what_is_left(self):
        entries = [
            entry(-9, "grant", 100, "Q1"),
            entry(-8, "grant", 50, "Q2"),
            entry(5, "charge", -30, "Q1"),
            entry(6, "grant", 7, "C", unit="cpu-hours"),
            entry(100, "charge", -0.1, "Q2"),
            entry(400, "charge", -1, "Q2"),
        ]
        grants = [grant("Q1", "expired", 70, end=90), grant("Q2", "current", 48.9, end=500)]
        self.assertEqual(
            [
                ("grant", 7, 7),
                ("brought forward", 150, 150),
                ("charge", -30, 120),
                ("expiry", -70, 50),
                ("charge", -0.1, 49.9),
            ],
            self.lines(entries, grants),
        )

    def test_a_grant_entered_late_does_not_expire_before_it_is_made(self):
        self.assertEqual(
            [("grant", 5, 5), ("expiry", -5, 0)],
            self.lines([entry(20, "grant", 5, "old")], [grant("old", "expired", 5, end=10)]),
        )


class ChartTest(unittest.TestCase):
    def test_a_debt_does_not_stretch_the_bar(self):
        overdrawn = Outcome("gpu-hours", 100, 150, 50, 0, -100, None, None)
        self.assertEqual(
            [charts.Segment("used", 0, 75), charts.Segment("reserved", 75, 25)],
            charts.shares(overdrawn),
        )

    def test_the_scale_is_round_and_holds_the_tallest_month(self):
        chart = charts.by_month([MonthSpending("2027-04", "gpu-hours", 300, 450, 100, 0)])
        self.assertEqual([0, 200, 400, 600], [hours for hours, _ in chart.levels])
        self.assertEqual(50, chart.columns[0].even_burn)

    def test_ten_idle_years_have_a_dozen_labels(self):
        chart = charts.by_month([MonthSpending("2027-04", "gpu-hours", 0, 0, 0, 0)] * 120)
        self.assertEqual(12, sum(bool(column.label) for column in chart.columns))


class PageTest(unittest.TestCase):
    def test_names_stay_text(self):
        for names in (["<i>\u202e"], ["<i>\u202e", "astro"], [f"<i>\u202e{n}" for n in range(30)]):
            html = page.render(reports.report(names))
            self.assertIn("&lt;i&gt;\\u202e", html)
            self.assertNotIn("<i>", html)

    def test_a_project_without_a_name_goes_by_its_id(self):
        report = reports.report(["astro"])
        nameless = [msgspec.structs.replace(each, project_name=None) for each in report.projects]
        html = page.render(msgspec.structs.replace(report, projects=nameless))
        self.assertIn("Credit report for id-astro", html)
