"""Bookings through this service's API, as leases in a real Blazar."""

import uuid

from reservation_credits.tests.cloud.base import SERVICE, Api, wait_until
from reservation_credits.tests.cloud.booking_case import (
    HOUR,
    MINUTE,
    BookingCase,
    flavors,
    now,
    when,
)
from tools import checkout
from tools.loopback import daemons, layout, rest, service


class CreateTest(BookingCase):
    def test_each_item_becomes_a_lease_and_is_charged_once(self):
        booking = self.book(("large", 2), ("small", 3), ("gpu1", 1), name="mixed 🚀" + "x" * 90)
        self.assertEqual(sorted(booking["lease_ids"]), sorted(each["id"] for each in self.leases()))
        self.assertEqual(3, len(booking["lease_ids"]))
        service.sync()
        self.assertEqual([booking], self.bookings())
        self.assertEqual((92, 2), (self.spent(), self.spent("gpu-hours")))

        self.user("DELETE", SERVICE, f"/v1/bookings/{booking['id']}")
        self.assertEqual("cancelled", self.bookings()[0]["status"])
        self.assertEqual(([], 0), (self.leases(), self.spent()))

    def test_items_are_rolled_back_together(self):
        name = f"brief-{uuid.uuid4().hex[:8]}"
        flavor = {"id": name, "name": name, "vcpus": 1, "ram": 512, "disk": 1}
        self.admin("POST", "nova", "/flavors", {"flavor": flavor})
        # A new flavor is found at once, and stays known for a while after it is deleted.
        first = wait_until(lambda: self.try_booking((name, 1), start=self.day - 5 * HOUR)[0] == 201)
        self.assertTrue(first)
        self.admin("DELETE", "nova", f"/flavors/{name}")

        status, reply = self.try_booking(("gpu1", 4), (name, 1))
        self.assertIn(status, (400, 409, 503), reply)
        self.await_spent(0, "gpu-hours")
        self.assertEqual((1, 2), (len(self.leases()), self.spent()))

    def test_whole_hosts_are_steered_away_from_gpus_that_nobody_asked_for(self):
        self.book(("small", 20), start=self.day - 10 * HOUR)
        # Blazar alone would now choose the GPU host, the only one that has never been reserved.
        booking = self.book({"hosts": 1})
        self.assertEqual({"cpu-hours": 64}, booking["cost"])

        gpus = self.book({"hosts": 1, "traits": ["CUSTOM_A100"]})
        self.assertEqual({"cpu-hours": 64, "gpu-hours": 8}, gpus["cost"])
        self.assertEqual([["gpu-a"]], self.host_names(gpus))
        self.assertRefused(self.try_booking({"hosts": 2}), 409, "no_capacity")
        self.assertNotIn("gpu-a", str([self.leases(), self.bookings()]))

    def test_offers_follow_what_blazar_will_take(self):
        self.book(("small", 17))
        capacity = self.user(
            "GET", SERVICE, f"/v1/capacity?flavor=small&step_minutes=60&start={self.day:%F}"
        )
        self.assertEqual(16, capacity["capacity"][0]["periods"][0]["free"])

        status, reply = self.try_booking(("small", 32))
        self.assertEqual(409, status)
        offers = {offer["kind"]: offer for offer in reversed(reply["errors"][0]["alternatives"])}
        self.assertEqual([{"flavor": "small", "count": 16}], offers["fewer"]["items"])
        self.assertEqual(self.day + 2 * HOUR + MINUTE, when(offers["later"]["start"]))
        for kind in ("fewer", "later"):
            booking = {key: offers[kind][key] for key in ("site", "start", "end", "items")}
            made = self.user("POST", SERVICE, "/v1/bookings", {"booking": booking})["booking"]
            self.assertEqual(offers[kind]["cost"], made["cost"])

    def test_a_repeat_makes_no_second_lease(self):
        booking = self.book(("small", 1), id=f"mine-{uuid.uuid4()}")
        status, reply = self.try_booking(("small", 1), id=booking["id"])
        self.assertEqual((200, booking, 1), (status, reply["booking"], len(self.leases())))

    def test_an_unreachable_cloud_is_not_called_full_and_costs_nothing(self):
        daemons.stop("blazar")
        booking_id = str(uuid.uuid4())
        self.assertRefused(self.try_booking(("small", 1), id=booking_id), 503, "site_unavailable")
        self.assertEqual(0, self.spent())
        question = {"items": [{"flavor": "small"}], "duration_minutes": 60}
        self.assertTrue(
            self.user("POST", SERVICE, "/v1/alternatives", question)["requested"]["fits"]
        )
        daemons.start("blazar")
        self.assertEqual("scheduled", self.book(("small", 1), id=booking_id)["status"])

    def test_a_private_flavor_is_only_for_its_projects(self):
        name = f"private-{uuid.uuid4().hex[:8]}"
        flavor = {"id": name, "name": name, "vcpus": 1, "ram": 512, "disk": 1}
        self.admin(
            "POST", "nova", "/flavors", {"flavor": flavor | {"os-flavor-access:is_public": False}}
        )
        self.addCleanup(self.admin, "DELETE", "nova", f"/flavors/{name}")
        access = {"addTenantAccess": {"tenant": self.user.project_id}}
        self.admin("POST", "nova", f"/flavors/{name}/action", access)
        service.sync()
        self.book((name, 1))
        self.assertRefused(self.try_booking((name, 1), user=Api("bob")), 400, "no flavor")
        self.assertNotIn(name, str(Api("bob")("GET", SERVICE, "/v1/capacity")))

    def test_a_pci_alias_is_not_free_by_accident(self):
        name = f"pci-{uuid.uuid4().hex[:8]}"
        flavor = {"id": name, "name": name, "vcpus": 1, "ram": 512, "disk": 1}
        self.admin("POST", "nova", "/flavors", {"flavor": flavor})
        self.addCleanup(self.admin, "DELETE", "nova", f"/flavors/{name}")
        specs = {"extra_specs": {"pci_passthrough:alias": "fpga:2"}}
        self.admin("POST", "nova", f"/flavors/{name}/os-extra_specs", specs)
        service.sync()
        self.assertRefused(self.try_booking((name, 1)), 403, "PCI_FPGA, which has no rate")

    def test_an_application_credential_is_told_why_it_cannot_book(self):
        path = f"/users/{self.user.user_id}/application_credentials"
        wanted = {"application_credential": {"name": "ci", "unrestricted": True}}
        made = self.user("POST", "keystone", path, wanted)["application_credential"]
        identity = {
            "methods": ["application_credential"],
            "application_credential": {"id": made["id"], "secret": made["secret"]},
        }
        url = f"{layout.endpoint('keystone')}/auth/tokens"
        reply = rest.request("POST", url, {"auth": {"identity": identity}})
        self.user.token = reply.headers["X-Subject-Token"]
        self.assertRefused(self.try_booking(("small", 1)), 403, "application credential")
        self.assertEqual(0, self.spent())


class ChangeTest(BookingCase):
    def test_a_waiting_booking_that_fills_its_host_can_move_and_grow_longer(self):
        booking = self.book(("gpu1", 4))
        moved = self.change(booking, start=self.day + HOUR)
        longer = self.change(moved, duration_minutes=180, name="renamed")
        [lease] = self.leases()
        self.assertEqual(
            ([lease["id"]], "PENDING", "renamed", self.day + HOUR, self.day + 4 * HOUR, 12),
            (
                longer["lease_ids"],
                lease["status"],
                lease["name"],
                when(lease["start_date"]),
                when(lease["end_date"]),
                self.spent("gpu-hours"),
            ),
        )
        # Blazar could not start the lease if the project still had access to its flavor.
        path = f"/flavors/{longer['items'][0]['reserved_flavor_id']}/os-flavor-access"
        self.assertEqual([], self.admin("GET", "nova", path)["flavor_access"])

    def test_a_waiting_booking_is_replaced_when_it_needs_other_hosts_or_counts(self):
        booking = self.book(("large", 2))
        self.book(("large", 2), start=self.day + 10 * HOUR)
        moved = self.change(booking, start=self.day + 10 * HOUR)
        resized = self.change(moved, items=[{"flavor": "large", "count": 1}])
        self.assertEqual(
            3, len({*booking["lease_ids"], *moved["lease_ids"], *resized["lease_ids"]})
        )
        self.assertEqual((2, 96), (len(self.leases()), self.spent()))

    def test_a_refused_move_leaves_the_booking_as_it_was(self):
        booking = self.book(("gpu1", 3))
        self.book(("gpu1", 2), start=self.day + 10 * HOUR)
        self.assertRefused(self.try_change(booking, start=self.day + 9 * HOUR), 409, '"later"')
        self.assertEqual(booking, self.bookings()[0])

    def test_a_running_booking_extends_exactly_as_far_as_promised(self):
        booking = self.book(("gpu1", 3), start="now")
        self.book(("gpu1", 2), start=now() + 10 * HOUR)
        booking = self.await_booking(booking, status="active")
        path = f"/v1/bookings/{booking['id']}/extension"
        limit = when(self.user("GET", SERVICE, path)["extension"]["latest_end"])
        self.assertRefused(self.try_change(booking, end=limit + MINUTE), 409, "room only until")
        self.assertEqual(limit, when(self.change(booking, end=limit)["end"]))
        shorter = self.change(booking, duration_minutes=60)
        self.assertEqual(3, shorter["cost"]["gpu-hours"])
        grown = self.try_change(booking, items=[{"flavor": "gpu1", "count": 4}])
        self.assertRefused(grown, 409, "make another booking")

    def test_whole_hosts_can_be_added_and_given_up(self):
        booking = self.book({"hosts": 1})
        self.assertEqual({"cpu-hours": 128}, self.change(booking, items=[{"hosts": 2}])["cost"])
        moved = self.change(booking, start=self.day + HOUR, items=[{"hosts": 1}])
        self.assertEqual((booking["lease_ids"], 64), (moved["lease_ids"], self.spent()))

    def test_cancelling_while_the_lease_starts_is_a_conflict_to_retry(self):
        booking = self.book(("small", 1))
        path, where = f"/v1/bookings/{booking['id']}", f"where id = '{booking['lease_ids'][0]}'"
        self.edit_blazar(f"update leases set status = 'STARTING' {where}")
        reply = self.user.request("DELETE", SERVICE, path)
        self.assertEqual((409, "2", 4), (reply.status, reply.headers["Retry-After"], self.spent()))
        self.edit_blazar(f"update leases set status = 'PENDING' {where}")
        self.user("DELETE", SERVICE, path)
        self.assertEqual(0, self.spent())

    def test_an_admin_can_cancel_for_a_project(self):
        booking = self.book(("small", 1))
        self.admin("DELETE", SERVICE, f"/v1/bookings/{booking['id']}")
        refund = self.user("GET", SERVICE, "/v1/entries")["entries"][-1]
        self.assertEqual(
            ("refund", 4, self.admin.user_id), (refund["kind"], refund["amount"], refund["actor"])
        )


class MaintenanceTest(BookingCase):
    def test_blazar_is_kept_off_a_host_under_maintenance(self):
        hit = self.book(("small", 1))
        [[host]] = self.host_names(hit)
        window = {
            "hosts": [host],
            "start": self.day.isoformat(),
            "end": (self.day + 9 * HOUR).isoformat(),
        }
        path = "/v1/maintenance-windows"
        window = self.admin("POST", SERVICE, path, {"maintenance_window": window})[
            "maintenance_window"
        ]
        self.addCleanup(self.admin.send, "DELETE", SERVICE, f"{path}/{window['id']}")
        self.assertEqual([hit["id"]], window["booking_ids"])

        later = self.day + 4 * HOUR
        wait_until(lambda: self.try_booking(("small", 1), start=later)[0] == 201, "the other hosts")
        self.assertNotEqual([[host]], self.host_names(self.bookings()[-1]))
        self.assertRefused(self.try_booking({"hosts": 3}, start=self.day + 7 * HOUR), 409, "later")

        self.admin("DELETE", SERVICE, f"{path}/{window['id']}")
        wait_until(lambda: len(self.leases(self.admin)) == 2, "the service's own lease to go")
        self.book({"hosts": 3}, start=self.day + 7 * HOUR)


class SeveralSitesTest(BookingCase):
    def test_sites_share_a_balance_and_one_that_is_down_stops_no_other(self):
        inventory = checkout.ROOT / "etc/reservation-credits/inventory.yaml"
        self.configure_service(
            f"DEFAULT.sites={layout.REGION},annex,lost",
            f"site:annex.inventory_file={inventory}",
            "site:lost.driver=blazar",
            "site:lost.region_name=Nowhere",
        )
        self.assertRefused(self.try_booking(("gpu1", 1), site="lost"), 503, "site_unavailable")
        self.await_booking(self.lease(flavors("gpu1", 4)), status="scheduled")
        offers = self.try_booking(("gpu1", 4))[1]["errors"][0]["alternatives"]
        [there] = [offer for offer in offers if offer["kind"] == "other_site"]
        self.assertEqual(("annex", self.day), (there["site"], when(there["start"])))

        daemons.stop("blazar")
        booking = self.book(("gpu1", 4), site="annex")
        self.assertEqual(16, self.spent("gpu-hours"))
        self.user("DELETE", SERVICE, f"/v1/bookings/{booking['id']}")
        daemons.start("blazar")
