import argparse
import shlex
import unittest

from osc_lib.exceptions import CommandError

from reservation_credits.client import Item
from reservation_credits.osc import items

TWO_A = Item(flavor="a", count=2)
THREE_B = Item(flavor="b", count=3)
RACKED = Item(hosts=2, properties={"rack": "r1"}, traits=["!X", "Y"], resources={"VCPU": 8})


def parse(line):
    parser = argparse.ArgumentParser()
    items.add_options(parser)
    return items.from_options(parser.parse_args(shlex.split(line)).item_options)


class ItemOptionsTest(unittest.TestCase):
    def test_counts_pair_up_with_flavors_in_order(self):
        for line in (
            "--flavor a --count 2 --flavor b --count 3",
            "--count 2 --flavor a --count 3 --flavor b",
            "--flavor a --flavor b --count 2 --count 3",
        ):
            with self.subTest(line):
                self.assertEqual([TWO_A, THREE_B], parse(line))

    def test_a_single_item_takes_its_options_in_any_order(self):
        self.assertEqual([TWO_A], parse("--count 2 --flavor a"))
        self.assertEqual([Item(hosts=1, traits=["Y"])], parse("--trait Y --hosts 1"))

    def test_a_flavor_without_a_count_means_one(self):
        self.assertEqual(
            [Item(flavor="a", count=1), THREE_B], parse("--flavor a --flavor b --count 3")
        )

    def test_hosts_and_flavors_mix(self):
        self.assertEqual(
            [TWO_A, RACKED, Item(hosts=1)],
            parse(
                "--flavor a --count 2 "
                "--hosts 2 --property rack=r1 --trait !X --trait Y --resource VCPU=8 --hosts 1"
            ),
        )

    def test_an_option_with_no_clear_item_is_refused(self):
        for line, message in {
            "": "Say what to book",
            "--count 2": "Say what to book",
            "--count 2 --flavor a --flavor b": "Put --count after",
            "--flavor a --count 2 --count 3": "more than one --count",
            "--hosts 2 --count 3": "--count does not go with --hosts",
            "--flavor a --trait Y": "--trait does not go with --flavor",
        }.items():
            with self.subTest(line), self.assertRaisesRegex(CommandError, message):
                parse(line)

    def test_items_turn_back_into_options(self):
        wanted = [RACKED, TWO_A, THREE_B]
        words = [str(word) for item in wanted for pair in items.to_options(item) for word in pair]
        self.assertEqual(wanted, parse(shlex.join(words)))
