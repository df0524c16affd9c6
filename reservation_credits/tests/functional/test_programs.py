"""The programs: how they refuse to start, and what they let into their logs."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import fixtures
import testtools

from reservation_credits.cmd import api, manage, worker
from reservation_credits.db import schema
from reservation_credits.tests.functional import databases, server
from reservation_credits.tests.functional.embedded import ADMIN

GRANT = {"grant": {"project_id": "astro", "unit": "cpu-hours", "amount": 1, "end": "9999-01-01"}}
ASK_WSGI = """
import webob
from reservation_credits.wsgi.api import application
print(webob.Request.blank("/v1/sites/default", headers={"X-Auth-Token": "a:b:reader"})
      .get_response(application).json["site"]["driver"])
"""


def closed_port(test):
    """A loopback port that is ours, and refuses every connection."""
    held = test.enterContext(socket.socket())
    held.bind(("127.0.0.1", 0))
    return held.getsockname()[1]


class TestStarting(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.state = Path(self.useFixture(fixtures.TempDir()).path)
        self.config_file = self.state / "reservation-credits.conf"
        self.database = f"sqlite:///{self.state}/credits.sqlite"
        (self.state / "inventory.yaml").write_text(server.INVENTORY)
        self.useFixture(fixtures.FakeLogger())
        self.useFixture(fixtures.MockPatch("reservation_credits.conf.loading.start_logging"))
        for forever in ("gunicorn.app.base.BaseApplication.run", "cotyledon.ServiceManager"):
            self.useFixture(fixtures.MockPatch(forever, side_effect=AssertionError("It started")))
        self.configure({})

    def configure(self, settings):
        usual = {"database.connection": self.database, "api.auth_strategy": "demo"}
        server.write_config(self.config_file, usual | settings)

    def sync(self):
        engine = databases.open_store(self, self.database).writer
        schema.upgrade(engine)
        return engine

    def assert_stops(self, words, program=api, *arguments):
        argv = ["program", "--config-file", str(self.config_file), *arguments]
        with fixtures.MonkeyPatch("sys.argv", argv), self.assertRaises(SystemExit) as stopped:
            program.main()
        message = stopped.exception.code
        self.assertIn(words, message)
        self.assertNotIn("\n", message)
        self.assertNotIn("hunter2", message)

    def load_wsgi(self):
        environment = os.environ | {"OS_RESERVATION_CREDITS_CONFIG_DIR": str(self.state)}
        command = [sys.executable, "-c", ASK_WSGI]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def test_a_missing_config_file_is_named(self):
        self.config_file.unlink()
        self.assert_stops(str(self.config_file))

    def test_a_line_that_cannot_be_parsed_is_named(self):
        self.config_file.write_text("[api]\nport 8996\n")
        self.assert_stops(f"{self.config_file}:2")

    def test_a_bad_setting_is_named(self):
        self.sync()
        (self.state / "broken.yaml").write_text("admin: [")
        for setting, value, words in [
            ("api.port", "eighty", "[api] port"),
            ("api.public_endpoint", "nowhere", "[api] public_endpoint"),
            ("api.host", "192.0.2.1", "loopback"),
            ("api.auth_strategy", "keystone", "[service_auth]"),
            ("azimuth.token", "a$hunter2", "[azimuth] token"),
            ("database.connection", "hunter2", "[database] connection"),
            ("database.connection", "mysql+pymysql://u:hunter2@h:port/d", "[database] connection"),
            ("database.connection", "postgres://u:hunter2@h/d", "[database] connection"),
            ("DEFAULT.sites", "", "sites"),
            ("DEFAULT.sites", "two words", "sites"),
            ("offers.ranking", "best", "earliest"),
            ("oslo_policy.policy_file", "broken.yaml", "policy"),
            ("site:default.driver", "blazar", "auth_strategy"),
            ("site:default.time_zone", "Mars/Olympus", "time_zone"),
            ("site:default.allowed_end_times", "25:00", "[site:default] allowed_end_times"),
        ]:
            self.configure({setting: value})
            self.assert_stops(words)

    def test_a_bad_broker_url_is_named(self):
        self.sync()
        group = "oslo_messaging_notifications"
        url = "pigeon://user:hunter2@loft"
        self.configure({f"{group}.driver": "messagingv2", f"{group}.transport_url": url})
        self.assert_stops("transport_url", worker)

    def test_a_database_that_cannot_be_opened_is_reported(self):
        port = closed_port(self)
        (self.state / "text").write_text("This is not a database. " * 10)
        for url in (
            f"sqlite:///{self.state}/missing/credits.sqlite",
            f"sqlite:///{self.state}/text",
            f"mysql+pymysql://user:hunter2@127.0.0.1:{port}/credits",
            f"postgresql+psycopg2://user:hunter2@127.0.0.1:{port}/credits",
        ):
            self.configure({"database.connection": url})
            self.assert_stops("Cannot open the database", manage, "db", "sync")

    def test_an_unsynced_database_names_the_command_to_run(self):
        for program in ([api], [worker], [manage, "ledger", "verify"], [manage, "site", "sync"]):
            self.assert_stops("reservation-credits-manage db sync", *program)

    def test_a_database_from_a_later_release_is_not_taken_for_an_unsynced_one(self):
        with self.sync().begin() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
        for program in ([api], [manage, "db", "sync"]):
            self.assert_stops("later release", *program)

    def test_a_bad_inventory_is_one_line_on_standard_error(self):
        self.sync()
        (self.state / "inventory.yaml").write_text("hosts:\n  - name: [cpu\n")
        self.assert_stops("inventory.yaml", worker)
        self.assert_stops("inventory.yaml", manage, "site", "sync")
        self.configure({"api.port": closed_port(self)})
        done = server.run("api", self.config_file)
        self.assertEqual((1, 1), (done.returncode, done.stderr.count("\n")), done.stderr)
        self.assertEqual(1, done.stderr.count("line 2"), done.stderr)

    def test_the_wsgi_module_serves_once_the_database_is_synced(self):
        refused = self.load_wsgi()
        self.assertEqual(1, refused.returncode)
        self.assertIn("db sync", refused.stdout + refused.stderr)
        self.sync()
        self.assertEqual("standalone\n", self.load_wsgi().stdout)


class TestServing(testtools.TestCase):
    def test_no_secret_is_logged_even_with_debug_on_and_keystone_down(self):
        dead = f"127.0.0.1:{closed_port(self)}"
        credentials = {
            "auth_type": "v3password",
            "auth_url": f"http://{dead}/v3",
            "username": "credits",
            "password": "hunter2",
            "user_domain_name": "Default",
        }
        settings = {
            "DEFAULT.debug": True,
            "api.auth_strategy": "keystone",
            "azimuth.token": "hunter2-azimuth",
            "enforcement.token": "hunter2-hook",
            "keystone_authtoken.http_request_max_retries": 0,
            **{f"keystone_authtoken.{name}": value for name, value in credentials.items()},
            **{f"service_auth.{name}": value for name, value in credentials.items()},
        }
        served = self.useFixture(server.Server(workers=1, settings=settings))
        event = {"context": {"auth_token": "hunter2-context"}, "lease": {}}
        replies = [
            served.request("POST", "/v1/grants", "hunter2-user", GRANT),
            served.request("POST", "/v1/grants", None, GRANT),
            served.request("POST", "/v1/enforcement/on-end", "hunter2-hook", event),
            served.request("POST", "/v1/enforcement/on-end", "hunter2-wrong", event),
            *(
                served.request("GET", "/azimuth/allocation", headers={"Authorization": bearer})
                for bearer in ("Bearer hunter2-azimuth", "Bearer hunter2-wrong")
            ),
        ]
        self.assertEqual([503, 401, 400, 403, 200, 401], [status for status, _ in replies])
        self.assertIn("DEBUG", served.log("api"))
        self.assertNotIn("hunter2", served.log("api") + str(replies))

    def test_a_dead_broker_neither_blocks_nor_fails_a_request(self):
        settings = {
            "DEFAULT.debug": True,
            "DEFAULT.transport_url": f"rabbit://credits:hunter2@127.0.0.1:{closed_port(self)}/",
            "oslo_messaging_notifications.driver": "messagingv2",
        }
        served = self.useFixture(server.Server(workers=1, settings=settings))
        self.assertEqual(201, served.request("POST", "/v1/grants", ADMIN, GRANT)[0])
        served.wait_until(lambda: "Connection refused" in served.log("api"), "api")
        self.assertEqual(201, served.request("POST", "/v1/grants", ADMIN, GRANT)[0])
        self.assertNotIn("hunter2", served.log("api"))
        self.assertNotIn("Could not send", served.log("api"))  # they wait for its return
