"""Leases in states that the real Blazar reaches only by a fault or by an odd request."""

import json

import testtools

from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.leases import Phase
from reservation_credits.domain.spans import HOUR, moment_of
from reservation_credits.sites.blazar.documents import LeaseReader
from reservation_credits.sites.blazar.flavors import flavor_from
from reservation_credits.tests.world import T0


def stamp(minute):
    return f"{moment_of(minute):%Y-%m-%dT%H:%M:%S}.000000"


def event(kind, minute, status="UNDONE", updated=None):
    when = updated and stamp(updated)
    return {
        "event_type": f"{kind}_lease",
        "time": stamp(minute),
        "status": status,
        "updated_at": when,
    }


def hosts(name="r1", status="pending", **properties):
    sizes = {"resource_type": "physical:host", "min": 1, "max": 1}
    return {
        "id": name,
        "status": status,
        **sizes,
        **{k: json.dumps(v) for k, v in properties.items()},
    }


def read(status, at, *reservations, start="UNDONE", end="UNDONE", extra=(), placed=True):
    document = {
        "id": "lease",
        "name": "lease",
        "project_id": "astro",
        "user_id": "alice",
        "status": status,
        "start_date": stamp(T0 + HOUR),
        "end_date": stamp(T0 + 3 * HOUR),
        "created_at": stamp(T0),
        "reservations": reservations or [hosts()],
        "events": [
            event("start", T0 + HOUR, start),
            event("end", T0 + 3 * HOUR, end, T0 + 3 * HOUR),
            *extra,
        ],
    }
    return LeaseReader({}, 60).lease(document, {"r1": {"a": 1}} if placed else {}, (T0 + at) * 60)


class PhaseTest(testtools.TestCase):
    def test_only_a_lease_that_can_never_start_is_dead(self):
        for expected, lease in (
            (Phase.CREATING, read("CREATING", 0)),
            (Phase.DEAD, read("CREATING", 2)),
            (Phase.DEAD, read("DELETING", 2)),
            (Phase.WAITING, read("UPDATING", 2)),
            (Phase.DEAD, read("UPDATING", 61)),
            (Phase.WAITING, read("ERROR", 59)),
            (Phase.DEAD, read("ERROR", 61)),
            (Phase.DEAD, read("ERROR", 61, hosts(status="error"), start="ERROR")),
            (Phase.RUNNING, read("ERROR", 61, start="DONE")),
            (Phase.OVER, read("ERROR", 200, start="DONE", end="ERROR", placed=False)),
        ):
            self.assertEqual(expected, lease.phase, lease)

    def test_a_lease_that_started_in_part_is_running(self):
        address = {
            "id": "ip",
            "resource_type": "virtual:floatingip",
            "amount": 1,
            "status": "error",
        }
        lease = read(
            "ERROR", 61, hosts(status="active"), hosts("r2", "error"), address, start="ERROR"
        )
        self.assertEqual(
            (Phase.RUNNING, True, True), (lease.phase, lease.degraded, lease.has_extras)
        )
        self.assertEqual([False, True], [each.never_started for each in lease.reservations])

    def test_events_of_the_owners_making_win_no_free_time(self):
        extra = [event("start", 0), event("end", T0, "DONE", updated=T0 + 61)]
        lease = read("TERMINATED", 200, start="DONE", end="DONE", extra=extra)
        self.assertEqual((T0, (T0 + 3 * HOUR) * 60), (lease.span.start, lease.ended_at))
        self.assertTrue(read("ACTIVE", 200, start="DONE").stuck)


class NeedTest(testtools.TestCase):
    def test_properties_are_read_as_blazar_reads_them_and_without_the_steering(self):
        nested = ["and", ["and", ["=", "$rack", "r1"], ["=", "$row", "2"]], [">", "$vcpus", "8"]]
        wanted = hosts(resource_properties=nested, hypervisor_properties=["!=", "$id", "b"])
        self.assertEqual(
            (Condition("rack", "==", "r1"), Condition("vcpus", ">", "8")),
            read("PENDING", 0, wanted).reservations[0].need.conditions,
        )

    def test_a_flavor_asks_for_what_its_extra_specs_say(self):
        specs = {
            "hw:cpu_policy": "dedicated",
            "resources:DISK_GB": "0",
            "resources1:VGPU": "1",
            "pci_passthrough:alias": "a100:2, nic",
            "trait:CUSTOM_OLD": "forbidden",
        }
        document = {"id": 1, "name": "f", "vcpus": 4, "ram": 512, "disk": 9, "extra_specs": specs}
        flavor = flavor_from(document, {"a100": "PGPU"})
        expected = {"PCPU": 4, "MEMORY_MB": 512, "VGPU": 1, "PGPU": 2, "PCI_NIC": 1}
        self.assertEqual((expected, ("!CUSTOM_OLD",)), (flavor.resources, flavor.traits))
        self.assertEqual(("PCI_NIC", "PGPU", "VGPU"), flavor.unseen)
