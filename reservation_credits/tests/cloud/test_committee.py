"""The committee's work where it depends on the real Keystone and Blazar."""

import uuid

from reservation_credits.tests.cloud.base import SERVICE, Api
from reservation_credits.tests.cloud.booking_case import HOUR, BookingCase, hosts


class TestCommittee(BookingCase):
    def try_import(self, project, reference="RAC-17"):
        row = {
            "row": 7,
            "project_id": project,
            "unit": "cpu-hours",
            "amount": 10,
            "start": self.day.isoformat(),
            "end": (self.day + 24 * HOUR).isoformat(),
            "reference": reference,
        }
        body = {"grant_import": {"rows": [row]}}
        return Api("allocator").send("POST", SERVICE, "/v1/grant-imports", body)

    def imported(self, *award):
        status, reply = self.try_import(*award)
        self.assertEqual(200, status, reply)
        [row] = reply["grant_import"]["rows"]
        return row["action"], row["project_id"]

    def namesake_in_new_domain(self, name):
        """Return the domain's name and the project's id."""
        body = {"domain": {"name": f"domain-{uuid.uuid4().hex[:12]}"}}
        domain = self.admin("POST", "keystone", "/domains", body)["domain"]
        body = {"project": {"name": name, "domain_id": domain["id"]}}
        return domain["name"], self.admin("POST", "keystone", "/projects", body)["project"]["id"]

    def test_an_import_finds_a_project_in_any_letter_case(self):
        name, project_id = self.user.account.project, self.user.project_id
        self.assertEqual(("create", project_id), self.imported(name.upper()))
        self.assertEqual(("unchanged", project_id), self.imported(name.title(), "rac-17"))

    def test_a_name_in_two_domains_needs_its_domain(self):
        name = self.user.account.project
        domain, namesake_id = self.namesake_in_new_domain(name)
        refusal = self.try_import(name)
        self.assertRefused(refusal, 400, "row 7")
        self.assertRefused(refusal, 400, f"{name}@DOMAIN")
        self.assertEqual(("create", namesake_id), self.imported(f"{name}@{domain}"))
        self.assertEqual(("create", self.user.project_id), self.imported(f"{name}@Default"))

    def test_a_cap_stops_a_lease_sent_straight_to_blazar(self):
        name = self.user.account.user
        cap = {"user_id": name, "unit": "cpu-hours", "amount": 1}
        self.new_user(self.user, "manager")("POST", SERVICE, "/v1/caps", {"cap": cap})
        self.assertRefused(self.try_lease(hosts(1)), 400, f"the cap of 1 cpu-hours on {name}")
        self.assertEqual(([], 0), (self.leases(), self.spent()))
