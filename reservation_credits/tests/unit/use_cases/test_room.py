"""What fits on a site's hosts."""

from dataclasses import replace

from reservation_credits.domain import conditions
from reservation_credits.domain.errors import InvalidInput, NoCapacity
from reservation_credits.domain.inventory import Resource
from reservation_credits.domain.spans import HOUR, Span
from reservation_credits.tests.unit.use_cases.case import (
    WorldCase,
    at,
    host_names,
    in_hours,
    site,
    whole_hosts,
)
from reservation_credits.tests.world import BOB, INVENTORY, T0, FixedSite, flavor, host, instances

GPU = instances("gpu1")


def gpu_host(name, gpus):
    return host(name, VCPU=64, MEMORY_MB=2**20, CUSTOM_GPU=gpus)


class RoomTest(WorldCase):
    def fits(self, need, start=T0, end=T0 + HOUR):
        return bool(self.quote(need, start, end).verdict.slot)

    def most(self, name):
        return next(n for n in range(100) if not self.fits(instances(name, n + 1)))

    def test_bookings_that_do_not_overlap_each_other_count_once(self):
        self.open(site(gpu_host("a", 2)))
        self.occupy(GPU, at(9), at(10))
        self.occupy(GPU, at(11), at(12))
        self.assertTrue(self.fits(GPU, at(9), at(12)))
        self.assertFalse(self.fits(instances("gpu1", 2), at(9), at(12)))
        self.assertTrue(self.fits(instances("gpu1", 2), at(10), at(11)))

    def test_an_instance_does_not_move_between_hosts(self):
        self.open(site(gpu_host("a", 3), replace(gpu_host("b", 3), traits=("CUSTOM_B",))))
        self.occupy(whole_hosts(traits=("!CUSTOM_B",)), at(12), at(24))
        self.occupy(whole_hosts(traits=("CUSTOM_B",)), at(0), at(12))
        self.assertTrue(self.fits(instances("gpu1", 3), at(11), at(12)))
        self.assertTrue(self.fits(instances("gpu1", 3), at(12), at(13)))
        self.assertFalse(self.fits(GPU, at(12) - 1, at(12) + 1))

    def test_an_instance_does_not_straddle_hosts(self):
        self.open(site(host("a", VCPU=3), host("b", VCPU=3), flavors=(flavor("two", VCPU=2),)))
        self.assertEqual(2, self.most("two"))

    def test_cpu_work_keeps_off_gpu_hosts_while_it_can(self):
        self.assertEqual(
            ["cpu-a", "cpu-b"], host_names(self.occupy(instances("large", 4), T0, at(1)))
        )
        self.assertEqual(4, self.most("gpu1"))

    def test_whole_hosts_and_instances_exclude_each_other(self):
        self.occupy(instances("core"), at(0), at(1))
        self.assertFalse(self.fits(whole_hosts(3)))
        self.occupy(whole_hosts(2), at(0), at(1))
        self.assertEqual(31, self.most("core"))

    def test_items_that_fit_only_in_one_packing_are_booked(self):
        flavors = (flavor("three", VCPU=3), flavor("two", VCPU=2))
        self.open(site(host("a", VCPU=7), host("b", VCPU=7), flavors=flavors))
        booking = self.world.book(instances("three", 2), instances("two", 4), caller=BOB)
        self.assertEqual([{"a": 1, "b": 1}, {"a": 2, "b": 2}], [c.hosts for c in booking.claims])

    def test_cleaning_time_is_kept_on_both_sides_and_is_not_charged(self):
        self.open(site(cleaning=15))
        self.fund()
        booking = self.book(instances("gpu1", 4), at(2), at(3))
        self.assertEqual(4, in_hours(booking.cost)["gpu-hours"])
        starts = (at(0.75), at(0.75) + 1, at(3.25) - 1, at(3.25))
        self.assertEqual([True, False, False, True], [self.fits(GPU, t, t + 60) for t in starts])

    def test_an_allocation_ratio_multiplies_room_but_not_the_largest_instance(self):
        shared = replace(host("a"), resources={"VCPU": Resource(8, 32, max_unit=8)})
        self.open(site(shared, flavors=(flavor("eight", VCPU=8), flavor("nine", VCPU=9))))
        self.assertEqual((4, 0), (self.most("eight"), self.most("nine")))

    def test_dedicated_cores_are_counted_apart_and_cost_cpu_hours(self):
        flavors = (flavor("pinned", PCPU=4), flavor("shared", VCPU=4))
        self.open(site(host("a", VCPU=4, PCPU=8), flavors=flavors))
        self.fund()
        self.assertEqual({"cpu-hours": 8}, in_hours(self.world.book(instances("pinned", 2)).cost))
        self.assertEqual((0, 1), (self.most("pinned"), self.most("shared")))

    def test_traits_are_required_or_forbidden(self):
        flavors = (
            flavor("on", ("CUSTOM_A100",), VCPU=16),
            flavor("off", ("!CUSTOM_A100",), VCPU=16),
        )
        self.open(site(flavors=flavors))
        self.assertEqual((2, 4), (self.most("on"), self.most("off")))

    def test_whole_hosts_are_chosen_by_their_properties(self):
        for expression, names in (
            (["and", [">=", "$vcpus", "9"], [">", "$memory_mb", 131072]], ["gpu-a"]),
            ('["=", "$id", "cpu-b"]', ["cpu-b"]),
            (["!=", "$id", "cpu-a"], ["cpu-b", "gpu-a"]),
        ):
            with self.subTest(expression):
                need = whole_hosts(len(names), conditions=conditions.parse(expression))
                self.assertEqual(names, sorted(self.quote(need, T0, at(1)).verdict.slot[0].hosts))
                self.assertFalse(self.fits(replace(need, count=len(names) + 1)))

    def test_a_host_that_is_not_reservable_takes_nothing(self):
        self.open(site(replace(gpu_host("a", 4), reservable=False), gpu_host("b", 1)))
        self.assertEqual(1, self.most("gpu1"))

    def test_a_private_flavor_does_not_exist_for_other_projects(self):
        secret = replace(flavor("secret", VCPU=1), projects=(BOB.project_id,))
        self.open(site(flavors=(secret, flavor("huge", VCPU=99))))
        self.assertTrue(self.occupy(instances("secret"), at(0), at(1)))
        with self.refused(InvalidInput, "no flavor 'secret'"):
            self.book(instances("secret"), at(0), at(1))
        self.assertEqual([], self.quote(instances("huge"), at(0), at(1)).offers)
        shown = self.cases.advice.calendars("astro", None, None, Span(at(0), at(1)), None)
        self.assertEqual(["huge"], [calendar.flavor.name for calendar in shown])

    def test_what_can_never_fit_is_told_why_before_credit_is_mentioned(self):
        for need, reason in (
            (instances("gpu1", 5), "even an empty cloud has room for only 4 x gpu1"),
            (whole_hosts(traits=("CUSTOM_H100",)), "no host matches CUSTOM_H100"),
            (whole_hosts(conditions=conditions.parse(["==", "$rack", 1])), "no host matches rack"),
            (whole_hosts(resources={"CUSTOM_GPU": 8}), "no host has enough CUSTOM_GPU"),
        ):
            with self.subTest(reason), self.refused(NoCapacity, f"never fit here: {reason}"):
                self.book(need, at(0), at(1))
        with self.refused(NoCapacity, "do not fit together even on an empty cloud"):
            self.world.book(whole_hosts(3), GPU)

    def test_a_site_with_no_hosts_refuses_plainly(self):
        self.open(replace(site(), driver=FixedSite(replace(INVENTORY, hosts=()))))
        for need in (GPU, whole_hosts()):
            with self.refused(NoCapacity, "never fit"):
                self.book(need, at(1), at(2))
