import csv
import tempfile
from pathlib import Path
from unittest import mock

from reservation_credits.client import committee, errors
from reservation_credits.tests import sheets
from reservation_credits.tests.functional.cli import ALLOCATOR, TODAY, CliTestCase
from reservation_credits.tests.unit.test_osc_plugin import modules_loaded_by

YEAR = TODAY.year + 1
HEADER = ["Project", "Unit", "Amount", "Start", "End", "Reference"]


class ImportTest(CliTestCase):
    def setUp(self):
        super().setUp()
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "awards.xlsx"
        self.command = f"credit grant import {self.path}"

    def save(self, *awards):
        span = [f"1 January {YEAR}", f"31/12/{YEAR}"]
        rows = [[self.project, unit, amount, *span, name] for unit, amount, name in awards]
        sheets.workbook(Awards=[HEADER, *rows]).save(self.path)

    def amounts(self):
        return [grant["Amount"] for grant in self.json("credit grant list")]

    def test_a_dry_run_shows_the_conversion_and_the_instants(self):
        self.save(("core-years", 2, "RAC-1"))
        result = self.run_as(ALLOCATOR, f"{self.command} --dry-run")
        self.assertRegex(
            result.out,
            rf"2 core-years x 8,760 h \| +17520 \| cpu-hours .* {YEAR + 1}-01-01 00:00 UTC",
        )
        self.assertIn("Dry run, nothing saved: 1 new", result.err)
        self.assertEqual([], self.amounts())

    def test_a_repeat_changes_nothing_and_an_edit_updates(self):
        changes = []
        for amount in (400, 400, 500):
            self.save(("GPUh", amount, "+RAC"))
            output = self.output(f"{self.command} -f csv", ALLOCATOR)
            [change] = csv.DictReader(output.splitlines())
            changes.append((change["Action"], change["Previously"]))
        self.assertEqual([("create", ""), ("unchanged", ""), ("update", "400 gpu-hours")], changes)
        self.assertEqual("'+RAC", change["Reference"])
        self.assertEqual([500], self.amounts())

    def test_an_award_is_split(self):
        self.save(("GPUh", 400, "RAC-1"))
        self.assertIn("needs --split", self.refusal(f"{self.command} --carry-over 25", ALLOCATOR))
        self.output(f"{self.command} --split quarters --carry-over 25%", ALLOCATOR)
        self.assertEqual([100] * 4, self.amounts())

    def test_a_row_that_the_service_refuses_is_placed_and_nothing_is_imported(self):
        self.save(("cores", 1, "RAC-1"), ("GPUh", 1, "RAC-1"), ("GPU hours", 2, "RAC-1"))
        self.assertIn("Row 4, column F (Reference)", self.refusal(self.command, ALLOCATOR))
        self.assertEqual([], self.amounts())

    def test_a_name_in_two_domains_names_the_option(self):
        # Only Keystone has domains, so its objection is stood in for.
        bad = errors.BadRow(2, "project_id", "several domains have it; say astro@DOMAIN")
        objection = errors.InvalidInput(mock.Mock(headers={}), mock.Mock(rows=[bad]))
        self.save(("GPUh", 1, "RAC-1"))
        with mock.patch.object(committee.GrantImports, "create", side_effect=objection):
            message = self.refusal(self.command, ALLOCATOR)
        self.assertRegex(message, r"Row 2, column A \(Project\): .* --project-domain")

    def test_a_member_cannot_import(self):
        self.save(("GPUh", 1, "RAC-1"))
        self.assertIn("allow", self.refusal(self.command))
        self.assertEqual([], self.amounts())

    def test_loading_the_commands_loads_none_of_their_libraries(self):
        modules = "reservation_credits.osc.grant_import, reservation_credits.osc.report"
        self.assertEqual(set(), modules_loaded_by(modules) & {"openpyxl", "tqdm", "mako"})
