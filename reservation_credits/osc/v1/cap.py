"""`openstack credit cap`"""

import argparse
from collections.abc import Iterable

from osc_lib.exceptions import CommandError

from reservation_credits.client.committee_models import Cap
from reservation_credits.osc import base, options, text, values


def _add_subject(parser: argparse.ArgumentParser) -> None:
    options.add_target(parser, "user", "User (name or ID)")
    parser.add_argument("--unit", metavar="<unit>", required=True, help="Such as gpu-hours")
    options.add_project(parser, "Project, if not your own")


class SetCap(base.ShowOne):
    """Cap what one user may spend of the project's credit"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_subject(parser)
        parser.add_argument(
            "--amount",
            metavar="<hours>",
            type=values.parse_hours,
            required=True,
            help="The most that the user's bookings may cost, including those already made",
        )
        options.add_time(parser, "--start", "Count only booked time from then")
        options.add_time(parser, "--end", "Count only booked time until then")

    def record(self, args: argparse.Namespace) -> Cap:
        return self.client.caps.set(
            args.target,
            unit=args.unit,
            amount=args.amount,
            project_id=options.project(args),
            start=args.start,
            end=args.end,
        )


class ListCap(base.Lister):
    """List the caps on a project's users"""

    model = Cap
    long_fields = ("id", "project_id", "user_id")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Project, if not your own")

    def records(self, args: argparse.Namespace) -> Iterable[Cap]:
        return self.client.caps.list(project_id=options.project(args))


class DeleteCap(base.Command):
    """Remove a user's cap"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_subject(parser)

    def take_action(self, parsed_args: argparse.Namespace) -> None:
        user, unit = parsed_args.target, parsed_args.unit
        caps = self.client.caps.list(project_id=options.project(parsed_args))
        found = [cap for cap in caps if cap.unit == unit and user in (cap.user_id, cap.user_name)]
        if len(found) != 1:
            problem = "is the name of several users; use an ID" if found else f"has no {unit} cap"
            raise CommandError(text.printable(f"'{user}' {problem}."))
        self.client.caps.delete(found[0].id)
