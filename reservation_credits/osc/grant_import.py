"""`openstack credit grant import`"""

import argparse
import collections
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from osc_lib.exceptions import CommandError

from reservation_credits.client import errors
from reservation_credits.client.committee_models import GrantImport, ImportedRow, Split
from reservation_credits.client.models import Model, Number
from reservation_credits.osc import base, text, values
from reservation_credits.osc.sheets import faults

if TYPE_CHECKING:
    from reservation_credits.osc.sheets.awards import Award


class Change(Model, frozen=True):
    row: int
    action: str
    project_id: str
    project_name: str
    reference: str
    conversion: str
    amount: Number
    unit: str
    start: datetime
    end: datetime
    previously: str
    grant_ids: list[str]


def _percent(written: str) -> int:
    figures = written.removesuffix("%")
    if not figures.isdecimal() or int(figures) > 100:
        raise argparse.ArgumentTypeError(f"{written!r} is not a whole number from 0 to 100")
    return int(figures)


class ImportGrants(base.Lister):
    """Make or update grants from a spreadsheet of awards, all or none"""

    model = Change
    long_fields = ("project_id", "grant_ids")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "file",
            metavar="<file>",
            type=Path,
            help="CSV or XLSX with the columns project, start, end, optionally reference, "
            "and either unit and amount or one for each unit",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="Show what would change, and change nothing"
        )
        parser.add_argument("--reason", metavar="<reason>", help="Why, for the ledger")
        parser.add_argument(
            "--split", choices=get_args(Split), help="Release each award in even parts"
        )
        parser.add_argument(
            "--carry-over",
            metavar="<percent>",
            type=_percent,
            help="With --split, move what is left of a part to the next, up to this share of it",
        )
        _add_choices(parser.add_argument_group("settling what a file leaves open"))

    def records(self, args: argparse.Namespace) -> Iterable[Change]:
        # `openstack help` loads every command, and should not wait for a spreadsheet library.
        from reservation_credits.osc.sheets import progress
        from reservation_credits.osc.sheets.awards import Choices
        from reservation_credits.osc.sheets.reading import read_awards

        if args.carry_over is not None and not args.split:
            raise CommandError("--carry-over needs --split.")
        choices = Choices(
            encoding=args.encoding,
            worksheet=args.sheet,
            date_order=args.date_order,
            decimal_mark=args.decimal_mark,
            project_domain=args.project_domain,
            read_as=args.read_as,
        )
        reading = read_awards(args.file, [unit.name for unit in self.client.units.list()], choices)
        for note in faults.abridged(reading.notes):
            self.log.warning("%s", text.printable(note))
        with progress.waiting(f"Sending {len(reading.awards):,} awards"):
            outcome = self._send(reading.awards, args)
        self._summary = _summary(outcome)
        return map(_change, reading.awards, outcome.rows)

    def run(self, parsed_args: argparse.Namespace) -> int:
        status = super().run(parsed_args)
        # Last, so that a long table does not scroll it away.
        print(self._summary, file=self.app.stderr)
        return status

    def _send(self, awards: Sequence["Award"], args: argparse.Namespace) -> GrantImport:
        try:
            return self.client.grant_imports.create(
                (award.terms for award in awards),
                dry_run=args.dry_run,
                reason=args.reason,
                split=args.split,
                carry_over_percent=args.carry_over,
            )
        except errors.InvalidInput as error:
            _place(error.rows, awards).raise_any()
            raise


def _add_choices(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--sheet", metavar="<worksheet>", help="Worksheet, if several hold awards")
    group.add_argument(
        "--date-order", choices=("dmy", "mdy", "ymd"), help="How to read a date like 03/04/2027"
    )
    group.add_argument(
        "--decimal-mark", choices=("point", "comma"), help="How to read an amount like 1,234"
    )
    group.add_argument(
        "--project-domain",
        metavar="<project-domain>",
        help="Domain of the project names that the file gives without one",
    )
    group.add_argument(
        "--read-as",
        metavar="<text>=<meaning>",
        type=values.parse_property,
        action="append",
        default=[],
        help="What a heading or unit means, such as Group=project, SU=cpu-hours or "
        "'column F=ignore' (repeat for several)",
    )
    group.add_argument(
        "--encoding",
        metavar="<encoding>",
        default="utf-8",
        help="Encoding of a CSV file, such as cp1252 or utf-16 (default: utf-8)",
    )


def _place(bad_rows: Iterable[errors.BadRow], awards: Sequence["Award"]) -> faults.Faults:
    """Give the service's objections the columns that they are about."""
    columns = collections.defaultdict(set)
    for award in awards:
        for field, column in award.columns.items():
            columns[award.terms.row, field].add(column)
    placed = faults.Faults()
    for bad in dict.fromkeys(bad_rows):
        detail = bad.detail
        if bad.field == "project_id" and "@DOMAIN" in detail:
            detail += ", or give --project-domain"
        column = " or ".join(sorted(columns[bad.row, bad.field]))
        placed.add(bad.row, column, detail if column else f"{bad.field}: {detail}")
    return placed


def _change(award: "Award", row: ImportedRow) -> Change:
    previously = []
    if was := row.previous:
        if was.amount != row.amount:
            previously += text.hours({row.unit: was.amount})
        if was.start != row.start:
            previously.append(f"from {text.time(was.start)}")
        if was.end != row.end:
            previously.append(f"until {text.time(was.end)}")
    shared = {name: getattr(row, name) for name in Change.__struct_fields__ if hasattr(row, name)}
    return Change(**shared, conversion=award.conversion, previously=", ".join(previously))


def _summary(outcome: GrantImport) -> str:
    actions = collections.Counter(row.action for row in outcome.rows)
    hours: dict[str, float] = collections.defaultdict(float)
    for row in outcome.rows:
        hours[row.unit] += row.amount
    return (
        f"{'Dry run, nothing saved' if outcome.dry_run else 'Imported'}: "
        f"{actions['create']:,} new, {actions['update']:,} updated, "
        f"{actions['unchanged']:,} unchanged. The sheet awards {', '.join(text.hours(hours))}."
    )
