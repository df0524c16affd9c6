"""The base of the tests that run on the loopback cloud, which ``tools/cloud up`` starts."""

import contextlib
import json
import subprocess
import uuid

import testtools

from tools import checkout
from tools.loopback import (
    blazar,
    configuration,
    fill,
    identity,
    ini,
    layout,
    lifecycle,
    mariadb,
    postgresql,
    processes,
    service,
)
from tools.loopback.errors import CloudError
from tools.loopback.judge import overbooked
from tools.loopback.rest import Api

__all__ = ["SERVICE", "Api", "CloudTestCase", "overbooked", "wait_until"]

SERVICE = layout.SERVICE


def wait_until(condition, what="a condition", timeout=60):
    """Return the condition's first true result."""
    return processes.wait_until(condition, what, timeout)


class CloudTestCase(testtools.TestCase):
    """Starts and ends with every process running and no lease. ``admin`` is the admin's client."""

    def setUp(self):
        super().setUp()
        if not any(processes.statuses().values()):
            self.fail("The loopback cloud is not running. Start it with: tools/cloud up")
        self._empty_cloud()
        self.addCleanup(self._empty_cloud)

    def _empty_cloud(self):
        lifecycle.revive()
        self.admin = Api("admin")
        if fill.empty(self.admin):
            service.sync()
        # Notifications normally do it at once, but a test may have made them go missing.
        with contextlib.suppress(CloudError):
            wait_until(self._nothing_is_booked, timeout=3)
            return
        wait_until(self._nothing_is_booked_after_sync, "the service to see no leases", timeout=120)

    def _nothing_is_booked(self):
        path = "/v1/bookings?all_projects=true&status=creating,scheduled,active&limit=1"
        status, reply = self.admin.send("GET", SERVICE, path)
        return status == 200 and not reply["bookings"]

    def _nothing_is_booked_after_sync(self):
        service.sync()
        return self._nothing_is_booked()

    def new_project(self):
        """Return the client of a member of a new project, which has no credit."""
        return self._new_account(_unique("project"), "member")

    def new_user(self, colleague, role="member"):
        """Return the client of a new user in the same project as another client."""
        return self._new_account(colleague.account.project, role)

    def _new_account(self, project, role):
        # Never deleted: that would take the trusts without which Blazar cannot remove a lease.
        account = layout.Account(_unique("user"), project, role)
        identity.ensure_account(self.admin, account)
        return Api(account)

    def openstack(self, user, *arguments, check=True):
        """Run the real CLI as a client's user, or as a name in clouds.yaml."""
        account = layout.ACCOUNTS[user] if isinstance(user, str) else user.account
        auth = configuration.password_auth(account.user, account.project)
        auth["region_name"] = layout.REGION
        done = subprocess.run(
            [checkout.BIN / "openstack", *map(str, arguments)],
            env=processes.clean_environment() | {f"OS_{k.upper()}": v for k, v in auth.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        if check and done.returncode:
            self.fail(f"openstack {arguments} failed:\n{done.stdout}{done.stderr}")
        return done

    def openstack_json(self, user, *arguments):
        return json.loads(self.openstack(user, *arguments, "--format", "json").stdout)

    def configure_service(self, *settings):
        """Restart the service with ``section.option=value`` settings, for this test only."""
        self._override(layout.SERVICE_CONF, settings, service.restart)

    def configure_blazar(self, *settings):
        """Restart Blazar with ``section.option=value`` settings, for this test only."""
        self._override(layout.BLAZAR_CONF, settings, blazar.restart)

    def _override(self, conf, settings, restart):
        self.addCleanup(restart)
        self.addCleanup(lifecycle.revive)
        self.addCleanup(conf.write_text, conf.read_text())
        ini.update(conf, ini.parse_settings(settings))
        restart()

    def scratch_database(self, kind):
        """Return the URL of an empty ``mariadb`` or ``postgresql`` database, for this test only."""
        server = {"mariadb": mariadb, "postgresql": postgresql}[kind]
        if server is postgresql and not postgresql.is_installed():
            self.skipTest("PostgreSQL is not installed")
        name = _unique("scratch").replace("-", "_")
        url = server.create_database(name)
        self.addCleanup(server.drop_database, name)
        self.addCleanup(lifecycle.revive)
        return url


def _unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:12]}"
