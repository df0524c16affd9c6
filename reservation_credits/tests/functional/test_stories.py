"""The stories in gabbits/. Each starts at 2027-01-01T00:00Z, at the sites of `Embedded`.

A request with the header `test-wait-minutes` is made after that much time has passed.
"""

import dataclasses
import sys
from pathlib import Path

from gabbi import driver, fixture

from reservation_credits.services.cloud import Caller
from reservation_credits.tests.functional.embedded import Embedded
from reservation_credits.tests.world import instances


class Service(fixture.GabbiFixture):
    running = None
    settings = {}
    blazar = False

    def start_fixture(self):
        Service.running = Embedded(self.settings, blazar=self.blazar)
        Service.running.setUp()

    def stop_fixture(self):
        faults = Service.running.world.faults()
        Service.running.cleanUp()
        assert not faults, faults


class ServiceWithTokens(Service):
    settings = {"azimuth.token": "for-azimuth", "enforcement.token": "for-blazar"}
    blazar = True


class ServiceBehindProxy(Service):
    settings = {
        "oslo_middleware.enable_proxy_headers_parsing": True,
        "cors.allowed_origin": ["https://portal.example.org"],
        "healthcheck.ignore_proxied_requests": True,
    }


class AstroHasCredit(fixture.GabbiFixture):
    def start_fixture(self):
        Service.running.grant("astro", "cpu-hours", 5000, id="cpu")
        Service.running.grant("astro", "gpu-hours", 500, id="gpu")


class DebtorOwesTenHours(fixture.GabbiFixture):
    """As after a lease of 15 hours that slipped past the hook, with credit for 5."""

    def start_fixture(self):
        service = Service.running
        service.grant("debtor", "cpu-hours", 5)
        service.grant("payer", "cpu-hours", 15)
        paid = service.world.book(instances("core"), minutes=900, caller=Caller("pat", "payer"))
        unpaid = dataclasses.replace(paid, id="unchecked", project_id="debtor")
        service.world.core.at_desk("home", lambda d: d.settle(None, unpaid, "dan", may_owe=True))


def _application(environ, start_response):
    if minutes := environ.get("HTTP_TEST_WAIT_MINUTES"):
        Service.running.world.wait(int(minutes))
    return Service.running.application(environ, start_response)


def load_tests(loader, tests, pattern):
    return driver.build_tests(
        Path(__file__).with_name("gabbits"),
        loader,
        intercept=lambda: _application,
        test_loader_name=__name__,
        fixture_module=sys.modules[__name__],
    )
