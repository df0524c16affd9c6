"""The report's page in Chromium. These tests need the browser, but no cloud."""

import shutil
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import sync_playwright

from reservation_credits.osc.report import page
from reservation_credits.osc.report.statement import Line
from reservation_credits.tests import reports

MARKUP = "</title></svg><img src=x onerror=\"document.title='run'\"><script>alert(1)</script>&amp;"
A4_TEXT_WIDTH = 688


class ReportPageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        playwright = cls.enterClassContext(sync_playwright())
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        cls.browser = playwright.chromium.launch(executable_path=chromium)
        cls.addClassCleanup(cls.browser.close)

    def show(self, report, statement=()):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "report.html"
        path.write_text(page.render(report, statement), encoding="utf-8")
        # Without the page's own policy, which would hide a failure to escape.
        tab = self.browser.new_page(bypass_csp=True, offline=True)
        self.addCleanup(tab.close)
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(path.as_uri())
        self.assertEqual([path.as_uri()], requests)
        self.assertEqual(0, tab.locator("script, img, link").count())
        return tab

    def test_the_figures_and_their_bars_agree(self):
        report = reports.report(["astro", "bio", "chem"])
        total = report.totals[0]
        tab = self.show(report)
        row = tab.locator("#summary tbody tr").first
        self.assertIn(f"{total.granted:,}\t{total.used:,.0f}", row.inner_text())
        used, whole = (row.locator(part).bounding_box()["width"] for part in (".used", ".bar"))
        self.assertAlmostEqual(total.used / total.granted, used / whole, places=2)
        january, february = (
            tab.locator(".months .used").nth(index).bounding_box()["height"] for index in (0, 1)
        )
        self.assertAlmostEqual(2, february / january, places=1)

    def test_a_name_that_holds_html_is_text(self):
        tab = self.show(reports.report([MARKUP, "astro"]))
        self.assertEqual(MARKUP, tab.locator(".projects td").first.inner_text())

    def test_a_statement_that_holds_html_is_text(self):
        line = Line(time=reports.START, kind="grant", reason=MARKUP, unit="gpu-hours", amount=5)
        tab = self.show(reports.report([MARKUP]), [line])
        self.assertIn(MARKUP, tab.title())
        self.assertIn(f"{MARKUP}\t5.00", tab.locator(".statement").inner_text())

    def test_a_thousand_projects_fit_across_a_sheet_of_paper(self):
        names = ["x" * 64, *(f"project-{number}" for number in range(999))]
        tab = self.show(reports.report(names, units=["cpu-hours"]))
        self.assertEqual(1000, tab.locator(".projects tbody tr").count())
        tab.emulate_media(media="print")
        tab.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
        self.assertEqual(A4_TEXT_WIDTH, tab.evaluate("document.documentElement.scrollWidth"))

    def test_an_empty_report_says_so(self):
        self.assertIn("No credit was granted", self.show(reports.report([])).inner_text("main"))
