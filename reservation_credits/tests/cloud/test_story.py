"""From a committee's grant to a researcher's refund, with the real CLI and Keystone tokens."""

import json

from reservation_credits.tests.cloud.base import wait_until
from reservation_credits.tests.cloud.booking_case import (
    HOUR,
    MINUTE,
    BookingCase,
    minute_after,
    now,
    when,
)


class StoryTest(BookingCase):
    credit = {}

    def test_grant_book_boot_and_finish_early(self):
        alice = self.user
        quarter = ["--start", "now", "--end", (now() + 90 * 24 * HOUR).date()]
        for unit, amount in (("gpu-hours", 500), ("cpu-hours", 5000)):
            award = ["--project", alice.account.project, "--unit", unit, "--amount", amount]
            self.openstack("allocator", "credit", "grant", "create", *award, *quarter)
        training = ["booking", "create", "training", "--flavor", "gpu1", "--count", 4]

        refused = self.openstack(alice, *training, "--duration", "6d", check=False)
        self.assertNotEqual(0, refused.returncode)
        self.assertIn("short of 76 gpu-hours", refused.stderr)

        # Somebody else has a GPU for a little longer.
        bob = self.funded_project({"cpu-hours": 10, "gpu-hours": 10})
        other = self.book(
            ("gpu1", 1),
            start="now",
            end=minute_after(20).isoformat(),
            duration_minutes=None,
            user=bob,
        )
        refused = self.openstack(alice, *training, "--duration", "2d", check=False)
        next_slot = when(other["end"]) + MINUTE
        self.assertNotEqual(0, refused.returncode)
        self.assertIn(f"the next slot starts on {next_slot:%Y-%m-%d %H:%M}", refused.stderr)

        slot = ["--start", next_slot.isoformat(), "--duration", "2d"]
        booking = self.openstack_json(alice, *training, *slot)
        self.assertEqual({"cpu-hours": 1536, "gpu-hours": 192}, booking["cost"])
        listed = self.openstack_json(alice, "reservation", "lease", "list")
        self.assertEqual(booking["lease_ids"], [lease["id"] for lease in listed])

        booking = self.await_booking(booking, timeout=240, status="active")
        flavor = booking["items"][0]["reserved_flavor_id"]
        boot = ["--flavor", flavor, "--image", "blank", "--no-network", "--min", 4, "--max", 4]
        self.openstack(alice, "--os-compute-api-version", "2.37", "server", "create", *boot, "job")
        wait_until(lambda: self.server_statuses() == ["ACTIVE"] * 4, "4 active servers")

        before = now()
        self.openstack(alice, "booking", "cancel", "training")
        ended = self.await_booking(booking, status="ended")
        self.assertTrue(before <= when(ended["end"]) <= now() + MINUTE, ended)
        self.assertEqual(([], []), (self.server_statuses(), self.leases()))
        minutes = (when(ended["end"]) - when(ended["start"])) // MINUTE
        shown = self.openstack(alice, "credit", "balance", "show", "--format", "json").stdout
        self.assertEqual(
            {"cpu-hours": (300_000 - 32 * minutes) / 60, "gpu-hours": (30_000 - 4 * minutes) / 60},
            {row["unit"]: row["available"] for row in map(_lower, json.loads(shown))},
        )

    def server_statuses(self):
        return [s["status"] for s in self.user("GET", "nova", "/servers/detail")["servers"]]


def _lower(row):
    return {key.lower(): value for key, value in row.items()}
