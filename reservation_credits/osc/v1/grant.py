"""`openstack credit grant`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client import Client
from reservation_credits.client.models import Grant
from reservation_credits.osc import base, options, values

_LONG_FIELDS = ("project_id", "used", "reserved", "created_at")


def _add_lookup(parser: argparse.ArgumentParser, *, many: bool = False) -> None:
    options.add_target(parser, "grant", "Grant (reference or ID)", many=many)
    options.add_project(parser, "Look for the reference in this project")
    parser.add_argument("--unit", metavar="<unit>", help="Look for the reference in this unit")


def _find(client: Client, wanted: str, args: argparse.Namespace) -> Grant:
    return client.grants.find(wanted, project_id=options.project(args), unit=args.unit)


def _add_notes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reference", metavar="<reference>", help="Your own name for it, such as an award number"
    )
    _add_reason(parser)


def _add_reason(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "--reason", metavar="<reason>", required=required, help="Why, for the ledger"
    )


class CreateGrant(base.ShowOne):
    """Grant credit to a project"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Project that gets the credit", required=True)
        parser.add_argument("--unit", metavar="<unit>", required=True, help="Such as gpu-hours")
        parser.add_argument(
            "--amount", metavar="<hours>", type=values.parse_hours, required=True, help="How much"
        )
        options.add_span(parser, end_required=True)
        _add_notes(parser)
        options.add_id(parser)

    def record(self, args: argparse.Namespace) -> Grant:
        return self.client.grants.create(
            project_id=options.project(args),
            unit=args.unit,
            amount=args.amount,
            start=args.start,
            end=args.end or options.end_after(args.start, args.duration),
            reference=args.reference,
            reason=args.reason,
            id=args.id,
        )


class ListGrant(base.Lister):
    """List grants"""

    model = Grant
    long_fields = _LONG_FIELDS

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Only this project's grants", allow_all=True)
        parser.add_argument("--unit", metavar="<unit>", help="Only grants of this unit")
        parser.add_argument("--reference", metavar="<reference>", help="Only with this reference")

    def records(self, args: argparse.Namespace) -> Iterable[Grant]:
        return self.client.grants.list(
            project_id=options.project(args),
            all_projects=args.all_projects,
            unit=args.unit,
            reference=args.reference,
        )


class ShowGrant(base.ShowOne):
    """Show a grant"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)

    def record(self, args: argparse.Namespace) -> Grant:
        return _find(self.client, args.target, args)


class SetGrant(base.ShowOne):
    """Change a grant's amount, dates or reference"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)
        parser.add_argument(
            "--amount",
            metavar="<hours>",
            type=values.parse_hours,
            help="New total, including what is already spent",
        )
        options.add_time(parser, "--start", "New start")
        options.add_time(parser, "--end", "New end")
        _add_notes(parser)

    def record(self, args: argparse.Namespace) -> Grant:
        options.require_any(args, "amount", "start", "end", "reference")
        return self.client.grants.update(
            _find(self.client, args.target, args).id,
            amount=args.amount,
            start=args.start,
            end=args.end,
            reference=args.reference,
            reason=args.reason,
        )


class RevokeGrant(base.Remover):
    """Revoke what is left of grants. The bookings that they have paid for stay"""

    model = Grant
    long_fields = _LONG_FIELDS

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser, many=True)
        _add_reason(parser)

    def remove(self, target: str, args: argparse.Namespace) -> Grant:
        grant = _find(self.client, target, args)
        self.client.grants.revoke(grant.id, reason=args.reason)
        return self.client.grants.get(grant.id)


class TransferGrant(base.ShowOne):
    """Move part of a grant to another project, which gets a grant with the same dates"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)
        parser.add_argument(
            "--to", metavar="<project>", required=True, help="Who gets it (name, name@domain or ID)"
        )
        parser.add_argument(
            "--amount", metavar="<hours>", type=values.parse_hours, required=True, help="How much"
        )
        _add_reason(parser, required=True)
        options.add_id(parser)

    def record(self, args: argparse.Namespace) -> Grant:
        return self.client.grants.transfer(
            _find(self.client, args.target, args).id,
            project_id=args.to,
            amount=args.amount,
            reason=args.reason,
            new_id=args.id,
        )


class CorrectGrant(base.ShowOne):
    """Add to a grant or take from it, with a new entry in the ledger"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)
        change = parser.add_mutually_exclusive_group(required=True)
        for option, purpose in (("--add", "Hours to give"), ("--deduct", "Hours to take")):
            change.add_argument(option, metavar="<hours>", type=values.parse_hours, help=purpose)
        _add_reason(parser, required=True)

    def record(self, args: argparse.Namespace) -> Grant:
        amount = args.add if args.deduct is None else -args.deduct
        grant = _find(self.client, args.target, args)
        return self.client.grants.correct(grant.id, amount=amount, reason=args.reason)
