"""A mixin of the committee's work, which must hold on every database."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.errors import Conflict
from reservation_credits.domain.spans import DAY
from reservation_credits.tests.functional.embedded import ADMIN, ALLOCATOR, MEMBER
from reservation_credits.tests.world import World

YEAR = {"start": "2027-01-01", "end": "2028-01-01"}


def row(amount, number=2, **fields):
    award = {"row": number, "project_id": "astro", "unit": "cpu-hours", "amount": amount}
    return award | YEAR | fields


def send(service, *rows, **options):
    body = {"grant_import": {"rows": rows, **options}}
    return service.request("POST", "/v1/grant-imports", ALLOCATOR, body).json


def actions(reply):
    return [each["action"] for each in reply["grant_import"]["rows"]]


def amounts(service):
    return [grant["amount"] for grant in service.request("GET", "/v1/grants", ADMIN).json["grants"]]


def race(work, count=4):
    line = threading.Barrier(count)

    def run(_):
        line.wait()
        return work()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


class Committee:
    """Needs a `service()`."""

    def test_racing_imports_make_an_award_once(self):
        service = self.service()
        replies = race(lambda: actions(send(service, row(1000), split="months")))
        self.assertEqual([["create"], *[["unchanged"]] * 3], sorted(replies))
        self.assertEqual([83.34] * 4 + [83.33] * 8, amounts(service))

    def test_every_bad_row_is_reported_and_nothing_changes(self):
        service = self.service()
        send(service, row(10, reference="spent"))
        service.book(MEMBER, {"flavor": "small"})
        before = service.contents()
        rows = row(5), row(5, 3), row(-1, 4), row(5, 5, unit="x"), row(1, 6, reference="spent")
        [error] = send(service, *rows, row(5, 7, end="2026-01-01"))["errors"]
        self.assertEqual(
            [(3, "reference"), (4, "amount"), (5, "unit"), (6, "amount"), (7, "end")],
            [(bad["row"], bad["field"]) for bad in error["rows"]],
        )
        self.assertEqual(["create"], actions(send(service, row(5), dry_run=True)))
        self.assertEqual(before, service.contents())

    def test_letter_case_and_stray_spaces_make_no_second_award(self):
        service = self.service()
        first = row(10, reference="RAC 17"), row(20, 3, project_id="ASTRO ", reference="RAC 18")
        self.assertEqual(["create"] * 2, actions(send(service, *first)))
        again = row(10, project_id="Astro", reference=" rac  17"), row(30, 3, reference="Rac 18")
        self.assertEqual(["unchanged", "update"], actions(send(service, *again)))
        grants = service.request("GET", "/v1/grants", ADMIN).json["grants"]
        self.assertEqual(
            [("astro", "RAC 17", 10), ("astro", "RAC 18", 30)],
            [(grant["project_id"], grant["reference"], grant["amount"]) for grant in grants],
        )
        [error] = send(service, first[0], again[0] | {"row": 3})["errors"]
        self.assertIn("row 2 is the same award", error["detail"])

    def test_an_exact_project_name_wins_and_a_doubtful_one_is_refused(self):
        service = self.service()
        service.grant("astro", "cpu-hours", 1)
        service.grant("Astro", "cpu-hours", 1)
        [exact] = send(service, row(5, project_id="Astro"))["grant_import"]["rows"]
        self.assertEqual("Astro", exact["project_id"])
        [error] = send(service, row(5, 7, project_id="ASTRO"))["errors"]
        self.assertIn("row 7: it could be 'Astro' or 'astro'", error["detail"])

    def test_an_edited_row_changes_the_dates_and_the_split(self):
        service = self.service()
        send(service, row(400, reference="a"))
        send(service, row(400, reference="a"), split="quarters")
        self.assertEqual([100] * 4, amounts(service))
        service.book(MEMBER, {"flavor": "small"}, start="2027-05-01")
        self.assertIn("errors", send(service, row(400, reference="a", end="2027-04-15")))
        shorter = row(400, reference="a", end="2027-07-01")
        self.assertEqual(["update"], actions(send(service, shorter)))
        self.assertEqual(["unchanged"], actions(send(service, shorter)))
        self.assertEqual(([200, 200, 0, 0], []), (amounts(service), service.world.faults()))

    def test_credit_is_carried_over_once_and_a_repeated_import_undoes_no_move(self):
        service = self.service()
        reply = send(service, row(400), split="quarters", carry_over_percent=25)
        *_, third, fourth = reply["grant_import"]["rows"][0]["grant_ids"]
        service.world.wait(182 * DAY)
        race(service.world.use_cases.moves.carry_over)
        transfer = {"project_id": "bio", "amount": 5, "reason": "r"}
        service.create(f"/v1/grants/{third}/transfers", ALLOCATOR, transfer=transfer)
        for amount, status in ((-101, 409), (-10, 200)):
            body = {"correction": {"amount": amount, "reason": "r"}}
            reply = service.request("POST", f"/v1/grants/{fourth}/corrections", ALLOCATOR, body)
            self.assertEqual(status, reply.status_code)
        self.assertEqual(["unchanged"], actions(send(service, row(400))))
        self.assertEqual(([75, 100, 120, 90, 5], []), (amounts(service), service.world.faults()))

    def test_racing_requests_get_one_seedcorn_and_one_decision(self):
        world = World(store=self.store(), seedcorn={"cpu-hours": ticks(10)})
        requests = world.use_cases.credit_requests
        made = race(lambda: requests.create("alice", "astro", {"cpu-hours": ticks(10)}, "Pilot")[0])
        pending = [request for request in made if not request.is_seedcorn]

        def approve():
            with contextlib.suppress(Conflict):
                requests.approve("carol", pending[0].id, {"cpu-hours": ticks(3)})

        race(approve)
        self.assertEqual((3, (13, 0, 0, 13)), (len(pending), world.balance()))

    def test_racing_bookings_stop_at_a_cap(self):
        service = self.service()
        service.grant("astro", "cpu-hours", 100)
        cap = {"user_id": "alice", "unit": "cpu-hours", "amount": 6}
        service.create("/v1/caps", "mona:astro:manager", cap=cap)
        body = {"booking": {"items": [{"flavor": "small"}], "duration_minutes": 60}}
        replies = race(lambda: service.request("POST", "/v1/bookings", MEMBER, body), 12)
        self.assertEqual([201] * 3 + [403] * 9, sorted(reply.status_code for reply in replies))

    def test_the_report_divides_a_booking_between_months_and_at_the_present(self):
        service = self.service()
        service.grant("astro", "cpu-hours", 900)
        service.book(MEMBER, {"flavor": "small"}, start="2027-01-31", duration_minutes=3 * DAY)
        service.world.wait(32 * DAY - 1)
        report = service.request("GET", "/v1/report", ALLOCATOR).json["report"]
        self.assertEqual(
            [(310, 48, 0), (280, 48, 48), (310, 0, 0)],
            [(m["granted"], m["used"], m["reserved"]) for m in report["months"][:3]],
        )
        [total], [user], [site] = report["totals"], report["users"], report["sites"]
        self.assertEqual((900, 0.3, None), (total["granted"], total["pace"], total["runs_out"]))
        self.assertEqual(("alice", 96, "home"), (user["user_id"], user["used"], site["site"]))
        first = service.request("GET", "/v1/statement?limit=1", MEMBER).json["lines"]
        rest = service.request("GET", f"/v1/statement?marker={first[0]['id']}", MEMBER).json
        self.assertEqual([900, 756], [line["balance"] for line in first + rest["lines"]])
