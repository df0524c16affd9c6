import dataclasses
import io
import json
import unittest
import uuid
from datetime import timedelta
from unittest import mock

import requests
from keystoneauth1 import access, fixture, session, token_endpoint
from keystoneauth1.identity.access import AccessInfoPlugin

from reservation_credits.client import Client, Item, errors
from reservation_credits.tests.functional.cli import TODAY, shared_server

HOUR = timedelta(hours=1)
SMALL = [Item(flavor="small")]


def day(number):
    return TODAY + timedelta(days=number)


@dataclasses.dataclass
class Wire(requests.adapters.HTTPAdapter):
    """The network between client and server, which records requests and can lose replies."""

    replies_to_lose: int = 0
    canned: tuple | None = None

    def __post_init__(self):
        super().__init__()
        self.sent = []

    def send(self, request, **kwargs):
        self.sent.append(request)
        if self.canned:
            reply = requests.Response()
            reply.status_code, body = self.canned
            reply.raw, reply.url, reply.request = io.BytesIO(body.encode()), request.url, request
            reply.headers["Retry-After"] = "3"
            return reply
        reply = super().send(request, **kwargs)
        if self.replies_to_lose:
            self.replies_to_lose -= 1
            reply.close()
            raise requests.ConnectionError("reset by peer")
        return reply


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.server = shared_server()
        self.project = uuid.uuid4().hex[:8]
        self.wire = Wire()
        self.alice = self.client(f"alice:{self.project}:member", self.wire)
        self.admin = self.client("admin:admin:admin")
        for unit, amount in (("gpu-hours", 100), ("cpu-hours", 1000)):
            self.admin.grants.create(project_id=self.project, unit=unit, amount=amount, end=day(99))

    def client(self, token, wire=None, auth=None, **options):
        http = session.Session(auth or token_endpoint.Token(self.server.url, token))
        http.session.trust_env = False
        http.session.mount("http://", wire or Wire())
        self.addCleanup(http.session.close)
        return Client(http, **options)

    def test_the_catalog_leads_straight_to_the_service(self):
        for suffix in ("", "/", "/v1", "/v1/"):
            with self.subTest(suffix):
                token = fixture.V3Token()
                token.set_project_scope()
                token.add_service("reservation-credits").add_endpoint(
                    "public", self.server.url + suffix
                )
                auth = AccessInfoPlugin(access.create(body=token, auth_token="a:b:reader"))
                wire = Wire()
                self.assertEqual(1, len(self.client(None, wire, auth).sites.list()))
                [request] = wire.sent
                self.assertEqual(f"{self.server.url}/v1/sites", request.url)
                self.assertEqual(
                    "reservation-credits 1.0", request.headers["OpenStack-API-Version"]
                )

    def test_versions_health_and_one_site(self):
        self.assertEqual(["1.0"], [version.max_version for version in self.alice.versions()])
        self.assertTrue(self.alice.is_healthy())
        [site] = self.alice.sites.list()
        self.assertEqual(site.driver, self.alice.sites.get(site.name).driver)

    def test_a_booking_comes_back_typed(self):
        booking = self.alice.bookings.create(
            [Item(flavor="gpu1", count=2)], start=day(50), duration_minutes=90
        )
        self.assertEqual((day(50), day(50) + 1.5 * HOUR), (booking.start, booking.end))
        self.assertEqual({"gpu-hours": 3, "cpu-hours": 24}, booking.cost)
        self.assertEqual(booking, self.alice.bookings.get(booking.id))

    def test_out_of_credit_carries_the_shortfall(self):
        with self.assertRaises(errors.InsufficientCredits) as caught:
            self.alice.bookings.create(
                [Item(flavor="gpu1")], start=day(4), duration_minutes=110 * 60
            )
        self.assertEqual({"gpu-hours": 10}, caught.exception.shortfall)
        self.assertRegex(caught.exception.request_id, "^req-")

    def test_cloud_full_carries_an_alternative_that_can_be_booked(self):
        every_gpu = [Item(flavor="gpu1", count=8)]
        self.alice.bookings.create(every_gpu, start=day(10), duration_minutes=60)
        with self.assertRaises(errors.NoCapacity) as caught:
            self.alice.bookings.create(every_gpu, start=day(10), duration_minutes=60)
        offer = next(offer for offer in caught.exception.alternatives if offer.kind == "later")
        booking = self.alice.bookings.create(
            offer.items, site=offer.site, start=offer.start, end=offer.end
        )
        self.assertEqual((day(10) + HOUR, offer.cost), (booking.start, booking.cost))

    def test_pages_are_fetched_as_they_are_reached(self):
        wire = Wire()
        entries = self.client(f"alice:{self.project}:reader", wire, page_size=1).entries.list()
        self.assertEqual(("gpu-hours", 1), (next(entries).unit, len(wire.sent)))
        self.assertEqual(["cpu-hours"], [entry.unit for entry in entries])

    def test_a_next_link_gives_only_its_marker(self):
        link = {"rel": "next", "href": "http://elsewhere.invalid/v1/rates?marker=7"}
        rate = {"id": 7, "per": 1, "amount": 1, "unit": "u", "start": None, "end": None}
        self.wire.canned = (200, json.dumps({"rates": [rate], "links": [link]}))
        rates = self.alice.rates.list()
        next(rates), next(rates)
        self.assertEqual(f"{self.server.url}/v1/rates?marker=7", self.wire.sent[1].url)

    @mock.patch("keystoneauth1.session.time.sleep")
    def test_a_booking_whose_reply_is_lost_is_made_once(self, _):
        self.wire.replies_to_lose = 1
        booking = self.alice.bookings.create(SMALL, duration_minutes=60)
        self.assertEqual([booking.id], [each.id for each in self.alice.bookings.list()])

    @mock.patch("keystoneauth1.session.time.sleep")
    def test_when_every_reply_is_lost_the_booking_can_still_be_found(self, _):
        self.wire.replies_to_lose = 3
        with self.assertRaises(errors.Unreachable) as caught:
            self.alice.bookings.create(SMALL, start=day(1), duration_minutes=60)
        self.assertEqual("scheduled", self.alice.bookings.get(caught.exception.pending_id).status)

    def test_a_create_with_no_id_is_not_resent(self):
        wire = Wire(replies_to_lose=1)
        with self.assertRaises(errors.Unreachable):
            self.client("admin:admin:admin", wire).units.create("lost-hours")
        self.assertEqual(1, len(wire.sent))

    def test_an_id_cannot_reach_outside_its_place_in_the_path(self):
        with self.assertRaises(errors.NotFound):
            self.alice.bookings.get("a b?limit=1#c")
        self.assertEqual("/v1/bookings/a%20b%3Flimit%3D1%23c", self.wire.sent[0].path_url)
        with self.assertRaises(errors.NoMatch):
            self.alice.bookings.cancel("..")

    def test_each_error_has_its_own_class(self):
        for code, kind in {
            "busy": errors.Busy,
            "conflict": errors.Conflict,
            "site_busy": errors.SiteBusy,
            "site_rule": errors.SiteRule,
            "site_unavailable": errors.SiteUnavailable,
            "too_large": errors.TooLarge,
            "unpriced": errors.Unpriced,
            "added_later": errors.ApiError,
        }.items():
            fault = {"code": f"reservation-credits.{code}", "detail": "Why."}
            self.wire.canned = (409, json.dumps({"errors": [fault]}))
            with self.subTest(code), self.assertRaisesRegex(errors.ApiError, "^Why.$") as caught:
                self.alice.units.list()
            self.assertEqual((kind, 3), (type(caught.exception), caught.exception.retry_after))

    def test_a_bad_token_role_or_value_is_told_apart(self):
        with self.assertRaises(errors.Unauthorized):
            self.client("nonsense").units.list()
        with self.assertRaises(errors.Forbidden):
            self.alice.hosts.list()
        with self.assertRaisesRegex(errors.InvalidInput, "count"):
            self.alice.bookings.create([Item(flavor="small", count=0)], duration_minutes=60)

    def test_a_reply_from_something_else_is_explained(self):
        for status, body, kind in (
            (502, "<html>", errors.ApiError),
            (200, "<html>", errors.UnexpectedReply),
            (200, "[]", errors.UnexpectedReply),
        ):
            self.wire.canned = (status, body)
            with self.subTest(body), self.assertRaisesRegex(kind, self.server.url):
                self.alice.units.list()

    def test_waiting_ends_when_the_time_is_up_or_the_booking_is_over(self):
        booking = self.alice.bookings.create(SMALL, start=day(2), duration_minutes=60)
        with self.assertRaisesRegex(errors.WaitFailed, "is scheduled"):
            self.alice.bookings.wait_until_active(booking.id, timeout_seconds=0.05)
        self.alice.bookings.cancel(booking.id)
        with self.assertRaisesRegex(errors.WaitFailed, "is cancelled"):
            self.alice.bookings.wait_until_active(booking.id)
