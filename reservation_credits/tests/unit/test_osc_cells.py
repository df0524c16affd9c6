import unittest
from datetime import UTC, datetime

from reservation_credits.client import Item
from reservation_credits.osc.cells import cell

NOON = datetime(2027, 4, 1, 12, tzinfo=UTC)
HOSTS = Item(hosts=2, traits=["CUSTOM_A100"], resources={"VCPU": 8}, properties={"rack": "r1"})


class CellTest(unittest.TestCase):
    def test_tables_are_readable_and_json_is_raw(self):
        for field, value, readable, raw in (
            ("start", NOON, "2027-04-01 12:00 UTC", "2027-04-01T12:00:00Z"),
            ("end", None, "", None),
            ("amount", 1 / 6, "0.17", 1 / 6),
            ("enabled", True, "True", True),
            ("max_lead_minutes", 2160, "1d12h", 2160),
            ("cost", {"b": 5376, "a": 0.5}, "0.5 a\n5,376 b", {"a": 0.5, "b": 5376}),
            ("cost", {}, "free", {}),
            ("resources", {"VCPU": 8}, "VCPU=8", {"VCPU": 8}),
            ("items", [Item(flavor="a", count=4)], "4 x a", [{"flavor": "a", "count": 4}]),
        ):
            with self.subTest(field):
                self.assertEqual(readable, str(cell(field, value, "table")))
                self.assertEqual(raw, cell(field, value, "json"))

    def test_whole_hosts_are_shown_with_their_conditions(self):
        self.assertEqual(
            "2 hosts (CUSTOM_A100, VCPU>=8, rack=r1)", str(cell("items", [HOSTS], "table"))
        )

    def test_an_item_of_a_lease_made_in_blazar_is_shown(self):
        item = Item(count=1, properties=["and", [">=", "$vcpus", "64"], ["==", "$rack", "r1"]])
        self.assertEqual("1 instance (vcpus>=64, rack=r1)", str(cell("items", [item], "table")))

    def test_a_name_cannot_drive_the_terminal(self):
        self.assertEqual(
            r"\x1b[2J\x9b\n\u202eend", str(cell("name", "\x1b[2J\x9b\n\u202eend", "table"))
        )

    def test_other_scripts_and_emoji_are_left_alone(self):
        name = "訓練 é 👩\u200d🔬"
        self.assertEqual(name, str(cell("name", name, "table")))

    def test_a_name_is_never_a_spreadsheet_formula(self):
        for name in ("=1+1", "+1", "-1", "@SUM(A1)", "\t1", " =1"):
            with self.subTest(name):
                self.assertEqual(f"'{name}", cell("name", name, "csv"))

    def test_a_negative_amount_stays_a_number_in_csv(self):
        self.assertEqual(-96, cell("amount", -96, "csv"))

    def test_a_name_is_not_expanded_by_the_shell(self):
        self.assertEqual(r"\$(id) \`id\` \\", cell("name", "$(id) `id` \\", "shell"))

    def test_unset_values_can_be_sorted(self):
        cells = sorted(cell("end", value, "table") for value in (NOON, None))
        self.assertEqual(["", "2027-04-01 12:00 UTC"], [str(each) for each in cells])
