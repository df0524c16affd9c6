"""Every documented limit, at it and just past it."""

import copy

import testtools

from reservation_credits.tests.functional import samples
from reservation_credits.tests.functional.embedded import ADMIN, MEMBER, Embedded

MIB = 2**20


class TestLimits(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.service = self.useFixture(Embedded(exempt=["astro"]))

    def assert_limit(self, send, most, too_much, field):
        before = self.service.contents()
        refusal = send(too_much)
        self.assertEqual(400, refusal.status_code, refusal.text)
        self.assertIn(f"{field}: ", refusal.json["errors"][0]["detail"])
        self.assertEqual(before, self.service.contents())
        reply = send(most)
        self.assertIn(reply.status_code, (200, 201), reply.text)
        return reply.json

    def book(self, **terms):
        booking = {"items": [{"flavor": "core"}], "duration_minutes": 60} | terms
        return self.service.request("POST", "/v1/bookings", MEMBER, {"booking": booking})

    def ask(self, item):
        body = {"items": [item], "duration_minutes": 60}
        return self.service.request("POST", "/v1/alternatives", MEMBER, body)

    def grant(self, **terms):
        grant = {"project_id": "bio", "unit": "cpu-hours", "amount": 1, "end": "2028-01-01"} | terms
        return self.service.request("POST", "/v1/grants", ADMIN, {"grant": grant})

    def rate(self, amount):
        rate = {"resource_class": "VCPU", "unit": "cpu-hours", "amount": amount}
        return self.service.request("POST", "/v1/rates", ADMIN, {"rate": rate})

    def test_a_body_has_at_most_a_mebibyte(self):
        body = b'{"unit": {"name": "padded"}}'
        statuses = [
            self.service.request("POST", "/v1/units", ADMIN, body.ljust(size)).status_code
            for size in (MIB + 1, MIB)
        ]
        self.assertEqual([413, 201], statuses)

    def test_a_booking_has_at_most_32_items(self):
        self.assert_limit(lambda n: self.book(items=[{"flavor": "core"}] * n), 32, 33, "items")

    def test_an_item_has_at_most_100_000_instances(self):
        self.assert_limit(
            lambda n: self.ask({"flavor": "core", "count": n}), 100_000, 100_001, "items[0].count"
        )

    def test_an_item_has_at_most_100_000_hosts(self):
        self.assert_limit(lambda n: self.ask({"hosts": n}), 100_000, 100_001, "items[0].hosts")

    def test_an_item_has_at_most_32_conditions_of_each_kind(self):
        for field, make in {
            "traits": lambda n: [f"!T{i}" for i in range(n)],
            "resources": lambda n: {f"R{i}": 1 for i in range(n)},
            "properties": lambda n: {f"p{i}": "x" for i in range(n)},
        }.items():
            self.assert_limit(
                lambda value, field=field: self.ask({"hosts": 1, field: value}),
                make(32),
                make(33),
                f"items[0].{field}",
            )

    def test_a_grant_has_at_most_ten_billion_hours(self):
        made = self.assert_limit(lambda n: self.grant(amount=n), 10**10, 10**10 + 1, "amount")
        self.assertEqual(10**10, made["grant"]["available"])

    def test_a_grant_cannot_be_so_small_that_it_holds_nothing(self):
        made = self.assert_limit(lambda n: self.grant(amount=n), 0.000001, 1e-12, "amount")
        self.assertEqual(0.000001, made["grant"]["available"])

    def test_a_rate_is_at_most_a_million_hours(self):
        self.assert_limit(self.rate, 10**6, 10**6 + 1, "amount")

    def test_a_rate_has_at_most_six_decimal_places(self):
        made = self.assert_limit(self.rate, 999_999.999999, 0.0000015, "amount")
        self.assertEqual(999_999.999999, made["rate"]["amount"])

    def test_a_booking_ends_within_five_years(self):
        self.assert_limit(
            lambda end: self.book(end=end, duration_minutes=None), "2032-01-01", "2032-01-06", "end"
        )

    def test_a_start_up_to_five_minutes_ago_means_now(self):
        made = self.assert_limit(
            lambda start: self.book(start=start), "2026-12-31T23:55", "2026-12-31T23:54", "start"
        )
        self.assertEqual("2027-01-01T00:00:00Z", made["booking"]["start"])

    def test_names_references_and_reasons_have_at_most_255_characters(self):
        most, too_much = "🚀" * 255, "x" * 256
        self.assert_limit(lambda text: self.book(name=text), most, too_much, "name")
        self.assert_limit(lambda text: self.grant(reason=text), most, too_much, "reason")
        self.assert_limit(lambda text: self.grant(reference=text), most, too_much, "reference")

    def test_a_name_cannot_hold_what_would_steer_a_terminal(self):
        for control in "\x00\n\x1b\x7f\x9b":
            self.assert_limit(lambda text: self.book(name=text), "é", f"a{control}", "name")

    def test_an_id_has_at_most_64_characters(self):
        self.assert_limit(lambda id_: self.book(id=id_), "x" * 64, "x" * 65, "id")

    def test_a_calendar_has_at_most_2000_points(self):
        url = "/v1/capacity?flavor=core&step_minutes=1&end=2027-01-02T09:"
        shown = self.assert_limit(
            lambda minute: self.service.request("GET", url + minute, MEMBER),
            "20",
            "21",
            "step_minutes",
        )
        self.assertEqual(2000, len(shown["capacity"][0]["periods"]))

    def test_a_page_has_at_most_1000_rows(self):
        for n in range(501):
            self.service.world.grant(1, project=f"project-{n}")
            self.service.world.grant(1, "gpu-hours", project=f"project-{n}")
        page = self.service.request("GET", "/v1/grants?limit=5000", ADMIN).json
        self.assertEqual((1000, 1), (len(page["grants"]), len(page["links"])))

    def test_the_hook_refuses_a_lease_that_could_not_be_stored_or_read_back(self):
        service = self.useFixture(Embedded(samples.SETTINGS, blazar=True))
        before = service.contents()
        for spoiled in ({"id": True}, {"id": "x" * 65}, {"hypervisor_properties": "[" * 5000}):
            event = copy.deepcopy(samples.BODIES["POST /v1/enforcement/on-end"])
            event["lease"]["reservations"][0] |= spoiled
            reply = service.request("POST", "/v1/enforcement/on-end", "for-blazar", event)
            self.assertEqual(400, reply.status_code, reply.text)
        self.assertEqual(before, service.contents())
