"""Who may call what, and what they get to see."""

import re
from pathlib import Path

import fixtures
import testtools

from reservation_credits.api.deploy import ENDPOINTS
from reservation_credits.policies import rules
from reservation_credits.tests.functional import samples
from reservation_credits.tests.functional.embedded import (
    ADMIN,
    ALLOCATOR,
    AWAY,
    HOME,
    MEMBER,
    OUTSIDER,
    PRIVATE_FLAVOR,
    Embedded,
)

PERSONAS = {
    "anonymous": None,
    "no_role": "nina:astro:none",
    "reader": "rita:astro:reader",
    "member": MEMBER,
    "manager": "mona:astro:manager",
    "allocator": ALLOCATOR,
    "admin": ADMIN,
    "outsider": OUTSIDER,
}

# Each request is about the project astro, wherever it can name a project. The columns are
# anonymous, no role, reader, member, manager, allocator, admin, and a member of another project.
# The rejection is a conflict for those who may decide, since they have just approved.
TABLE = """
GET /                                     200 200 200 200 200 200 200 200
GET /v1                                   200 200 200 200 200 200 200 200
GET /v1/units                             401 403 200 200 200 200 200 200
GET /v1/units/{name}                      401 403 200 200 200 200 200 200
POST /v1/units                            401 403 403 403 403 403 201 403
GET /v1/rates                             401 403 200 200 200 200 200 200
GET /v1/rates/{id}                        401 403 200 200 200 200 200 200
POST /v1/rates                            401 403 403 403 403 403 201 403
GET /v1/grants                            401 403 200 200 200 200 200 403
GET /v1/grants/{id}                       401 403 200 200 200 200 200 404
POST /v1/grants                           401 403 403 403 403 201 201 403
PATCH /v1/grants/{id}                     401 403 403 403 403 200 200 403
DELETE /v1/grants/{id}                    401 403 403 403 403 204 204 403
POST /v1/grant-imports                    401 403 403 403 403 200 200 403
POST /v1/grants/{id}/transfers            401 403 403 403 403 201 201 403
POST /v1/grants/{id}/corrections          401 403 403 403 403 200 200 403
GET /v1/requests                          401 403 200 200 200 200 200 403
GET /v1/requests/{id}                     401 403 200 200 200 200 200 404
POST /v1/requests                         401 403 403 201 201 403 201 403
POST /v1/requests/{id}/approval           401 403 403 403 403 200 200 403
POST /v1/requests/{id}/rejection          401 403 403 403 403 409 409 403
GET /v1/caps                              401 403 200 200 200 200 200 403
GET /v1/caps/{id}                         401 403 200 200 200 200 200 404
POST /v1/caps                             401 403 403 403 201 403 201 403
DELETE /v1/caps/{id}                      401 403 403 403 204 403 204 403
GET /v1/report                            401 403 200 200 200 200 200 403
GET /v1/statement                         401 403 200 200 200 200 200 403
GET /v1/supply                            401 403 403 403 403 200 200 403
GET /v1/balances                          401 403 200 200 200 200 200 403
GET /v1/entries                           401 403 200 200 200 200 200 403
GET /v1/bookings                          401 403 200 200 200 403 200 403
GET /v1/bookings/{id}                     401 403 200 200 200 403 200 404
GET /v1/bookings/{id}/extension           401 403 200 200 200 403 200 404
POST /v1/bookings                         401 403 403 201 201 403 201 201
PATCH /v1/bookings/{id}                   401 403 403 200 200 403 200 404
DELETE /v1/bookings/{id}                  401 403 403 204 204 403 204 404
POST /v1/alternatives                     401 403 200 200 200 200 200 403
GET /v1/capacity                          401 403 200 200 200 200 200 200
GET /v1/flavors                           401 403 200 200 200 200 200 200
GET /v1/sites                             401 403 200 200 200 200 200 200
GET /v1/sites/{name}                      401 403 200 200 200 200 200 200
PATCH /v1/sites/{name}                    401 403 403 403 403 403 200 403
GET /v1/hosts                             401 403 403 403 403 403 200 403
GET /v1/problems                          401 403 403 403 403 403 200 403
GET /v1/maintenance-windows               401 403 403 403 403 403 200 403
GET /v1/maintenance-windows/{id}          401 403 403 403 403 403 200 403
POST /v1/maintenance-windows              401 403 403 403 403 403 201 403
DELETE /v1/maintenance-windows/{id}       401 403 403 403 403 403 204 403
POST /v1/enforcement/check-create         403 403 403 403 403 403 403 403
POST /v1/enforcement/check-update         403 403 403 403 403 403 403 403
GET /v1/enforcement/placement             403 403 403 403 403 403 403 403
POST /v1/enforcement/placement            403 403 403 403 403 403 403 403
POST /v1/enforcement/on-end               403 403 403 403 403 403 403 403
GET /azimuth/resource_provider_account    401 401 401 401 401 401 401 401
GET /azimuth/allocation                   401 401 401 401 401 401 401 401
GET /azimuth/allocation/{id}/resources    401 401 401 401 401 401 401 401
"""
EXPECTED = {
    f"{method} {path}": dict(zip(PERSONAS, map(int, statuses), strict=True))
    for method, path, *statuses in map(str.split, TABLE.strip().splitlines())
}


def call_everything(service, token, ids):
    """Yield each endpoint's name and reply, with the calls that remove things last."""
    for endpoint in sorted(ENDPOINTS, key=lambda each: each.method == "DELETE"):
        name, url = samples.name_of(endpoint), samples.path_of(endpoint, ids)
        if hasattr(endpoint.query, "project_id"):
            url += "?project_id=astro"
        yield name, service.request(endpoint.method, url, token, samples.BODIES.get(name))


class TestPersonas(testtools.TestCase):
    def test_every_endpoint_is_in_the_table(self):
        self.assertEqual(sorted(map(samples.name_of, ENDPOINTS)), sorted(EXPECTED))

    def test_each_persona_gets_what_the_table_says(self):
        found = {name: {} for name in EXPECTED}
        for persona, token in PERSONAS.items():
            exempt = Embedded(samples.SETTINGS, blazar=True, exempt=["admin", "bio"])
            with exempt as service:
                for name, reply in call_everything(service, token, samples.populate(service)):
                    found[name][persona] = reply.status_code
        self.assertEqual({}, {name: row for name, row in found.items() if row != EXPECTED[name]})

    def test_a_reader_changes_nothing(self):
        service = self.useFixture(Embedded(samples.SETTINGS))
        ids = samples.populate(service)
        before = service.contents()
        list(call_everything(service, PERSONAS["reader"], ids))
        self.assertEqual(before, service.contents())

    def test_only_allocators_and_admins_list_all_projects(self):
        service = self.useFixture(Embedded())
        allowed = {
            collection: [
                persona
                for persona, token in PERSONAS.items()
                if service.request("GET", f"/v1/{collection}?all_projects=true", token).status_code
                == 200
            ]
            for collection in ("grants", "balances", "entries", "bookings")
        }
        credit = {name: ["allocator", "admin"] for name in ("grants", "balances", "entries")}
        self.assertEqual(credit | {"bookings": ["admin"]}, allowed)


class TestPolicies(testtools.TestCase):
    def test_each_policy_documents_the_endpoints_that_it_guards(self):
        guarded = {}
        for endpoint in ENDPOINTS:
            if endpoint.policy:
                guarded.setdefault(endpoint.policy, set()).add(samples.name_of(endpoint))
        # These two also decide how much of a reply is shown.
        guarded["host:list"] |= {"GET /v1/bookings"}
        guarded["flavor:list_private"] = {"GET /v1/flavors", "GET /v1/capacity", "GET /v1/rates"}
        documented = {
            rule.name.removeprefix(rules.PREFIX): {
                "{method} {path}".format(**operation) for operation in rule.operations
            }
            for rule in rules.list_rules()
            if rule.name.startswith(rules.PREFIX)
        }
        self.assertEqual(guarded, documented)

    def with_policy(self, text):
        path = Path(self.useFixture(fixtures.TempDir()).path, "policy.yaml")
        path.write_text(text)
        service = self.useFixture(Embedded({"oslo_policy.policy_file": str(path)}))
        return service, samples.populate(service)

    def test_a_policy_file_can_keep_cancelling_to_the_owner(self):
        service, ids = self.with_policy('"reservation_credits:booking:cancel": user_id:%(user_id)s')
        path = f"/v1/bookings/{ids['bookings']}"
        self.assertEqual(403, service.request("DELETE", path, "ann:astro:member").status_code)
        self.assertEqual(204, service.request("DELETE", path, MEMBER).status_code)

    def test_a_policy_file_can_let_managers_grant_within_their_project(self):
        service, _ = self.with_policy(
            '"reservation_credits:grant:create": '
            "rule:admin or (role:manager and project_id:%(project_id)s)"
        )
        body = samples.BODIES["POST /v1/grants"]
        statuses = [
            service.request("POST", "/v1/grants", token, body).status_code
            for token in (PERSONAS["manager"], "max:bio:manager", ALLOCATOR)
        ]
        self.assertEqual([201, 403, 403], statuses)


class TestPrivacy(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.service = service = self.useFixture(Embedded(samples.SETTINGS))
        self.ids = samples.populate(service)
        for unit in ("cpu-hours", "gpu-hours"):
            service.grant("bio", unit, 5000, reference="confidential")
        rate = {"flavor": PRIVATE_FLAVOR.name, "unit": "cpu-hours", "amount": 1}
        self.rate = service.create("/v1/rates", ADMIN, rate=rate)
        items = {"flavor": "gpu1", "count": 4}, {"flavor": PRIVATE_FLAVOR.name}
        service.book(OUTSIDER, *items, id="confidential", name="confidential", start="2027-01-05")

    def test_no_reply_names_a_host_or_what_belongs_to_another_project(self):
        hosts = [host.name for host in (*HOME.hosts, *AWAY.hosts)]
        secrets = re.compile("|".join([*hosts, "confidential", "bob", "bio", PRIVATE_FLAVOR.name]))
        service = self.service
        gpu = service.book(MEMBER, {"flavor": "gpu1"}, start="2027-01-04T23:00")
        whole = service.book(MEMBER, {"hosts": 2}, start="2027-01-10")
        clash = {"start": "2027-01-05", "duration_minutes": 60}
        refusals = [
            service.request("PATCH", f"/v1/bookings/{gpu['id']}", MEMBER, {"booking": clash}),
            *(
                service.request("POST", "/v1/bookings", MEMBER, {"booking": clash | {"items": [i]}})
                for i in ({"flavor": "gpu1"}, {"hosts": 1, "traits": ["CUSTOM_A100"]})
            ),
        ]
        self.assertEqual([409] * 3, [reply.status_code for reply in refusals])
        larger = clash | {"items": [{"flavor": "core"}], "kinds": ["other_flavor", "other_site"]}
        replies = [
            *refusals,
            service.request("POST", "/v1/alternatives", MEMBER, larger),
            service.request("GET", f"/v1/bookings/{gpu['id']}/extension", MEMBER),
            service.request("GET", f"/v1/bookings/{whole['id']}", MEMBER),
            service.request("GET", f"/v1/rates/{self.rate['id']}", MEMBER),
            *(service.request("GET", f"/v1/{c}", MEMBER) for c in ("grants", "bookings")),
            service.request("GET", "/v1/entries?booking_id=confidential", MEMBER),
            *(reply for _, reply in call_everything(service, PERSONAS["manager"], self.ids)),
        ]
        self.assertEqual([], [reply.text for reply in replies if secrets.search(reply.text)])

    def test_a_private_flavor_is_shown_to_its_project_and_to_admins(self):
        for path in ("/v1/flavors", "/v1/capacity", "/v1/rates"):
            seen_by = [
                persona
                for persona, token in PERSONAS.items()
                if PRIVATE_FLAVOR.name in self.service.request("GET", path, token).text
            ]
            self.assertEqual(["admin", "outsider"], seen_by, path)

    def test_a_private_flavor_is_refused_like_one_that_does_not_exist(self):
        for name in (PRIVATE_FLAVOR.name, PRIVATE_FLAVOR.id, "nonesuch"):
            booking = {"items": [{"flavor": name}], "duration_minutes": 60}
            reply = self.service.request("POST", "/v1/bookings", MEMBER, {"booking": booking})
            self.assertEqual(
                f"Invalid items[0].flavor: there is no flavor '{name}'.",
                reply.json["errors"][0]["detail"],
            )

    def test_host_names_cannot_be_spelled_out_by_comparing_them(self):
        item = {"hosts": 1, "properties": [">", "$hypervisor_hostname", "g"]}
        body = {"items": [item], "duration_minutes": 60}
        reply = self.service.request("POST", "/v1/alternatives", MEMBER, body)
        self.assertEqual(400, reply.status_code)
