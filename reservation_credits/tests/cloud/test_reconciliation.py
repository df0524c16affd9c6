"""What reconciliation puts right when the hook or the notifications did not."""

import subprocess

from reservation_credits.tests.cloud.base import SERVICE, wait_until
from reservation_credits.tests.cloud.booking_case import (
    HOUR,
    BookingCase,
    flavors,
    hosts,
    now,
)
from tools import checkout
from tools.loopback import daemons, fill, layout, service


def upgrade_check():
    command = [checkout.BIN / f"{SERVICE}-status", "--config-file", layout.SERVICE_CONF]
    done = subprocess.run([*command, "upgrade", "check"], capture_output=True, text=True)
    return done.returncode, " ".join(done.stdout.replace("|", " ").split())


class WithoutTheWorkerTest(BookingCase):
    def test_reconciliation_alone_reaches_the_same_state(self):
        kept, dropped = (self.lease(hosts(1), start=self.day + n * 5 * HOUR) for n in range(2))
        self.await_booking(dropped, status="scheduled")
        daemons.stop("credits-worker")
        self.user("DELETE", "blazar", f"/leases/{dropped['id']}")
        self.try_update(kept, end_date=self.day + HOUR)
        new = self.lease(flavors("small"), start=self.day + 10 * HOUR)
        service.sync()
        expected = [
            ([kept["id"]], "scheduled"),
            ([dropped["id"]], "cancelled"),
            ([new["id"]], "scheduled"),
        ]
        reconciled = self.bookings()
        self.assertEqual(expected, [(b["lease_ids"], b["status"]) for b in reconciled])
        self.assertEqual(36, self.spent())

        # The notifications now arrive, late, and change nothing.
        daemons.start("credits-worker")
        wait_until(lambda: "Success" in upgrade_check()[1].rpartition("notifications")[2])
        self.assertEqual(reconciled, self.bookings())

    def test_the_gate_opens_by_itself(self):
        daemons.stop("credits-worker")
        self.lease(flavors("large"))
        self.book(("large", 1))
        self.assertEqual(["scheduled"] * 2, [booking["status"] for booking in self.bookings()])


class WithoutTheHookTest(BookingCase):
    credit = {"cpu-hours": 50}
    expects_overbooking = True

    def test_what_slips_past_is_charged_reported_and_left_working(self):
        self.configure_blazar(
            "enforcement.enabled_filters=", "oslo_messaging_notifications.driver=noop"
        )
        code, report = upgrade_check()
        self.assertEqual(2, code)
        self.assertIn("does not call the hook", report)
        self.assertIn("notifications do not arrive", report)

        lease = self.lease(flavors("large", 2), flavors("small", 3))
        service.sync()
        self.await_booking(lease, status="scheduled", origin="unchecked", cost={"cpu-hours": 76})
        [balance] = self.user("GET", SERVICE, "/v1/balances")["balances"]
        self.assertEqual(-26, balance["available"])
        self.assertEqual(["overbooked", "unchecked"], [each["kind"] for each in self.problems()])
        self.assertEqual(["PENDING"], [each["status"] for each in self.leases()])

        # A booking that runs into a lease that has not been heard of still gets its offers.
        rich = self.funded_project({"cpu-hours": 1000, "gpu-hours": 1000})
        self.lease(flavors("gpu1", 4), start=self.day + 5 * HOUR)
        outcome = self.try_booking(("gpu1", 1), start=self.day + 5 * HOUR, user=rich)
        self.assertRefused(outcome, 409, '"later"')
        self.assertEqual(0, self.spent(user=rich))


class ChangesInTheCloudTest(BookingCase):
    def test_leases_older_than_the_service_take_room_and_are_not_charged(self):
        fill.fill(5, 20)
        service.sync()
        path = "/v1/bookings?all_projects=true&status=scheduled"
        adopted = self.admin("GET", SERVICE, path)["bookings"]
        self.assertEqual([("adopted", {})] * 20, [(b["origin"], b["cost"]) for b in adopted])
        gpus = next(b for b in adopted if b["items"][0]["flavor"] == "gpu1")
        [calendar] = self.user("GET", SERVICE, f"/v1/capacity?flavor=gpu1&start={gpus['start']}")[
            "capacity"
        ]
        self.assertEqual(8, calendar["total"])
        self.assertLessEqual(calendar["periods"][0]["free"], 8 - gpus["items"][0]["count"])

    def test_a_failed_host_is_reported_and_healing_is_followed(self):
        booking = self.book({"hosts": 1})
        [[name]] = self.host_names(booking)
        self.addCleanup(service.sync)
        self.addCleanup(self.edit_blazar, "update computehosts set reservable = 1")
        self.edit_blazar(f"update computehosts set reservable = 0 where service_name = '{name}'")
        service.sync()
        self.assertEqual([("host_lost", name)], [(p["kind"], p["host"]) for p in self.problems()])
        self.assertRefused(self.try_booking({"hosts": 3}, start=self.day + 9 * HOUR), 409, "only 2")

        spare = "(select id from computehosts where service_name = 'gpu-a')"
        self.edit_blazar(f"update computehost_allocations set compute_host_id = {spare}")
        service.sync()
        self.assertEqual(([["gpu-a"]], []), (self.host_names(booking), self.problems()))
        self.assertEqual((64, 0), (self.spent(), self.spent("gpu-hours")))

        self.edit_blazar("delete from computehost_allocations")
        self.edit_blazar("update reservations set missing_resources = 1")
        service.sync()
        self.assertEqual((0, ["degraded"]), (self.spent(), [p["kind"] for p in self.problems()]))

    def test_a_change_in_placement_changes_what_is_offered(self):
        [provider] = self.admin("GET", "placement", "/resource_providers?name=cpu-b")[
            "resource_providers"
        ]
        child = {"name": "cpu-b_gpu", "parent_provider_uuid": provider["uuid"]}
        child = self.admin("POST", "placement", "/resource_providers", child)
        path = f"/resource_providers/{child['uuid']}"
        self.addCleanup(service.sync)
        self.addCleanup(self.admin, "DELETE", "placement", path)
        stock = {"resource_provider_generation": 0, "inventories": {"VGPU": {"total": 2}}}
        self.admin("PUT", "placement", f"{path}/inventories", stock)
        service.sync()
        booking = self.book({"hosts": 1, "resources": {"VGPU": 1}})
        self.assertEqual({"cpu-hours": 64, "gpu-hours": 4}, booking["cost"])

    def test_a_lease_that_fails_to_start_is_refunded_and_removed(self):
        booking = self.book(("small", 1))
        [lease_id], flavor = booking["lease_ids"], booking["items"][0]["reserved_flavor_id"]
        self.admin("DELETE", "nova", f"/flavors/{flavor}")
        start = f"{now():%F %T}"
        self.edit_blazar(
            f"update leases set start_date = '{start}' where id = '{lease_id}';"
            f"update events set time = '{start}' where event_type = 'start_lease'"
        )
        self.await_booking(booking, status="failed")
        wait_until(lambda: not self.leases(), "the lease to be removed")
        self.assertEqual(0, self.spent())

    def test_a_wired_cloud_passes_the_upgrade_check(self):
        report = upgrade_check()[1]
        self.assertIn("enforcement hook Result: Success", report)
        self.assertIn("notifications Result: Success", report)
        self.assertEqual([], self.leases(self.admin))
