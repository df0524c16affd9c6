"""Blazar with this service's plugin in place of its own."""

import subprocess
import uuid
from collections import Counter

from reservation_credits.tests.cloud import test_crashes, test_offers, test_races
from reservation_credits.tests.cloud.base import wait_until
from reservation_credits.tests.cloud.booking_case import (
    HOUR,
    BookingCase,
    blazar_date,
    flavors,
    minute_after,
    now,
    when,
)
from tools.loopback import blazar, daemons, layout, service


class PluginCase(BookingCase):
    plugin = True

    def placement_of(self, lease):
        names = {
            h["id"]: h["service_name"] for h in self.admin("GET", "blazar", "/os-hosts")["hosts"]
        }
        listed = self.admin("GET", "blazar", f"/os-hosts/allocations?lease_id={lease['id']}")
        return Counter(
            names[host["resource_id"]]
            for host in listed["allocations"]
            for _ in host["reservations"]
        )

    def boot(self, flavor_id, count):
        [image] = self.user("GET", "glance", "/v2/images")["images"]
        server = {
            "name": "job",
            "flavorRef": flavor_id,
            "imageRef": image["id"],
            "networks": "none",
        }
        body = {"server": server | {"min_count": count, "max_count": count}}
        self.user("POST", "nova", "/servers", body, OpenStack_API_Version="compute 2.37")

    def await_servers(self, count):
        def statuses():
            return [s["status"] for s in self.user("GET", "nova", "/servers/detail")["servers"]]

        wait_until(lambda: "BUILD" not in statuses(), "the servers to be built")
        self.assertEqual(["ACTIVE"] * count, statuses())


class PlacementTest(PluginCase):
    def test_all_that_fits_is_accepted(self):
        self.lease(flavors("small", 17))
        self.lease(flavors("small", 31))
        self.assertRefused(self.try_lease(flavors("small")), 400, "the next slot")

    def test_gpus_are_not_stranded(self):
        self.assertNotIn("gpu-a", self.placement_of(self.lease(flavors("large", 2))))
        self.assertNotIn("gpu-a", self.placement_of(self.lease(flavors("large", 2))))
        self.lease(flavors("gpu1", 4))

    def test_affinity_and_anti_affinity(self):
        apart = self.lease(flavors("small", 3) | {"affinity": False})
        self.assertEqual([1, 1, 1], list(self.placement_of(apart).values()))
        self.lease(flavors("small", 10))
        together = self.book({"flavor": "small", "count": 8, "affinity": True})
        self.assertEqual([8], list(self.placement_of({"id": together["lease_ids"][0]}).values()))
        self.assertIs(True, together["items"][0]["affinity"])
        self.assertRefused(self.try_lease(flavors("small", 4) | {"affinity": False}), 400, "never")

    def test_gpus_on_child_providers_and_pci_devices_are_counted(self):
        self.configure_service(f"site:{layout.REGION}.pci_aliases=a100:PGPU")
        [root] = self.admin("GET", "placement", "/resource_providers?name=cpu-b")[
            "resource_providers"
        ]
        self.addCleanup(service.sync)
        for n, stock in enumerate([{"VGPU": {"total": 2}}, *[{"PGPU": {"total": 1}}] * 2]):
            child = {"name": f"cpu-b_{n}", "parent_provider_uuid": root["uuid"]}
            child = self.admin("POST", "placement", "/resource_providers", child)
            path = f"/resource_providers/{child['uuid']}"
            self.addCleanup(self.admin, "DELETE", "placement", path)
            body = {"resource_provider_generation": 0, "inventories": stock}
            self.admin("PUT", "placement", f"{path}/inventories", body)
        vgpu = self.new_flavor({"resources:VGPU": "1"})
        pci = self.new_flavor({"pci_passthrough:alias": "a100:2"})
        service.sync()
        for name, fitting in ((vgpu, 2), (pci, 1)):
            self.assertEqual(
                {"cpu-b": fitting}, self.placement_of(self.lease(flavors(name, fitting)))
            )
            self.assertRefused(self.try_lease(flavors(name)), 400, "GPU")
        self.await_spent(8, "gpu-hours")
        blazar.remove_leases(self.admin)

    def new_flavor(self, specs):
        name = f"device-{uuid.uuid4().hex[:8]}"
        flavor = {"id": name, "name": name, "vcpus": 1, "ram": 512, "disk": 1}
        self.admin("POST", "nova", "/flavors", {"flavor": flavor})
        self.addCleanup(self.admin, "DELETE", "nova", f"/flavors/{name}")
        self.admin("POST", "nova", f"/flavors/{name}/os-extra_specs", {"extra_specs": specs})
        return name

    def test_its_owner_can_move_a_waiting_lease_to_other_hosts(self):
        lease = self.lease(flavors("large", 2))
        before = self.placement_of(lease)
        self.lease(flavors("large", 2), start=self.day + 5 * HOUR)
        dates = {"start_date": self.day + 5 * HOUR, "end_date": self.day + 8 * HOUR}
        self.assertEqual(200, self.try_update(lease, **dates)[0])
        self.await_booking(lease, cost={"cpu-hours": 96})
        self.assertNotEqual(before, self.placement_of(lease))

    def test_a_booking_is_resized_in_its_own_lease(self):
        booking = self.book(("gpu1", 3))
        for count in (4, 2):
            changed = self.change(booking, items=[{"flavor": "gpu1", "count": count}])
            [lease] = self.leases()
            self.assertEqual(booking["lease_ids"], changed["lease_ids"])
            self.assertEqual(
                (count, 2 * count), (lease["reservations"][0]["amount"], self.spent("gpu-hours"))
            )

    def test_switching_keeps_every_lease(self):
        ours = self.lease(flavors("small", 17))
        service.use_plugin(False)
        theirs = self.lease(flavors("small", 16))
        service.use_plugin(True)
        self.lease(flavors("small", 15))
        for lease in (ours, theirs):
            self.assertEqual(200, self.try_update(lease, end_date=self.day + HOUR)[0])
        self.await_spent(2 * (17 + 16 + 2 * 15))

    def test_the_service_will_not_trust_a_plugin_that_is_not_there(self):
        self.configure_blazar("manager.plugins=physical.host.plugin,flavor.instance.plugin")
        self.assertRefused(self.try_lease(flavors("small")), 400, "not using the booking service's")

    def test_it_refuses_to_load_on_a_blazar_that_it_does_not_know(self):
        program = (
            "from blazar.plugins.flavor.flavor_plugin import FlavorPlugin\n"
            "FlavorPlugin.reserve_resource = lambda self, reservation_id, values: None\n"
            "import reservation_credits_blazar.plugin"
        )
        command = [layout.VENV / "bin/python", "-c", program]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertIn("reserve_resource works differently", done.stderr)
        self.assertNotEqual(0, done.returncode)


class RunningTest(PluginCase):
    def test_servers_boot_in_a_mixed_lease_and_in_leases_that_follow_one_another(self):
        handover = minute_after(50)
        first = self.lease(flavors("gpu1", 4), start="now", end_date=blazar_date(handover))
        second = self.lease(flavors("gpu1", 3), start=handover)
        platform = self.lease(flavors("large", 2), flavors("small", 3), start="now")
        for lease in (first, platform):
            self.await_booking(lease, status="active")
            for reservation in lease["reservations"]:
                self.boot(reservation["flavor_id"], reservation["amount"])
        self.await_servers(9)

        # With the service away, nothing can be made or changed, but leases end and start.
        daemons.stop("credits-api", "credits-worker")
        self.assertRefused(self.try_lease(flavors("small")), 400, "service is not answering")
        refused = self.try_update(platform, end_date=now() + 5 * HOUR)
        self.assertRefused(refused, 400, "service is not answering")
        expected = {first["id"]: "TERMINATED", second["id"]: "ACTIVE", platform["id"]: "ACTIVE"}
        wait_until(
            lambda: {each["id"]: each["status"] for each in self.leases()} == expected, timeout=180
        )
        self.await_servers(5)
        daemons.start("credits-api", "credits-worker")

        booking = self.await_booking(second, status="active")
        self.assertEqual(handover, when(booking["start"]))
        self.change(booking, items=[{"flavor": "gpu1", "count": 4}])
        self.boot(booking["items"][0]["reserved_flavor_id"], 4)
        self.await_servers(9)


class RaceTest(test_races.RaceTest):
    plugin = True


class CrashTest(test_crashes.CrashTest):
    plugin = True


class OffersTest(test_offers.OffersTest):
    plugin = True

    def prepare_blazar(self):
        """The plugin needs the hook."""
