"""A committee's year, through the `openstack` command and with a clock that the test moves."""

import collections
import json
import threading
import unittest
from pathlib import Path
from wsgiref import simple_server

import fixtures

from reservation_credits.api import deploy
from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.spans import DAY
from reservation_credits.tests.functional.cli import openstack
from reservation_credits.tests.functional.embedded import ALLOCATOR, MEMBER, configuration
from reservation_credits.tests.world import World

SHEET = """project,unit,amount,start,end,reference
astro,cpu-hours,{},2027-01-01,2027-12-31,RAC-1
bio,cpu-hours,400,2027-01-01,2027-12-31,RAC-2
"""
MANAGER, NEWCOMER = "mona:astro:manager", "gus:geo:member"


class Quiet(simple_server.WSGIRequestHandler):
    def log_message(self, *arguments): ...


class YearTest(unittest.TestCase):
    def setUp(self):
        self.world = World(seedcorn={"cpu-hours": ticks(50)})
        api = deploy.application(configuration({"api.auth_strategy": "demo"}), self.world.use_cases)
        server = self.enterContext(
            simple_server.make_server("127.0.0.1", 0, api, handler_class=Quiet)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
        self.sheet = Path(self.enterContext(fixtures.TempDir()).path, "awards.csv")

    def output(self, command, token=ALLOCATOR):
        result = openstack(command, self.url, token)
        self.assertEqual(0, result.status, result.err)
        return result.out

    def json(self, command, token=ALLOCATOR):
        return json.loads(self.output(f"{command} -f json", token))

    def award(self, amount):
        self.sheet.write_text(SHEET.format(amount))
        self.output(f"credit grant import {self.sheet} --split quarters --carry-over 10")

    def wait(self, days):
        self.world.wait(days * DAY)
        self.world.use_cases.moves.carry_over()

    def test_the_final_report_equals_the_sum_of_the_entries(self):
        self.award(4000)
        self.output("credit cap set alice --unit cpu-hours --amount 1500", MANAGER)
        self.output("booking create --flavor small --start 2027-03-25 --duration 10d", MEMBER)
        self.assertEqual([480], [cap["Spent"] for cap in self.json("credit cap list", MEMBER)])
        ask = "credit request create --unit cpu-hours --amount 50 --justification Pilot"
        seedcorn, second, third = (self.json(ask, NEWCOMER) for _ in range(3))
        self.assertEqual(["approved", "pending"], [seedcorn["status"], second["status"]])
        self.output(f"credit request approve {second['id']} --amount 20")
        self.output(f"credit request reject {third['id']} --reason Enough")
        self.assertEqual([], self.json("credit request list --status pending"))
        self.output("booking create --flavor core --duration 60h", NEWCOMER)

        self.wait(181)
        cut = self.json("credit supply show --cut 25 --floor 500 --awards")
        self.assertEqual([3000, 400, 50, 20], [award["After Cut"] for award in cut])
        self.award(3000)
        self.output("credit cap delete alice --unit cpu-hours", MANAGER)
        self.output("booking create --flavor small --start 2027-08-01 --duration 12d", MEMBER)
        part = self.json("credit grant list --project bio")[2]["ID"]
        self.output(f"credit grant transfer {part} --to geo --amount 5 --reason Share")
        self.output(f"credit grant correct {part} --add 7 --reason Outage")
        self.assertEqual(24, self.json("credit statement show", MEMBER)[-1]["Balance"])

        self.wait(184)
        used, left = collections.Counter(), collections.Counter()
        for entry in self.json("credit entry list --all-projects"):
            left[entry["Project ID"]] += entry["Amount"]
            used[entry["Project ID"]] -= entry["Amount"] if entry["Booking ID"] else 0
        report = self.json("credit report show --start 2027-01-01")
        found = {p["Project ID"]: (p["Granted"], p["Used"], p["Expired"]) for p in report}
        self.assertEqual({p: (used[p] + left[p], used[p], left[p]) for p in left}, found)
        expected = {"astro": (3000, 1056, 1944), "bio": (402, 0, 402), "geo": (75, 60, 15)}
        self.assertEqual((expected, []), (found, self.world.faults()))
