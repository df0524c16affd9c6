import csv

import yaml

from reservation_credits.tests.functional.cli import ADMIN, ALLOCATOR, CliTestCase, at


class CreditCommandsTest(CliTestCase):
    def test_a_grant_is_created_changed_and_revoked_by_its_reference(self):
        grant = self.json(
            f"credit grant create --project {self.project} --unit gpu-hours --amount 500 "
            f"--start {at(30)[:10]} --end {at(120)[:10]} --reference RAC-17",
            ALLOCATOR,
        )
        self.assertEqual(
            (500, at(30), "future"), (grant["amount"], grant["start"], grant["status"])
        )
        self.assertEqual(grant, self.json("credit grant show RAC-17"))
        changed = self.json("credit grant set RAC-17 --amount 650.5 --reason top-up", ALLOCATOR)
        self.assertEqual(650.5, changed["available"])
        self.assertIn("revoked", self.output("credit grant revoke RAC-17 --reason over", ALLOCATOR))
        entries = self.json("credit entry list --grant RAC-17 --since=-1h", ALLOCATOR)
        self.assertEqual(
            [("grant", 500), ("adjustment", 150.5), ("revocation", -650.5)],
            [(entry["Kind"], entry["Amount"]) for entry in entries],
        )
        self.assertEqual(["top-up", "over"], [entry["Reason"] for entry in entries[1:]])

    def test_a_shared_reference_is_told_apart_by_unit(self):
        gpu = self.grant("gpu-hours", 1, reference="RAC-18")
        cpu = self.grant("cpu-hours", 2, reference="RAC-18")
        message = self.refusal("credit grant show RAC-18")
        self.assertIn(gpu["id"], message)
        self.assertIn(cpu["id"], message)
        self.assertEqual(cpu["id"], self.json("credit grant show RAC-18 --unit cpu-hours")["id"])

    def test_the_balance_has_a_row_for_each_unit_in_every_format(self):
        self.fund()
        self.book("training", day=52, count=4, hours=24)
        self.assertRegex(
            self.output("credit balance show"), r"\| gpu-hours \| +500 \| +0 \| +96 \| +404 \|"
        )
        self.assertCountEqual(
            ["cpu-hours 4232", "gpu-hours 404"],
            self.output("credit balance show -f value -c unit -c available").splitlines(),
        )
        rows = yaml.safe_load(
            self.output(f"credit balance show --project {self.project} -f yaml", ADMIN)
        )
        self.assertCountEqual([96, 768], [row["reserved"] for row in rows])

    def test_a_project_with_no_grant_is_told_so(self):
        self.assertIn("No grant is valid", self.run_as(None, "credit balance show").err)

    def test_csv_holds_no_formula(self):
        grant = self.grant("gpu-hours", 5, reference="=1+1")
        for command, column in (("list", "Reference"), (f"show {grant['id']}", "reference")):
            [row] = csv.DictReader(self.output(f"credit grant {command} -f csv").splitlines())
            self.assertEqual("'=1+1", row[column])

    def test_a_new_unit_and_rate_are_listed(self):
        self.output("credit unit create big-hours --description 'Large servers'", ADMIN)
        self.assertIn("Large servers", self.output("credit unit list"))
        self.output(
            "credit rate create --flavor large --unit big-hours --amount 0.000125 --start +200d",
            ADMIN,
        )
        self.assertRegex(self.output("credit rate list"), r"large .* 0\.000125 \| big-hours")

    def test_flavors_are_listed_with_their_prices(self):
        self.assertRegex(self.output("booking flavor list"), r"large .*VCPU=16.* 16 cpu-hours")

    def test_a_member_cannot_grant(self):
        command = f"credit grant create --project {self.project} --unit gpu-hours --amount 1"
        self.refusal(f"{command} --duration 1d")
        self.assertEqual([], self.json("credit grant list"))

    def test_a_domain_is_sent_with_the_projects_name(self):
        debug = self.run_as(ADMIN, "--debug credit balance show --project a --project-domain b").err
        self.assertIn("project_id=a%40b", debug)
