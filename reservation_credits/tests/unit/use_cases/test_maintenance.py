"""Maintenance windows."""

from reservation_credits.domain.errors import InvalidInput, NoCapacity
from reservation_credits.domain.spans import Span
from reservation_credits.tests.unit.use_cases.case import WorldCase, at, host_names, whole_hosts
from reservation_credits.tests.world import instances

GPU = instances("gpu1")


class MaintenanceTest(WorldCase):
    def close(self, name, start, end):
        return self.cases.maintenance.add("home", [name], Span(start, end), "Firmware")

    def test_a_window_keeps_bookings_and_offers_off_its_hosts_until_it_is_removed(self):
        self.fund()
        window = self.close("gpu-a", at(4), at(8))
        with self.refused(NoCapacity) as caught:
            self.book(GPU, at(3), at(5))
        spans = {(o.kind, o.span.start, o.span.end) for o in caught.exception.alternatives}
        self.assertLess(
            {("later", at(8), at(10)), ("earlier", at(2), at(4)), ("shorter", at(3), at(4))}, spans
        )
        self.cases.maintenance.remove(window)
        self.assertEqual(["gpu-a"], host_names(self.book(GPU, at(3), at(5))))

    def test_other_hosts_take_the_work(self):
        self.close("cpu-a", at(0), at(8))
        self.assertEqual(["cpu-b"], host_names(self.occupy(whole_hosts(), at(1), at(2))))

    def test_a_window_lists_the_bookings_that_it_hits_and_leaves_them_alone(self):
        hit = [self.occupy(GPU, at(3), at(4) + 1), self.occupy(GPU, at(5), at(6))]
        self.occupy(GPU, at(3), at(4))
        self.occupy(GPU, at(8), at(9))
        self.occupy(instances("core"), at(5), at(6))
        self.cancel(self.occupy(GPU, at(5), at(6)))
        window = self.close("gpu-a", at(4), at(8))
        listed = self.cases.maintenance.bookings_hit([window])
        self.assertEqual({window.id: sorted(booking.id for booking in hit)}, listed)
        self.assertEqual(hit, [self.cases.bookings.get(booking.id) for booking in hit])

    def test_a_booking_that_is_hit_can_still_be_shortened(self):
        booking = self.occupy(GPU, at(0), at(7))
        self.close("gpu-a", at(4), at(8))
        self.assertEqual(at(6), self.change(booking, end=at(6)).span.end)

    def test_an_unknown_host_is_named(self):
        with self.refused(InvalidInput, "no host 'gpu-z'"):
            self.close("gpu-z", at(4), at(8))
