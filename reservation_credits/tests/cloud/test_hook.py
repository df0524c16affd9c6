"""Leases that are sent straight to Blazar."""

import uuid

from reservation_credits.tests.cloud.base import SERVICE, wait_until
from reservation_credits.tests.cloud.booking_case import (
    HOUR,
    BookingCase,
    blazar_date,
    flavors,
    hosts,
    minute_after,
    now,
    virtual,
    when,
)
from tools.loopback import layout, rest, service


def call_hook(name, user, **payload):
    context = {"project_id": user.project_id, "user_id": user.user_id, "region_name": layout.REGION}
    url = f"{layout.url(SERVICE)}/v1/enforcement/{name}"
    return rest.request("POST", url, {"context": context, **payload}, {"X-Auth-Token": "loopback"})


class CreateTest(BookingCase):
    def test_each_kind_of_lease_becomes_a_booking(self):
        for n, (reservations, cost) in enumerate(
            [
                ([flavors("gpu1", 2), flavors("small")], {"cpu-hours": 36, "gpu-hours": 4}),
                ([virtual(3, vcpus=4, affinity=False)], {"cpu-hours": 24}),
                ([hosts(1, 5)], {"cpu-hours": 192, "gpu-hours": 8}),
            ]
        ):
            start = self.day + 5 * n * HOUR
            lease = self.lease(*reservations, start=start)
            booking = self.await_booking(lease, status="scheduled", origin="blazar", cost=cost)
            self.assertEqual(
                (start, self.user.user_id), (when(booking["start"]), booking["user_id"])
            )
            self.assertEqual(cost["cpu-hours"], self.spent())
            self.user("DELETE", "blazar", f"/leases/{lease['id']}")
            self.await_booking(lease, status="cancelled")
            self.assertEqual(0, self.spent())

    def test_it_can_be_changed_and_cancelled_like_any_booking(self):
        lease = self.lease(flavors("gpu1", 2), flavors("small"))
        booking = self.change(self.await_booking(lease, status="scheduled"), duration_minutes=60)
        self.assertEqual(
            ({"cpu-hours": 18, "gpu-hours": 2}, [lease["id"]]),
            (booking["cost"], booking["lease_ids"]),
        )
        self.user("DELETE", SERVICE, f"/v1/bookings/{booking['id']}")
        self.assertEqual(([], 0), (self.leases(), self.spent()))

    def test_a_project_that_is_short_is_told_by_how_much(self):
        poor = self.funded_project({"cpu-hours": 3})
        self.assertRefused(self.try_lease(flavors("small"), user=poor), 400, "short of 1 cpu-hours")
        self.assertRefused(
            self.try_lease(flavors("small"), user=self.new_project()), 400, "no grant"
        )

    def test_a_full_cloud_names_the_next_slot(self):
        self.lease(hosts(3))
        next_slot = blazar_date(self.day + 2 * HOUR)
        self.assertRefused(self.try_lease(hosts(1)), 400, f"the next slot starts on {next_slot}")

    def test_reservations_of_one_lease_may_not_pile_onto_a_host(self):
        outcome = self.try_lease(flavors("large", 2), flavors("small", 3))
        self.assertRefused(outcome, 400, "one lease for each reservation")
        self.assertEqual(([], 0), (self.leases(), self.spent()))

    def test_virtual_instances_may_not_be_counted_once_per_host(self):
        self.lease(virtual(4, vcpus=8))
        self.assertRefused(self.try_lease(virtual(9, vcpus=8)), 400, "the next slot")
        self.assertRefused(self.try_lease(virtual(2, vcpus=8)), 400, "has no room for it")
        self.await_spent(64)

    def test_flavors_are_not_offered_beside_a_virtual_lease(self):
        self.await_booking(self.lease(virtual(1, vcpus=1)), status="scheduled")
        self.assertRefused(self.try_booking(("small", 1)), 409, "beside a virtual:instance lease")

    def test_room_that_was_just_given_back_can_be_leased_at_once(self):
        for _ in range(3):
            self.user("DELETE", "blazar", f"/leases/{self.lease(flavors('gpu1', 4))['id']}")
        self.await_spent(0)

    def test_a_lease_that_blazar_then_fails_to_make_costs_nothing(self):
        # Blazar checks this date only after the hook has answered.
        status, _ = self.try_lease(flavors("gpu1", 4), before_end_date="2020-01-01 00:00")
        self.assertEqual(403, status)
        self.await_spent(0)
        self.assertEqual(["failed"], [booking["status"] for booking in self.bookings()])
        self.lease(flavors("gpu1", 4))

    def test_nothing_that_a_user_can_send_skips_the_charge(self):
        ours = self.book(("small", 1))
        self.user("DELETE", SERVICE, f"/v1/bookings/{ours['id']}")
        guess = {"id": ours["lease_ids"][0], "reservation_credits_secret": str(uuid.uuid4())}
        self.assertRefused(self.try_lease(flavors("small"), **guess), 400, "expired")
        backdated = self.try_lease(flavors("small"), created_at="2020-01-01 00:00:00")
        self.assertRefused(backdated, 400, "created_at cannot be set")

        self.lease(flavors("small"), id=ours["lease_ids"][0])
        wait_until(lambda: self.bookings("status=scheduled"), "a second booking")
        self.assertEqual(4, self.spent())

    def test_a_lease_pays_from_when_it_really_starts(self):
        early = {"event_type": "start_lease", "time": blazar_date(now() + HOUR), "status": "UNDONE"}
        lease = self.lease(flavors("small"), start=when(early["time"]) + 8 * HOUR, events=[early])
        self.await_booking(lease, status="scheduled", cost={"cpu-hours": 20})

    def test_a_lease_of_only_a_floating_ip_passes_free(self):
        nobody = self.new_project()
        lease = {
            "name": "address",
            "start_date": self.day.isoformat(),
            "end_date": (self.day + HOUR).isoformat(),
            "reservations": [
                {"resource_type": "virtual:floatingip", "amount": 1, "allocations": []}
            ],
        }
        self.assertEqual(204, call_hook("check-create", nobody, lease=lease).status)
        self.assertEqual([], self.bookings(user=nobody))


class UpdateTest(BookingCase):
    def test_a_waiting_flavor_lease_is_saved_from_its_own_update(self):
        lease = self.lease(flavors("small"))
        outcome = self.try_update(lease, end_date=self.day + 3 * HOUR)
        self.assertRefused(outcome, 400, "openstack booking set")
        self.assertEqual(["PENDING"], [each["status"] for each in self.leases()])

    def test_an_extension_is_charged_and_limited_by_credit(self):
        self.user = self.funded_project({"cpu-hours": 10})
        lease = self.lease(flavors("small"), start="now")
        start = when(self.await_booking(lease, status="active")["start"])
        self.assertEqual(200, self.try_update(lease, end_date=start + 4 * HOUR)[0])
        outcome = self.try_update(lease, end_date=start + 6 * HOUR)
        self.assertRefused(outcome, 400, "short of 2 cpu-hours")
        self.assertEqual(200, self.try_update(lease, end_date=start + HOUR)[0])
        self.await_spent(2)

        self.user("DELETE", "blazar", f"/leases/{lease['id']}")
        ended = self.await_booking(lease, status="ended")
        self.assertEqual(round(2 * (when(ended["end"]) - start) / HOUR, 6), self.spent())

    def test_host_leases_move_and_grow(self):
        lease = self.lease(hosts(1, condition=["<", "$memory_mb", "200000"]))
        reservation = {"id": lease["reservations"][0]["id"], "min": 2, "max": 2}
        self.assertEqual(200, self.try_update(lease, reservations=[reservation])[0])
        dates = {"start_date": self.day + HOUR, "end_date": self.day + 4 * HOUR}
        self.assertEqual(200, self.try_update(lease, **dates)[0])
        self.await_booking(lease, cost={"cpu-hours": 192})
        self.await_spent(192)

    def test_a_virtual_lease_may_not_grow_past_its_host(self):
        self.lease(virtual(3, vcpus=8))
        lease = self.lease(virtual(1, vcpus=4))
        reservation = {"id": lease["reservations"][0]["id"]}
        self.assertEqual(200, self.try_update(lease, reservations=[reservation | {"amount": 2}])[0])
        outcome = self.try_update(lease, reservations=[reservation | {"amount": 3}])
        self.assertRefused(outcome, 400, "no room")
        self.await_spent(64)

    def test_an_extension_that_another_filter_refuses_costs_nothing(self):
        lease = self.lease(hosts(1))
        spent = self.await_booking(lease, status="scheduled")["cost"]["cpu-hours"]
        # The order of Blazar's filters is arbitrary, so the call is made as it would make it.
        current = self.leases()[0] | {"status": "UPDATING"}
        change = {"end_date": (self.day + 9 * HOUR).isoformat()}
        answer = call_hook("check-update", self.user, current_lease=current, lease=change)
        self.assertEqual(204, answer.status)
        self.assertGreater(self.spent(), spent)
        self.await_spent(spent)


class EndTest(BookingCase):
    def test_word_of_the_end_refunds_nothing_while_the_lease_lives(self):
        lease = self.lease(flavors("small"))
        self.await_booking(lease, status="scheduled")
        for _ in range(2):
            self.assertEqual(204, call_hook("on-end", self.user, lease=lease).status)
        service.sync()
        self.assertEqual(("scheduled", 4), (self.bookings()[0]["status"], self.spent()))

    def test_a_lease_that_runs_out_is_charged_once_however_often_its_end_is_told(self):
        lease = self.lease(flavors("large"), start="now", end_date=blazar_date(minute_after(25)))
        cost = self.await_booking(lease, status="active")["cost"]
        self.assertEqual(cost, self.await_booking(lease, timeout=180, status="ended")["cost"])
        for _ in range(2):
            self.assertEqual(204, call_hook("on-end", self.user, lease=self.leases()[0]).status)
        service.sync()
        self.assertEqual(
            ([cost], round(cost["cpu-hours"], 6)),
            ([b["cost"] for b in self.bookings()], self.spent()),
        )
