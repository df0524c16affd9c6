"""`openstack credit statement`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.committee_models import StatementLine
from reservation_credits.osc import base, options


class ShowStatement(base.Lister):
    """Explain a project's balance, line by line"""

    model = StatementLine
    long_fields = ("id", "grant_id", "booking_id")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Project, if not your own")
        parser.add_argument("--unit", metavar="<unit>", help="Only this unit")
        options.add_time(parser, "--at", "Explain the grants valid at this time, by default now")

    def records(self, args: argparse.Namespace) -> Iterable[StatementLine]:
        return self.client.reports.statement(
            project_id=options.project(args), unit=args.unit, at=args.at
        )
