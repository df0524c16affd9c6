"""The inventory file of a standalone site, as people save and type it."""

from pathlib import Path

import fixtures
import testtools

from reservation_credits.domain.inventory import Flavor, Resource
from reservation_credits.sites import standalone

SAMPLE = Path(__file__).parents[3] / "etc" / "reservation-credits" / "inventory.yaml"
PLAIN = """\
hosts:
  - name: nœud
    count: 2
    resources:
      VCPU: 10
    traits: [CUSTOM_A100]
flavors:
  - name: small
    resources: {VCPU: 2}
"""


class TestInventoryFile(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.path = Path(self.useFixture(fixtures.TempDir()).path, "inventory.yaml")

    def read(self, content):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return standalone.StandaloneSite(self.path).inventory()

    def assert_refused(self, content, words):
        message = str(self.assertRaises(standalone.BadInventory, self.read, content))
        self.assertIn(f"{self.path}: ", message)
        self.assertIn(words, message)
        self.assertNotIn("\n", message)

    def test_the_sample_means_what_its_comments_say(self):
        inventory = self.read(SAMPLE.read_bytes())
        cpu, gpu = inventory.hosts[0], inventory.hosts[-1]
        self.assertEqual((6, "cpu-1", "gpu-2"), (len(inventory.hosts), cpu.name, gpu.name))
        self.assertEqual(Resource(262144, 253952, 262144), cpu.resources["MEMORY_MB"])
        self.assertEqual(("r1", 32), (gpu.properties["rack"], gpu.properties["vcpus"]))
        self.assertEqual(("!CUSTOM_A100",), inventory.flavors[0].traits)
        self.assertEqual([None, None, ("astro",)], [each.projects for each in inventory.flavors])

    def test_a_host_without_a_count_keeps_its_name(self):
        (host,) = self.read(PLAIN.replace("    count: 2\n", "")).hosts
        self.assertEqual("nœud", host.name)

    def test_capacity_is_what_is_not_reserved_times_the_ratio(self):
        stock = "{total: 10, reserved: 2, allocation_ratio: 1.5, max_unit: 4}"
        host = self.read(PLAIN.replace("10\n", f"{stock}\n")).hosts[0]
        self.assertEqual({"VCPU": Resource(10, 12, 4)}, host.resources)

    def test_hosts_can_share_a_description(self):
        text = "hosts:\n- &a {name: a, resources: {VCPU: 8}}\n- {<<: *a, name: b}"
        self.assertEqual([{"VCPU": 8}] * 2, [host.totals for host in self.read(text).hosts])

    def test_names_that_look_like_numbers_or_booleans_stay_as_typed(self):
        inventory = self.read("hosts: []\nflavors: [{name: no, id: 010, resources: {VCPU: 1}}]")
        self.assertEqual((Flavor("010", "no", {"VCPU": 1}),), inventory.flavors)

    def test_other_ways_to_save_or_type_it_give_the_same_result(self):
        for content in (
            PLAIN.encode("utf-8-sig"),
            PLAIN.encode("utf-16"),
            PLAIN.replace("\n", "\r\n"),
            f"---\n{PLAIN}\n\n...",
            PLAIN.replace("VCPU", "vcpu").replace("CUSTOM_A100", "custom_a100"),
            PLAIN.replace("small", "' small '"),
            *(PLAIN.replace(" 10\n", f" {ten}\n") for ten in ("010", "10.0", "'10 '", "10 # ten")),
        ):
            self.assertEqual(self.read(PLAIN), self.read(content), content)

    def test_an_accent_saved_apart_from_its_letter_is_joined_to_it(self):
        (flavor,) = self.read(PLAIN.replace("small", "le\u0301ger")).flavors
        self.assertEqual("léger", flavor.name)

    def test_a_number_that_could_be_misread_is_quoted_in_the_refusal(self):
        for number in ("128.000", "1,024", "1 024", "256G", "1.5", "-1", "0x10", "2147483648", ""):
            self.assert_refused(
                PLAIN.replace(" 10\n", f" {number}\n"), f"VCPU of host nœud is {number!r}"
            )

    def test_each_mistake_is_named(self):
        for right, wrong, words in [
            ("    count", "\tcount", r"the line is '\tcount: 2'"),
            ("hosts:", "```yaml\nhosts:", "line 1"),
            ("[CUSTOM_A100]", "[!CUSTOM_A100]", "line 6"),
            ("[CUSTOM_A100]", "[CUSTOM A100]", "host nœud has 'CUSTOM A100'"),
            ("{VCPU: 2}", "{VCPU:2}", "flavor small has 'VCPU:2'"),
            ("{VCPU: 2}", "{VCPU: 2,048}", "flavor small has '048'"),
            ("{VCPU: 2}", "{VCPU: 2, vcpu: 4}", "VCPU is given twice near line 9"),
            ("{VCPU: 2}", "{VCPU: 0}", "flavor small has no resources"),
            ("{VCPU: 2}", "{VCPU: 2}\n    projects:", "projects"),
            ("traits", "trait", "unknown field `trait`"),
            ("small", "' '", "a flavor has ' '"),
            ("count: 2", "count: 100001", "more than 100,000 hosts"),
            (" 10\n", " {total: 1, reserved: 2}\n", "more reserved than in total"),
            ("flavors:", "  - {name: nœud-2, resources: {VCPU: 1}}\nflavors:", "nœud-2 is given"),
            (PLAIN, "# nothing yet\n", "it is empty"),
        ]:
            self.assert_refused(PLAIN.replace(right, wrong), words)

    def test_another_encoding_is_refused_rather_than_guessed(self):
        self.assert_refused(PLAIN.encode("cp1252"), "not UTF-8")

    def test_a_file_over_the_limit_is_refused(self):
        self.useFixture(fixtures.MockPatchObject(standalone, "MOST_BYTES", 2**20))
        self.assert_refused(PLAIN + "#" * 2**20, "larger than 1 MiB")

    def test_a_missing_file_is_named(self):
        site = standalone.StandaloneSite(self.path)
        self.assertIn(
            str(self.path), str(self.assertRaises(standalone.BadInventory, site.inventory))
        )
