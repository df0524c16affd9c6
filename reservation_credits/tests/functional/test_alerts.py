"""Alerts, with a mail server on loopback."""

import email
import email.policy
import socketserver
import threading
from unittest import mock

import fixtures
import testtools

from reservation_credits import app
from reservation_credits.db import schema
from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.domain.projects import Project
from reservation_credits.domain.spans import DAY
from reservation_credits.tests.functional.committee import race
from reservation_credits.tests.functional.databases import open_store
from reservation_credits.tests.functional.embedded import configuration
from reservation_credits.tests.world import World, instances


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"421 Closed\r\n" if self.server.is_closed else b"220 Ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mail.append(email.message_from_bytes(data, policy=email.policy.default))
            self.wfile.write(b"250 OK\r\n")


class TestAlerts(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.smtp = smtp = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Smtp)
        smtp.mail, smtp.is_closed = [], False
        threading.Thread(target=smtp.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(smtp.server_close)
        self.addCleanup(smtp.shutdown)
        settings = {
            "alerts.smtp_host": "127.0.0.1",
            "alerts.smtp_port": smtp.server_address[1],
            "alerts.smtp_starttls": False,
            "alerts.mail_from": "credits@example.org",
        }
        addresses = ["mona@example.org", "a@example.org\nBcc: b@example.org"]
        directory = mock.Mock(**{"addresses.return_value": addresses})
        store = open_store(self, f"sqlite:///{self.useFixture(fixtures.TempDir()).path}/db")
        schema.upgrade(store.writer)
        self.world = World(store=store, alerts=app.alert_setup(configuration(settings), directory))
        self.world.core.notifier = mock.Mock()
        self.send = self.world.use_cases.alerts.send
        self.world.grant(100)
        self.world.book(instances("core"), minutes=96 * 60)

    def levels(self):
        return [each.args[0].level for each in self.world.core.notifier.alert_raised.call_args_list]

    def test_several_workers_send_each_alert_once(self):
        for days in (0, 60, 1, 23):
            self.world.wait(days * DAY)
            race(self.send)
        self.assertEqual(([80, 95, 30, 7], 4), (self.levels(), len(self.smtp.mail)))

    def test_more_credit_arms_a_level_again(self):
        self.send()
        self.world.grant(100)
        self.send()
        self.world.book(instances("core"), minutes=70 * 60)
        self.send()
        self.assertEqual([80, 95, 80], self.levels())

    def test_mail_waits_for_the_server(self):
        self.smtp.is_closed = True
        self.assertRaises(SiteUnavailable, self.send)
        self.smtp.is_closed = False
        self.send()
        self.assertEqual(([80, 95], 2), (self.levels(), len(self.smtp.mail)))

    def test_names_and_addresses_cannot_add_headers(self):
        name = "é\nBcc: c@example.org =?utf-8?q?=0A?="
        self.world.use_cases.projects.remember([Project("astro", name)])
        self.send()
        message = self.smtp.mail[0]
        self.assertEqual(("mona@example.org", None), (message["To"], message["Bcc"]))
        self.assertEqual(
            "é Bcc: c@example.org = ?utf-8?q?=0A?= has spent 80% of its cpu-hours",
            message["Subject"],
        )
