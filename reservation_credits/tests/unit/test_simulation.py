"""A short run of the simulation, and proof that it notices a broken promise."""

from collections import Counter
from unittest import mock

import testtools

from reservation_credits.domain import gate
from reservation_credits.services.conclusion import Conclusion
from reservation_credits.services.tracking import Tracking
from reservation_credits.tests.simulation.episode import Episode


def run(seeds):
    return sum((Episode(seed).run() for seed in seeds), Counter())


class SimulationTest(testtools.TestCase):
    def test_the_promises_hold_under_faults_and_races(self):
        tally = run(range(80))
        for event in ("book: done", "lease: done", "change: done", "fault: process killed"):
            self.assertGreater(tally[event], 20, event)

    def test_it_notices_over_booking_without_the_gate_and_the_read_back(self):
        with (
            mock.patch.object(gate, "ahead_of", return_value=[]),
            mock.patch.object(Conclusion, "_check_fit"),
        ):
            self.assertIn("over-booked", str(self.assertRaises(AssertionError, run, range(80))))

    def test_it_notices_a_refund_that_never_comes(self):
        with mock.patch.object(Tracking, "reconcile"), mock.patch.object(Tracking, "lease_changed"):
            self.assertRaises(AssertionError, run, range(80))
