"""Caps at each door, the largest share, supply, and the lookup of many projects."""

from unittest import mock

import testtools
from keystoneauth1.session import Session

from reservation_credits.domain.projects import Project
from reservation_credits.domain.spans import DAY
from reservation_credits.sites.keystone import KeystoneDirectory
from reservation_credits.tests.functional import samples
from reservation_credits.tests.functional.committee import amounts, row, send
from reservation_credits.tests.functional.embedded import ADMIN, ALLOCATOR, MEMBER, Embedded


class TestCaps(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.service = self.useFixture(Embedded(samples.SETTINGS, blazar=True))
        self.service.grant("astro", "cpu-hours", 1000)
        self.service.grant("astro", "gpu-hours", 1000)

    def cap(self, amount, **span):
        cap = {"user_id": "alice", "unit": "cpu-hours", "amount": amount, **span}
        self.service.request("POST", "/v1/caps", "mona:astro:manager", {"cap": cap})

    def test_a_booking_can_shrink_but_not_grow_past_the_cap(self):
        booking = self.service.book(MEMBER, {"flavor": "small"})
        self.cap(1)
        shrunk, grown = (
            self.service.request(
                "PATCH",
                f"/v1/bookings/{booking['id']}",
                MEMBER,
                {"booking": {"duration_minutes": minutes}},
            )
            for minutes in (45, 60)
        )
        self.assertEqual(200, shrunk.status_code)
        self.assertIn("0.5 cpu-hours over the cap of 1 cpu-hours on alice", grown.text)
        self.service.book("ann:astro:member", {"flavor": "large"})

    def test_offers_are_affordable_only_after_the_cap_ends(self):
        self.cap(0, end="2027-01-05")
        body = {"items": [{"flavor": "small"}], "duration_minutes": 60}
        answer = self.service.request("POST", "/v1/alternatives", MEMBER, body).json
        self.assertFalse(answer["requested"]["affordable"])
        starts = [each["start"] for each in answer["alternatives"] if each["affordable"]]
        self.assertEqual("2027-01-05T00:00:00Z", min(starts))

    def test_the_hook_refuses_a_lease_over_the_cap(self):
        self.cap(1)
        path = "/v1/enforcement/check-create"
        reply = self.service.request("POST", path, "for-blazar", samples.BODIES[f"POST {path}"])
        self.assertIn("over the cap", reply.json["message"])

    def test_a_lease_that_is_still_on_its_way_counts_against_the_cap(self):
        self.cap(40)
        path = "/v1/enforcement/check-create"
        first = samples.BODIES[f"POST {path}"]
        self.assertEqual(204, self.service.request("POST", path, "for-blazar", first).status_code)
        body = {"booking": {"items": [{"flavor": "large"}], "duration_minutes": 60}}
        self.assertIn(
            "over the cap", self.service.request("POST", "/v1/bookings", MEMBER, body).text
        )


class TestPlanning(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.service = self.useFixture(Embedded())

    def test_an_instance_pays_for_its_largest_share_and_a_host_for_itself(self):
        rate = {"resource_class": "VCPU", "unit": "cpu-hours", "amount": 1, "largest_share": True}
        self.service.create("/v1/rates", ADMIN, rate=rate)
        tariff = self.service.world.core.site("home").tariff
        now, memory = self.service.world.core.minute(), {"VCPU": 2, "MEMORY_MB": 262144}
        prices = [tariff.per_minute(None, memory, now, whole_host=each) for each in (False, True)]
        self.assertEqual([{"cpu-hours": 32 * 10**6}, {"cpu-hours": 2 * 10**6}], prices)

    def test_a_cut_spares_the_floor_and_supply_leaves_out_maintenance(self):
        sizes = enumerate((50, 120, 1000), 2)
        send(self.service, *(row(size, n, project_id=f"p{n}") for n, size in sizes))
        window = {"hosts": ["cpu-a"], "start": "2027-03-01", "end": "2027-03-02"}
        self.service.create("/v1/maintenance-windows", ADMIN, maintenance_window=window)
        path = "/v1/supply?unit=cpu-hours&cut_percent=50&floor=100"
        supply = self.service.request("GET", path, ALLOCATOR).json["supply"]
        self.assertEqual([50, 100, 500], [award["after_cut"] for award in supply["awards"]])
        [year] = supply["periods"]
        self.assertEqual(
            (96 * 8760 - 32 * 24, 1170, 650), (year["supply"], year["granted"], year["after_cut"])
        )

    def test_a_new_split_loses_no_credit_that_was_carried_over(self):
        send(self.service, row(1200), split="months", carry_over_percent=25)
        self.service.world.wait(32 * DAY)
        self.service.world.use_cases.moves.carry_over()
        reply = send(self.service, row(1200), split="quarters")
        self.assertEqual(1200, sum(amounts(self.service)))
        self.assertIn("has to stay", reply["errors"][0]["detail"])

    def test_a_part_that_is_given_more_time_carries_over_at_its_new_end(self):
        moves, terms = self.service.world.use_cases.moves, {"reference": "a"}
        short = row(100, end="2027-02-01", **terms)
        send(self.service, short, split="quarters", carry_over_percent=25)
        self.service.world.wait(32 * DAY)
        moves.carry_over()
        send(self.service, row(400, **terms))
        self.service.world.wait(60 * DAY)
        moves.carry_over()
        self.assertEqual([75, 125, 100, 100], amounts(self.service))

    def test_credit_runs_out_at_the_rate_so_far(self):
        self.service.grant("astro", "cpu-hours", 480)
        self.service.book(MEMBER, {"flavor": "core"}, start="2027-01-01", duration_minutes=10 * DAY)
        self.service.world.wait(10 * DAY - 1)
        [total] = self.service.request("GET", "/v1/report", MEMBER).json["report"]["totals"]
        self.assertEqual((4.5, "2027-01-21T00:00:00Z"), (total["pace"], total["runs_out"]))


class TestManyProjects(testtools.TestCase):
    def test_two_calls_to_keystone_find_any_number(self):
        projects = [("1", "astro", "d1"), ("2", "bio", "d1"), ("3", "bio", "d2")]
        projects += [("4", "chem", "d1"), ("5", "Chem", "d1")]
        listing = {
            "projects": [dict(zip(("id", "name", "domain_id"), p, strict=True)) for p in projects],
            "domains": [{"id": "d1", "name": "north"}, {"id": "d2", "name": "south"}],
        }
        session = mock.Mock(Session, **{"request.return_value.json.return_value": listing})
        wanted = ["Astro", "BIO@South", "bio", "geo", "Chem", "CHEM"]
        found = KeystoneDirectory(session, "public").find_all(wanted)
        self.assertEqual(Project("5", "Chem"), found["Chem"])
        self.assertIn("could be 'Chem' or 'chem'", str(found["CHEM"]))
        self.assertEqual(2, session.request.call_count)
        self.assertEqual([Project("1", "astro"), Project("3", "bio")], [*found.values()][:2])
        self.assertIn("say bio@DOMAIN", str(found["bio"]))
        self.assertIn("no project 'geo'", str(found["geo"]))
