"""`openstack credit balance`"""

import argparse
from collections.abc import Iterable, Sequence

from reservation_credits.client.models import Balance
from reservation_credits.osc import base, options


class ShowBalance(base.Lister):
    """Show a project's credit in hours, with a row for each unit"""

    model = Balance
    long_fields = ("project_id", "project_name")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Show this project's credit", allow_all=True)
        options.add_time(parser, "--at", "Count the grants valid at this time, by default now")

    def heading(self, field: str) -> str:
        return field

    def brief_fields(self, args: argparse.Namespace) -> Sequence[str]:
        return self.fields(args) if args.all_projects else super().brief_fields(args)

    def records(self, args: argparse.Namespace) -> Iterable[Balance]:
        balances = list(
            self.client.balances.list(
                project_id=options.project(args), all_projects=args.all_projects, at=args.at
            )
        )
        if not balances and args.formatter == "table":
            self.log.warning("No grant is valid at that time. See `openstack credit grant list`.")
        return balances
