"""`openstack credit request`"""

import argparse
from collections.abc import Iterable, Sequence

from osc_lib.exceptions import CommandError

from reservation_credits.client.committee_models import CreditRequest
from reservation_credits.osc import base, options, values


def _add_amounts(parser: argparse.ArgumentParser, purpose: str, *, required: bool) -> None:
    parser.add_argument(
        "--unit",
        metavar="<unit>",
        action="append",
        required=required,
        help="Such as gpu-hours (repeat with --amount for several units)",
    )
    parser.add_argument(
        "--amount",
        metavar="<hours>",
        type=values.parse_hours,
        action="append",
        required=required,
        help=purpose,
    )


def _paired(units: Sequence[str], amounts: Sequence[float]) -> dict[str, float]:
    if not len(units) == len(set(units)) == len(amounts):
        raise CommandError("Give each --unit once, and an --amount for each.")
    return dict(zip(units, amounts, strict=True))


class CreateRequest(base.ShowOne):
    """Ask for credit"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_amounts(parser, "How much", required=True)
        parser.add_argument(
            "--justification", metavar="<text>", required=True, help="What it is needed for"
        )
        options.add_span(parser, end_required=False)
        options.add_project(parser, "Project that needs it, if not your own")
        options.add_id(parser)

    def record(self, args: argparse.Namespace) -> CreditRequest:
        return self.client.requests.create(
            _paired(args.unit, args.amount),
            args.justification,
            project_id=options.project(args),
            start=args.start,
            end=options.optional_end(args),
            id=args.id,
        )


class ListRequest(base.Lister):
    """List requests for credit"""

    model = CreditRequest
    long_fields = (
        *("project_id", "user_id", "justification", "seedcorn", "grant_ids"),
        *("reason", "decided_by", "decided_at", "created_at"),
    )

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Only this project's requests", allow_all=True)
        parser.add_argument(
            "--status", choices=["pending", "approved", "rejected"], help="Only with this status"
        )

    def records(self, args: argparse.Namespace) -> Iterable[CreditRequest]:
        return self.client.requests.list(
            project_id=options.project(args), all_projects=args.all_projects, status=args.status
        )


class ShowRequest(base.ShowOne):
    """Show a request for credit"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_target(parser, "request", "Request (ID)")

    def record(self, args: argparse.Namespace) -> CreditRequest:
        return self.client.requests.get(args.target)


class ApproveRequest(base.ShowOne):
    """Grant all or part of a request"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_target(parser, "request", "Request (ID)")
        _add_amounts(parser, "How much, if less than was asked for", required=False)
        options.add_time(parser, "--start", "Another start than was asked for")
        options.add_time(parser, "--end", "Another end than was asked for")
        parser.add_argument("--reason", metavar="<reason>", help="Why, for the project to read")

    def record(self, args: argparse.Namespace) -> CreditRequest:
        units, amounts = args.unit or [], args.amount or []
        if amounts and not units:
            units = list(self.client.requests.get(args.target).amounts)
            if len(units) > 1:
                raise CommandError(f"Say with --unit which of {', '.join(units)} is meant.")
        return self.client.requests.approve(
            args.target,
            amounts=_paired(units, amounts),
            start=args.start,
            end=args.end,
            reason=args.reason,
        )


class RejectRequest(base.ShowOne):
    """Reject a request"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_target(parser, "request", "Request (ID)")
        parser.add_argument(
            "--reason", metavar="<reason>", required=True, help="Why, for the project to read"
        )

    def record(self, args: argparse.Namespace) -> CreditRequest:
        return self.client.requests.reject(args.target, reason=args.reason)
