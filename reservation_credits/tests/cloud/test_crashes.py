"""Each process is killed in the middle of bookings, and nobody loses credit or capacity."""

import contextlib
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from reservation_credits.tests.cloud.base import SERVICE, wait_until
from reservation_credits.tests.cloud.booking_case import HOUR, BookingCase, flavors
from tools.loopback import blazar, daemons, service


class CrashTest(BookingCase):
    def setUp(self):
        super().setUp()
        # Only the waits are shortened.
        self.configure_service("enforcement.lease_timeout=12", "enforcement.gate_wait=8")
        self.configure_blazar("DEFAULT.rpc_response_timeout=12")

    def test_each_process_in_turn(self):
        processes = ("credits-api", "credits-worker", "blazar-manager", "rabbitmq", "mariadb")
        for week, process in enumerate(processes):
            first = self.day + week * 7 * 24 * HOUR
            # Three requests in a row want each slot, so that they queue at the gate.
            starts = itertools.cycle([first + 3 * HOUR * (n // 3) for n in range(150)])
            self.crash_during_bookings(process, starts)
            self.assertEveryLeaseIsChargedOnce(process)
            self.check_promises()
            self.book(("gpu1", 1), start=first - 5 * HOUR)

    def crash_during_bookings(self, process, starts):
        stop, before = threading.Event(), len(self.bookings())

        def keep_asking(ask):
            while not stop.is_set():
                with contextlib.suppress(OSError):
                    ask(next(starts))
                stop.wait(0.1)

        def book_and_cancel(start):
            status, reply = self.try_booking(("small", 1), start=start)
            if status == 201:
                self.user.send("DELETE", SERVICE, f"/v1/bookings/{reply['booking']['id']}")

        asks = [
            lambda start: self.try_booking(("gpu1", 3), ("small", 2), start=start),
            lambda start: self.try_lease(flavors("gpu1", 2), start=start),
            lambda start: self.try_lease(flavors("large"), start=start),
            book_and_cancel,
        ]
        with ThreadPoolExecutor(len(asks)) as pool:
            users = [pool.submit(keep_asking, ask) for ask in asks]
            try:
                wait_until(lambda: len(self.bookings()) >= before + 6, "bookings to be under way")
                wait_until(lambda: self.bookings("status=creating"), "one to be half made")
                daemons.stop(process)
                time.sleep(1)
            finally:
                stop.set()
            daemons.start(process)
        for user in users:
            user.result()
        blazar.wait_for_manager()

    def assertEveryLeaseIsChargedOnce(self, process):
        def settled():
            with contextlib.suppress(Exception):
                service.sync()
                return not self.bookings("status=creating") and self.unmatched() == set()
            return False

        with contextlib.suppress(Exception):
            wait_until(settled, timeout=120)
        self.assertEqual(([], set()), (self.bookings("status=creating"), self.unmatched()), process)
        held = [
            id_ for booking in self.bookings("status=scheduled") for id_ in booking["lease_ids"]
        ]
        self.assertEqual(len(held), len(set(held)), process)
        cores = sum(
            r["amount"] * r["vcpus"] for each in self.usable() for r in each["reservations"]
        )
        self.assertEqual(2 * cores, self.spent(), process)

    def usable(self):
        """Blazar leaves a lease half made, for good, if its own manager dies making it."""
        return [lease for lease in self.leases() if lease["status"] == "PENDING"]

    def unmatched(self):
        held = {
            id_ for booking in self.bookings("status=scheduled") for id_ in booking["lease_ids"]
        }
        return held ^ {lease["id"] for lease in self.usable()}
