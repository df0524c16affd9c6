"""What a listener on the bus gets."""

import json
import threading

import fixtures
import oslo_messaging
import testtools
from oslo_config import cfg
from oslo_messaging import opts

from reservation_credits import notifier
from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.errors import InsufficientCredits
from reservation_credits.services.credit import GrantTerms
from reservation_credits.services.requests import Amendment
from reservation_credits.tests.world import ALICE, T0, World, instances

GROUP = "oslo_messaging_notifications"


class TestNotifier(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.log = self.useFixture(fixtures.FakeLogger())
        self.useFixture(fixtures.MockPatchObject(notifier, "_FLUSH_SECONDS", 60))
        self.at_exit = self.useFixture(fixtures.MockPatchObject(notifier, "atexit")).mock.register
        self.sent = []
        self.broker = self.useFixture(
            fixtures.MockPatchObject(oslo_messaging.Notifier, "info", side_effect=self.receive)
        ).mock
        self.world = World()
        self.notify_with(["messagingv2"])

    def notify_with(self, drivers):
        conf = cfg.ConfigOpts()
        conf([], prog="reservation-credits-api", default_config_files=[], default_config_dirs=[])
        conf.register_opts(dict(opts.list_opts())[GROUP], GROUP)
        conf.set_override("driver", drivers, GROUP)
        conf.set_override("transport_url", "fake://", GROUP)
        self.world.core.notifier = notifier.BackgroundNotifier(conf)

    def receive(self, context, event, payload):
        self.sent.append((event, json.loads(json.dumps(payload, allow_nan=False))))

    def heard(self, prefix=""):
        self.world.core.notifier.flush()
        return [(event, payload) for event, payload in self.sent if event.startswith(prefix)]

    def events(self, prefix=""):
        return [event for event, _ in self.heard(prefix)]

    def test_a_grant_is_announced_with_the_new_balance(self):
        grant = self.world.grant(100.5)
        described = {
            "version": "1.0",
            "id": grant.id,
            "project_id": "astro",
            "unit": "cpu-hours",
            "reference": "",
            "start": "2027-01-01T00:00:00Z",
            "end": "2027-04-01T00:00:00Z",
            "amount": 100.5,
        }
        balance = {"version": "1.0", "project_id": "astro", "available": {"cpu-hours": 100.5}}
        self.assertEqual([("grant.create", described), ("balance.update", balance)], self.heard())

    def test_only_real_changes_of_a_grant_are_announced(self):
        credit, grant = self.world.use_cases.credit, self.world.grant(100)
        for _ in range(2):
            credit.set_terms("carol", grant, GrantTerms(ticks(150)))
        for _ in range(2):
            credit.revoke("carol", grant)
        self.assertEqual(
            [("grant.create", 100), ("grant.update", 150), ("grant.revoke", 0)],
            [(event, payload["amount"]) for event, payload in self.heard("grant.")],
        )

    def test_a_booking_is_announced_with_its_cost(self):
        self.world.grant(100)
        booking = self.world.book(instances("small"), start=T0 + 60, minutes=45)
        described = {
            "version": "1.0",
            "id": booking.id,
            "name": "",
            "site": "home",
            "project_id": "astro",
            "user_id": "alice",
            "origin": "api",
            "status": "scheduled",
            "status_reason": "",
            "start": "2027-01-01T01:00:00Z",
            "end": "2027-01-01T01:45:00Z",
            "cost": {"cpu-hours": 1.5},
            "lease_ids": [],
        }
        self.assertEqual([("booking.create", described)], self.heard("booking."))
        self.assertEqual({"cpu-hours": 98.5}, self.heard("balance.")[-1][1]["available"])

    def test_each_step_in_the_life_of_a_booking_has_its_event(self):
        self.world.grant(100)
        bookings = self.world.use_cases.bookings
        bookings.cancel(ALICE, self.world.book(instances("small"), start=T0 + 60))
        booking = self.world.book(instances("small"), start=T0 + 60)
        bookings.change(ALICE, booking, Amendment(duration=90))
        self.world.wait(60)
        self.world.wait(90)
        steps = ("create", "cancelled", "create", "update", "active", "ended")
        self.assertEqual([f"booking.{step}" for step in steps], self.events("booking."))

    def test_the_backlog_goes_out_before_the_process_ends(self):
        self.world.grant(100)
        for call in self.at_exit.call_args_list:
            call.args[0]()
        self.assertEqual(2, len(self.sent))

    def test_a_refusal_is_not_announced(self):
        self.assertRaises(InsufficientCredits, self.world.book, instances("small"))
        self.assertEqual([], self.heard())

    def test_nothing_is_sent_without_a_driver(self):
        self.notify_with([])
        self.world.grant(100)
        self.assertEqual([], self.heard())

    def test_a_notification_that_fails_does_not_stop_the_next(self):
        self.broker.side_effect = [oslo_messaging.MessageDeliveryFailure(), None]
        self.world.grant(100)
        self.world.core.notifier.flush()
        self.assertEqual(2, self.broker.call_count)
        self.assertIn("Could not send", self.log.output)

    def test_while_the_broker_hangs_requests_succeed_and_the_backlog_is_bounded(self):
        back = threading.Event()
        self.addCleanup(back.set)
        self.broker.side_effect = lambda *_: back.wait()
        self.useFixture(fixtures.MockPatchObject(notifier, "_BACKLOG", 2))
        self.notify_with(["messagingv2"])
        for _ in range(3):
            self.world.grant(100)
        self.assertEqual((300, 0, 0, 300), self.world.balance())
        self.assertIn("Dropped a", self.log.output)
