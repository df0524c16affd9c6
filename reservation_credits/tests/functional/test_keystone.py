"""Keystone tokens, through the real keystonemiddleware with only its call to Keystone replaced."""

import datetime as dt

import fixtures
import testtools
import webob.exc
from keystoneauth1.access import AccessInfo
from keystoneauth1.fixture import V3Token
from keystonemiddleware import auth_token, fixture
from oslo_context import context

from reservation_credits.api import identity
from reservation_credits.tests.functional.embedded import Embedded

GLOBAL_ID = "req-00000000-0000-4000-8000-000000000000"


class TestKeystone(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.useFixture(fixtures.FakeLogger())
        self.keystone = self.useFixture(fixture.AuthTokenFixture())
        self.service = self.useFixture(Embedded({"api.auth_strategy": "keystone"}))

    def token(self, *roles, project="0f3a", **details):
        token = V3Token(user_id="alice", **details)
        if project:
            token.set_project_scope(id=project, name="astro")
        for role in roles:
            token.add_role(name=role)
        return token

    def status(self, token, path="/v1/balances", method="GET", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.service.request(method, path, token, headers=headers).status_code

    def test_a_reader_names_their_project_by_id_or_by_name(self):
        token = self.keystone.add_token(self.token("reader"))
        statuses = [self.status(token, f"/v1/balances?project_id={p}") for p in ("0f3a", "astro")]
        self.assertEqual([200, 200], statuses)
        self.assertEqual(403, self.status(token, "/v1/balances?project_id=bio"))

    def test_a_missing_unknown_or_demo_token_is_challenged(self):
        for token in (None, "", "unknown", "root:admin:admin", "\xff"):
            reply = self.service.request("GET", "/v1/balances", token)
            self.assertEqual(401, reply.status_code)
            self.assertIn("Keystone uri=", reply.headers["WWW-Authenticate"])
            self.assertEqual("reservation-credits.unauthorized", reply.json["errors"][0]["code"])

    def test_a_request_without_a_token_never_gets_the_identity_of_an_earlier_one(self):
        self.status(None, X_Storage_Token=self.keystone.add_token(self.token("admin")))
        self.assertEqual(401, self.status(None))

    def test_headers_cannot_add_to_what_the_token_says(self):
        token = self.keystone.add_token(self.token("reader"))
        claims = {"X_Roles": "admin", "X_Role": "admin", "X_Identity_Status": "Confirmed"}
        self.assertEqual(403, self.status(token, "/v1/hosts", **claims))
        self.assertEqual(401, self.status("unknown", "/v1/hosts", **claims))

    def test_a_system_admin_has_to_name_a_project(self):
        system = self.token("admin", project=None)
        system.set_system_scope()
        token = self.keystone.add_token(system)
        self.assertEqual(200, self.status(token, "/v1/balances?project_id=astro"))
        self.assertEqual(400, self.status(token))

    def test_the_admin_of_a_domain_is_no_admin_here(self):
        domain = self.token("admin", project=None)
        domain.set_domain_scope()
        self.assertEqual(403, self.status(self.keystone.add_token(domain), "/v1/hosts"))

    def test_access_rules_are_checked_on_every_request(self):
        rule = {"service": "reservation-credits", "method": "GET", "path": "/v1/balances"}
        limited = self.token("reader")
        limited.set_application_credential("credential", access_rules=[rule])
        limited.add_service("reservation-credits")
        token = self.keystone.add_token(limited)
        self.assertEqual([200, 401], [self.status(token), self.status(token, "/v1/bookings")])

    def test_a_token_is_not_reused_past_its_expiry(self):
        expires = dt.datetime.now(dt.UTC) + dt.timedelta(hours=1)
        token = self.keystone.add_token(self.token("reader", expires=expires))
        clock = self.useFixture(fixtures.MockPatchObject(identity, "time")).mock
        clock.time.return_value = expires.timestamp() - 1
        self.assertEqual(200, self.status(token))
        clock.time.return_value = expires.timestamp() + 1
        self.useFixture(fixtures.MockPatchObject(AccessInfo, "will_expire_soon", return_value=True))
        self.assertEqual(401, self.status(token))

    def test_an_outage_of_keystone_is_503_and_spares_the_public_paths(self):
        outage = webob.exc.HTTPServiceUnavailable()
        self.useFixture(
            fixtures.MockPatchObject(auth_token.AuthProtocol, "fetch_token", side_effect=outage)
        )
        self.assertEqual(
            [503, 200, 200], [self.status("any", p) for p in ("/v1/units", "/", "/healthcheck")]
        )

    def test_calls_to_keystone_time_out_by_default(self):
        self.assertEqual(10, self.service.conf.keystone_authtoken.http_connect_timeout)

    def test_each_request_gets_an_id_of_its_own_and_keeps_the_global_one(self):
        headers = {"X-OpenStack-Request-Id": GLOBAL_ID}
        reply = self.service.request("GET", "/v1/units", headers=headers)
        own = reply.headers["X-OpenStack-Request-Id"]
        self.assertEqual(own, reply.json["errors"][0]["request_id"])
        self.assertNotEqual(GLOBAL_ID, own)
        self.assertEqual(GLOBAL_ID, context.get_current().global_id)
