import csv
import tempfile
from pathlib import Path

from reservation_credits.tests.functional.cli import ALLOCATOR, CliTestCase, at

SHOW = f"credit report show --start {at(0)}"


class ReportTest(CliTestCase):
    def setUp(self):
        super().setUp()
        self.grant("gpu-hours", 500, reference="=<b>RAC")
        self.grant("cpu-hours", 5000)

    def test_each_breakdown_counts_a_booking_once(self):
        self.book("training", day=71, hours=3)
        for by in ("project", "user", "site", "month", "unit"):
            rows = self.json(f"{SHOW} --unit gpu-hours --by {by}")
            self.assertEqual(3, sum(row["Reserved"] for row in rows), by)

    def test_a_statement_ends_at_the_balance(self):
        self.book("training", day=72, hours=3)
        output = self.output(f"{SHOW} --statement --unit gpu-hours -f csv")
        first, *_, last = csv.DictReader(output.splitlines())
        self.assertEqual(("'=<b>RAC", 497), (first["Reference"], float(last["Balance"])))

    def test_a_statement_is_of_one_project(self):
        self.project += "-b"
        self.grant("gpu-hours", 1)
        self.assertIn("--project", self.refusal(f"{SHOW} --statement", ALLOCATOR))

    def test_a_projects_page_has_its_statement(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        command = f"{SHOW} --project {self.project} --html {folder}"
        self.assertRegex(self.output(f"{command}/r.html", ALLOCATOR), r"gpu-hours \| +500 \|")
        self.assertIn("=&lt;b&gt;RAC", (folder / "r.html").read_text("utf-8"))
        self.assertIn("Cannot write", self.refusal(command, ALLOCATOR))
