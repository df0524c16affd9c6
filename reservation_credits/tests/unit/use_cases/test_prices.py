"""What a booking costs."""

from dataclasses import replace

from reservation_credits.domain.errors import NoCapacity, Unpriced
from reservation_credits.domain.inventory import Resource
from reservation_credits.domain.ledger import Unit
from reservation_credits.tests.unit.use_cases.case import (
    WorldCase,
    at,
    in_hours,
    offered,
    site,
    whole_hosts,
)
from reservation_credits.tests.world import BOB, flavor, host, instances

CORE = instances("core")
FPGA_SITE = site(
    host("fpga", VCPU=8, CUSTOM_FPGA=1), flavors=(flavor("fpga1", VCPU=1, CUSTOM_FPGA=1),)
)


class PriceTest(WorldCase):
    def open(self, *sites):
        super().open(*sites)
        self.fund()

    def cost(self, need, start, end):
        return in_hours(self.book(need, start, end).cost)

    def test_minutes_are_not_rounded_to_hours(self):
        self.assertEqual(1 / 6, self.cost(instances("gpu1"), at(1), at(1) + 10)["gpu-hours"])
        for n in range(1, 6):
            self.book(instances("gpu1"), at(1) + 10 * n, at(1) + 10 * n + 10)
        self.assertEqual(1, self.world.balance("gpu-hours")[2])

    def test_each_minute_pays_the_rate_that_began_last(self):
        self.set_rate(0.5, at(4), at(5))
        self.set_rate(3, at(2))
        self.assertEqual({"cpu-hours": 1 + 3 + 3 + 0.5 + 3}, self.cost(CORE, at(1), at(6)))

    def test_a_newer_rate_with_the_same_start_corrects_the_older(self):
        self.set_rate(30, at(2))
        self.set_rate(3, at(2))
        self.assertEqual({"cpu-hours": 3}, self.cost(CORE, at(2), at(3)))

    def test_the_rate_of_a_flavor_replaces_those_of_all_its_classes_while_it_lasts(self):
        self.set_rate(2, end=at(2), unit="gpu-hours", flavor="gpu1")
        self.assertEqual({"gpu-hours": 4}, self.cost(instances("gpu1", 2), at(1), at(2)))
        self.assertEqual(
            {"gpu-hours": 1, "cpu-hours": 8}, self.cost(instances("gpu1"), at(2), at(3))
        )
        self.assertEqual({"cpu-hours": 2}, self.cost(instances("small"), at(1), at(2)))

    def test_a_flavor_can_have_a_rate_in_each_of_several_units(self):
        self.cases.prices.add_unit(Unit("a100-hours"))
        self.world.grant(5, "a100-hours")
        self.set_rate(1, unit="a100-hours", flavor="gpu1")
        self.set_rate(4, flavor="gpu1")
        self.assertEqual(
            {"a100-hours": 1, "cpu-hours": 4}, self.cost(instances("gpu1"), at(1), at(2))
        )

    def test_a_rate_can_be_for_many_of_a_class(self):
        self.set_rate(0.25, resource_class="MEMORY_MB", per=1024)
        self.assertEqual({"cpu-hours": 2 + 8 * 0.25}, self.cost(instances("small"), at(1), at(2)))

    def test_a_price_that_does_not_divide_is_refunded_exactly(self):
        self.set_rate(0.333333, resource_class="MEMORY_MB", per=7)
        self.cancel(self.book(instances("small", 3), at(1), at(1) + 17))
        self.assertEqual((1_000_000, 0, 0, 1_000_000), self.world.balance())

    def test_a_class_with_no_rate_is_refused_until_it_has_one(self):
        self.open(FPGA_SITE)
        for need in (instances("fpga1"), whole_hosts()):
            with self.refused(Unpriced, "CUSTOM_FPGA, which has no rate"):
                self.book(need, at(1), at(2))
        self.set_rate(0, end=at(3), resource_class="CUSTOM_FPGA")
        self.assertEqual({"cpu-hours": 1}, self.cost(instances("fpga1"), at(1), at(2)))
        with self.refused(Unpriced):
            self.book(instances("fpga1"), at(2), at(4))

    def test_slots_are_offered_only_while_there_is_a_rate(self):
        self.open(FPGA_SITE)
        self.set_rate(1, end=at(3), resource_class="CUSTOM_FPGA")
        self.set_rate(1, at(9), at(10), resource_class="CUSTOM_FPGA")
        self.occupy(instances("fpga1"), at(0), at(2))
        offers = self.quote(instances("fpga1"), at(0), at(1)).offers
        self.assertEqual(
            [(at(2), at(3), 1, True), (at(9), at(10), 1, True)], offered(offers, "later")
        )

    def test_a_whole_host_pays_for_all_that_it_has(self):
        need = whole_hosts(resources={"CUSTOM_GPU": 1})
        self.assertEqual({"cpu-hours": 64, "gpu-hours": 8}, self.cost(need, at(1), at(3)))
        self.assertEqual({"cpu-hours": 96, "gpu-hours": 4}, self.cost(whole_hosts(3), at(3), at(4)))

    def test_a_whole_host_pays_for_its_real_cores_whatever_the_allocation_ratio(self):
        self.open(site(replace(host("a"), resources={"VCPU": Resource(8, 32, 8)})))
        self.assertEqual({"cpu-hours": 8}, self.cost(whole_hosts(), at(1), at(2)))

    def test_the_price_is_fixed_at_booking_and_only_additions_pay_a_newer_rate(self):
        booking = self.book(CORE, at(1), at(3))
        self.set_rate(5)
        self.assertEqual({"cpu-hours": 2 + 5}, in_hours(self.change(booking, end=at(4)).cost))
        grown = self.change(booking, needs=(instances("core", 2),))
        self.assertEqual({"cpu-hours": 7 + 15}, in_hours(grown.cost))
        self.assertEqual({"cpu-hours": 7}, in_hours(self.change(booking, needs=(CORE,)).cost))
        self.cancel(booking)
        self.assertEqual((1_000_000, 0, 0, 1_000_000), self.world.balance())

    def test_a_cut_drops_the_instances_that_were_added_last(self):
        self.set_rate(2, at(2))
        booking = self.book(CORE, at(1), at(3))
        self.set_rate(5)
        self.set_rate(5, at(2))
        self.change(booking, needs=(instances("core", 3),))
        self.assertEqual({"cpu-hours": 1 + 2}, in_hours(self.change(booking, needs=(CORE,)).cost))

    def test_an_exempt_project_needs_no_credit_or_rate_but_does_need_room(self):
        self.open(FPGA_SITE)
        self.assertEqual({}, self.occupy(instances("fpga1"), at(1), at(2)).cost)
        self.assertEqual([], self.entries(project_id=BOB.project_id))
        with self.refused(NoCapacity):
            self.occupy(instances("fpga1"), at(1), at(2))
