import socket

from reservation_credits.tests.functional.cli import ADMIN, CliTestCase, at, openstack


def suggested_command(message):
    return message.splitlines()[-1].strip().removeprefix("openstack ")


class BookingCommandsTest(CliTestCase):
    def setUp(self):
        super().setUp()
        self.fund()

    def test_a_booking_starts_now_and_ending_it_returns_the_hours(self):
        booking = self.json(
            "booking create training --flavor gpu1 --count 4 --start now --duration 2d --wait"
        )
        self.assertEqual(("active", 192), (booking["status"], booking["cost"]["gpu-hours"]))
        self.assertIn("reserved_flavor_id", booking["items"][0])
        self.assertRegex(self.output("booking show training"), r"items +\| 4 x gpu1 ")
        self.assertRegex(self.output("booking calendar show --start=-1d"), r"of 8 +4 ")
        message = self.refusal("booking set training --count 9")
        self.assertRegex(
            message, "(?s)as a separate booking.*booking create --flavor gpu1 --count 5"
        )
        [ended] = self.json("booking cancel training")
        self.assertEqual("ended", ended["Status"])
        self.assertLess(ended["Cost"].get("gpu-hours", 0), 1)
        self.assertIn("refund", self.output("credit entry list --booking training"))

    def test_out_of_credit_names_the_shortfall(self):
        message = self.refusal(
            f"booking create --flavor gpu1 --count 4 --start {at(4)} --duration 6d"
        )
        self.assertIn("76 gpu-hours", message)

    def test_a_full_cloud_offers_a_command_that_works(self):
        self.book("first", day=12, count=8)
        for name in ("it's $mine", "-x y"):
            message = self.refusal(
                f'booking create --flavor gpu1 --count 4 --start {at(12)} --duration 2h -- "{name}"'
            )
            self.assertRegex(message, r"\| later +\| .* 02:00 UTC \| .* 04:00 UTC \| 4 x gpu1")
            self.assertIn(f"| {name} ", self.output(suggested_command(message)))

    def test_the_offered_command_keeps_the_conditions_on_hosts(self):
        self.book("first", day=14, count=8)
        message = self.refusal(
            "booking create whole --hosts 2 --trait CUSTOM_A100 --trait !CUSTOM_OLD "
            f"--resource CUSTOM_GPU=4 --property rack=r1 --start {at(14)} --duration 1h"
        )
        self.assertIn("--property rack=r1", message)
        [item] = self.json(suggested_command(message))["items"]
        self.assertEqual(["CUSTOM_A100", "!CUSTOM_OLD"], item["traits"])
        self.assertEqual((2, {"CUSTOM_GPU": 4}), (item["hosts"], item["resources"]))

    def test_a_deadline_takes_the_first_slot_and_an_id_makes_it_repeatable(self):
        self.book("first", day=16, count=8)
        command = f"booking create --flavor gpu1 --start {at(16)} --duration 1h --deadline {at(17)}"
        booking = self.json(f"{command} --id run-16")
        self.assertEqual(("run-16", at(16, 2)), (booking["id"], booking["start"]))
        self.assertEqual(booking, self.json(f"{command} --id run-16"))

    def test_several_items_are_booked_then_renamed_moved_extended_and_resized(self):
        self.output(
            "booking create mixed --flavor small --count 2 --flavor large --count 3 "
            f"--start {at(18)} --duration 4h"
        )
        moved = self.json(f"booking set mixed --name moved --start {at(19)}")
        self.assertEqual(("moved", at(19, 4)), (moved["name"], moved["end"]))
        self.assertEqual(at(19, 6), self.json("booking set moved --extend 2h")["end"])
        self.assertIn("2 x small, 3 x large", self.refusal("booking set moved --count 5"))
        resized = self.json("booking set moved --count 5 --count 1")
        self.assertEqual({"cpu-hours": (5 * 2 + 16) * 6}, resized["cost"])

    def test_an_extension_stops_at_the_next_booking(self):
        self.book("early", day=21, count=2)
        self.book("wall", day=22, count=8)
        extension = self.json("booking extension show early")
        self.assertEqual((at(22), "capacity"), (extension["latest_end"], extension["limited_by"]))
        message = self.refusal("booking set early --extend 1d")
        self.assertEqual(at(22, 2), self.json(suggested_command(message))["start"])

    def test_a_name_means_the_one_live_booking(self):
        first, second = self.book("twin", day=25), self.book("twin", day=25)
        self.assertIn(f"{first['id']}, {second['id']}", self.refusal("booking show twin"))
        partly = self.run_as(None, f"booking cancel no/such {first['id']} -f value -c status")
        self.assertEqual((1, "cancelled\n"), (partly.status, partly.out))
        self.assertIn("No booking matches 'no/such'", partly.err)
        found = self.json(f"booking show twin --project {self.project}", ADMIN)
        self.assertEqual(second["id"], found["id"])
        listed = self.output("booking list --status scheduled --status active -f value -c id")
        self.assertEqual([second["id"]], listed.split())

    def test_tables_are_abridged_and_inert(self):
        self.book("a\u202eb", day=26)
        table = self.output("booking list")
        self.assertIn(r"a\u202eb", table)
        self.assertNotIn("Origin", table)
        self.assertIn("Origin", self.output("booking list --long"))

    def test_alternatives_include_the_request_only_if_it_fits(self):
        self.book("first", day=28, count=7)
        command = f"booking alternative list --flavor gpu1 --start {at(28)} --duration 1h"
        [fitting] = self.json(command)
        self.assertEqual(("requested", 1), (fitting["Kind"], fitting["Cost"]["gpu-hours"]))
        offer = self.json(f"{command} --count 2 --kind later --ranking earliest")[0]
        self.assertEqual(("later", at(28, 2)), (offer["Kind"], offer["Start"]))

    def test_the_calendar_is_a_chart_or_rows(self):
        self.book("all", day=31, count=8, hours=12)
        self.book("most", day=32, count=7, hours=12)
        command = f"booking calendar show --start {at(30, 1)} --end {at(37, 1)}"
        chart = self.output(f"{command} --flavor gpu1 --flavor small")
        self.assertRegex(chart, r"gpu1 +█{8}x{4}█{4}▁{4}█{37}\n +of 8 +8 +0 +8 +1 +8\n +small")
        rows = self.json(f"{command} --flavor gpu1")
        self.assertEqual(
            [(at(31), 8), (at(31, 12), 0), (at(32), 8), (at(32, 12), 1), (at(37, 1), 8)],
            [(row["end"], row["free"]) for row in rows],
        )
        self.assertRegex(self.output(f"{command} --hosts", ADMIN), r"CUSTOM_GPU +█{8}x{4}█{4}")
        self.assertIn(",0,4\n", self.output(f"{command} --hosts -f csv", ADMIN))
        self.refusal(f"{command} --hosts")

    def test_maintenance_names_the_bookings_that_it_hits(self):
        booking = self.book("hit", day=40, count=8)
        hosts = self.json("booking host list", ADMIN)
        host = next(host["Name"] for host in hosts if "CUSTOM_A100" in host["Traits"])
        window = self.json(
            f"booking maintenance create --host {host} --start {at(40)} --duration 8h", ADMIN
        )
        self.assertEqual(([booking["id"]], at(40, 8)), (window["booking_ids"], window["end"]))
        self.assertEqual(window, self.json(f"booking maintenance show {window['id']}", ADMIN))
        self.assertIn(host, self.output("booking maintenance list", ADMIN))
        self.output(f"booking maintenance delete {window['id']}", ADMIN)
        self.assertEqual([], self.json("booking maintenance list", ADMIN))
        self.assertEqual([], self.json("booking problem list", ADMIN))

    def test_a_disabled_site_takes_no_bookings(self):
        site = self.output("booking site list -f value -c name").strip()
        self.assertFalse(self.json(f"booking site set {site} --disable", ADMIN)["enabled"])
        self.addCleanup(self.output, f"booking site set {site} --enable", ADMIN)
        self.assertIn("disabled", self.refusal("booking create --flavor small --duration 1h"))

    def test_a_mistake_is_explained(self):
        for command, message in {
            "create --flavor small --duration soon": "--duration: 'soon' is not a duration",
            "create --flavor nope --duration 1h": "nope",
            "set anything": "Say what to change",
            "calendar show --end 2001-01-01": "must end after it starts",
        }.items():
            with self.subTest(command):
                self.assertIn(message, self.refusal(f"booking {command}"))

    def test_with_no_reply_the_user_learns_how_to_repeat_safely(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
            result = openstack("booking create --flavor small --duration 1h", url, self.member)
        self.assertEqual(1, result.status)
        self.assertRegex(result.err, "Repeat it with --id [0-9a-f-]{36} ")
