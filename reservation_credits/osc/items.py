"""The options that say what to book, from a command line and back to one."""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

from osc_lib.exceptions import CommandError

from reservation_credits.client import Item
from reservation_credits.osc import values

Option = tuple[str, Any]


class _KeepOrder(argparse.Action):
    """Collects several options in one list, since their order says which item each is for."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: Any,
        option_string: str | None = None,
    ) -> None:
        earlier = getattr(namespace, self.dest) or []
        setattr(namespace, self.dest, [*earlier, (self.option_strings[0], value)])


def _parse_affinity(text: str) -> bool:
    if text not in ("together", "apart"):
        raise argparse.ArgumentTypeError("expected together or apart")
    return text == "together"


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "items", "Each --flavor or --hosts starts an item, and the options after it describe it."
    )
    for option, metavar, parse, description in (
        ("--flavor", "<flavor>", str, "Instances of this flavor (name or ID)"),
        ("--count", "<count>", values.parse_count, "How many instances (default: 1)"),
        ("--affinity", "together|apart", _parse_affinity, "All on one host, or each on its own"),
        ("--hosts", "<count>", values.parse_count, "This many whole hosts"),
        ("--property", "<key=value>", values.parse_property, "A property that the hosts have"),
        ("--trait", "<trait>", str, "A trait that the hosts have, or lack if it starts with !"),
        ("--resource", "<class=amount>", values.parse_resource, "The least that each host has"),
    ):
        group.add_argument(
            option,
            metavar=metavar,
            type=parse,
            action=_KeepOrder,
            dest="item_options",
            help=description,
        )


def from_options(options: Sequence[Option] | None) -> list[Item]:
    options = options or []
    starts = [at for at, (name, _) in enumerate(options) if name in ("--flavor", "--hosts")]
    if not starts:
        raise CommandError("Say what to book, with --flavor or --hosts.")
    counts = [option for option in options if option[0] == "--count"]
    flavors = [at for at in starts if options[at][0] == "--flavor"]
    # With a count for every flavor they pair up in order, however they are interleaved.
    paired = dict(zip(flavors, counts, strict=True)) if len(counts) == len(flavors) else {}

    details: dict[int, list[Option]] = {at: [paired[at]] if at in paired else [] for at in starts}
    owner = starts[0] if len(starts) == 1 else None
    for at, option in enumerate(options):
        if at in details:
            owner = at
        elif option[0] == "--count" and paired:
            continue
        elif owner is None:
            raise CommandError(f"Put {option[0]} after the --flavor or --hosts that it is for.")
        else:
            details[owner].append(option)
    return [_item(options[at], details[at]) for at in starts]


def _item(start: Option, details: Sequence[Option]) -> Item:
    def all_of(wanted: str) -> list[Any]:
        return [value for name, value in details if name == wanted]

    kind, what = start
    for name, _ in details:
        if (name in ("--count", "--affinity")) != (kind == "--flavor"):
            raise CommandError(f"{name} does not go with {kind}.")
    if kind == "--hosts":
        return Item(
            hosts=what,
            properties=dict(all_of("--property")) or None,
            traits=all_of("--trait") or None,
            resources=dict(all_of("--resource")) or None,
        )
    count, *surplus = all_of("--count") or [1]
    if surplus:
        raise CommandError(f"--flavor {what} has more than one --count.")
    return Item(flavor=what, count=count, affinity=next(reversed(all_of("--affinity")), None))


def to_options(item: Item) -> Iterator[Option]:
    if item.flavor is not None:
        yield "--flavor", item.flavor
        yield "--count", item.count or 1
        if item.affinity is not None:
            yield "--affinity", "together" if item.affinity else "apart"
        return
    yield "--hosts", item.hosts
    # An offer repeats the request's comparisons, and --property makes only equalities.
    yield from (("--property", f"{key}={value}") for key, _, value in item.comparisons())
    yield from (("--trait", trait) for trait in item.traits or ())
    yield from (("--resource", f"{key}={value}") for key, value in (item.resources or {}).items())
