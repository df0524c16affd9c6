"""The whole WSGI stack in this process, over a `World`."""

import json
import urllib.parse

import fixtures
import sqlalchemy as sa
import webob
from oslo_middleware import cors, http_proxy_to_wsgi
from oslo_middleware.healthcheck import opts

from reservation_credits.api import deploy
from reservation_credits.conf import loading
from reservation_credits.db import tables
from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.inventory import Flavor, Inventory
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import DAY
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.sites.blazar.documents import LeaseReader
from reservation_credits.sites.blazar.site import BlazarSite
from reservation_credits.tests.world import INVENTORY, FixedSite, World, flavor, host

ADMIN = "root:admin:admin"
ALLOCATOR = "carol:committee:allocator"
MEMBER = "alice:astro:member"
OUTSIDER = "bob:bio:member"

PRIVATE_FLAVOR = Flavor("id-of-sequencer", "sequencer", {"VCPU": 4}, projects=("bio",))
HOME = Inventory(
    (*INVENTORY.hosts, host("fpga-a", CUSTOM_FPGA=1)),
    (*INVENTORY.flavors, PRIVATE_FLAVOR, flavor("fpga", CUSTOM_FPGA=1)),
)
AWAY = Inventory(
    (host("twin-a", CUSTOM_GPU=3), host("twin-b", CUSTOM_GPU=3)), (flavor("card", CUSTOM_GPU=1),)
)

# The libraries register these only when the stack is built, which is too late to override them.
_LIBRARY_OPTIONS = {
    "cors": cors.OPTS,
    "healthcheck": opts.HEALTHCHECK_OPTS,
    "oslo_middleware": http_proxy_to_wsgi.OPTS,
}


class IdleBlazar(BlazarSite):
    """A region whose Blazar never goes on to make the leases that the hook allows."""

    def __init__(self):
        self.reader = LeaseReader({}, 60)
        self.leases = self

    def inventory(self):
        return INVENTORY

    def get(self, lease_id):
        return None

    def all(self):
        return []


def configuration(settings):
    """Settings are named "section.option". No file is read."""
    conf = loading.blank()
    for group, options in _LIBRARY_OPTIONS.items():
        conf.register_opts(options, group)
    conf([], project=loading.PROJECT, default_config_files=[], default_config_dirs=[])
    for name, value in settings.items():
        group, _, option = name.partition(".")
        conf.set_override(option, value, group)
    return conf


class Embedded(fixtures.Fixture):
    """Serves the sites `home` and `away` from the start of 2027, and optionally `region`."""

    def __init__(self, settings=None, *, store=None, blazar=False, exempt=()):
        super().__init__()
        self._settings = {"api.auth_strategy": "demo"} | (settings or {})
        self._store = store
        self._blazar = blazar
        self._exempt = exempt

    def _setUp(self):
        sites = [
            SiteSetup("home", FixedSite(HOME)),
            SiteSetup("away", FixedSite(AWAY), rules=SiteRules(3 * DAY, 30 * DAY)),
            *([SiteSetup("region", IdleBlazar(), Placer.BLAZAR)] if self._blazar else []),
        ]
        self.world = World(*sites, store=self._store, exempt=self._exempt)
        if self._blazar:
            self.world.use_cases.sites.read_inventory("region")
        self.conf = configuration(self._settings)
        self.application = deploy.application(self.conf, self.world.use_cases)

    def request(self, method, url, token=None, body=None, headers=None):
        """A body that is not bytes is sent as JSON."""
        path, _, query = url.partition("?")
        request = webob.Request.blank("/", method=method, headers=headers)
        request.environ["PATH_INFO"] = urllib.parse.unquote(path, "latin-1")
        request.environ["QUERY_STRING"] = query
        if token is not None:
            request.headers["X-Auth-Token"] = token
        if body is not None:
            request.headers.setdefault("Content-Type", "application/json")
            request.body = body if isinstance(body, bytes) else json.dumps(body).encode()
        return request.get_response(self.application)

    def create(self, path, token, **body):
        reply = self.request("POST", path, token, body)
        assert reply.status_code == 201, reply.text
        (created,) = reply.json.values()
        return created

    def grant(self, project, unit, amount, **terms):
        grant = {"project_id": project, "unit": unit, "amount": amount, "end": "2027-04-01"}
        return self.create("/v1/grants", ADMIN, grant=grant | terms)

    def book(self, token, *items, **terms):
        booking = {"items": items, "start": "2027-01-02", "duration_minutes": 60}
        return self.create("/v1/bookings", token, booking=booking | terms)

    def contents(self):
        """Every row, except those that only remember the names of projects."""
        with self.world.store.reader.connect() as connection:
            return {
                table.name: connection.execute(sa.select(table).order_by(*table.primary_key)).all()
                for table in tables.metadata.sorted_tables
                if table is not tables.projects
            }
