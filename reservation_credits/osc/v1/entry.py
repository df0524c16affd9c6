"""`openstack credit entry`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Entry
from reservation_credits.osc import base, options


class ListEntry(base.Lister):
    """List the ledger's entries, oldest first"""

    model = Entry
    long_fields = ("id", "project_id", "grant_id", "start", "end")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "List this project's entries", allow_all=True)
        parser.add_argument("--unit", metavar="<unit>", help="Only entries in this unit")
        parser.add_argument(
            "--grant", metavar="<grant>", help="Only this grant's (reference or ID)"
        )
        parser.add_argument(
            "--booking", metavar="<booking>", help="Only this booking's (name or ID)"
        )
        options.add_time(parser, "--since", "Only entries made from this time, as in --since=-7d")
        options.add_time(parser, "--until", "Only entries made before this time")

    def records(self, args: argparse.Namespace) -> Iterable[Entry]:
        project = options.project(args)
        grant = booking = None
        if args.grant is not None:
            grant = self.client.grants.find(args.grant, project_id=project, unit=args.unit)
        if args.booking is not None:
            booking = self.client.bookings.find(args.booking, project_id=project)
        # Another project's grant or booking would otherwise seem to have no entries.
        if (owned := grant or booking) and project is None and not args.all_projects:
            project = owned.project_id
        return self.client.entries.list(
            project_id=project,
            all_projects=args.all_projects,
            unit=args.unit,
            grant_id=grant.id if grant else None,
            booking_id=booking.id if booking else None,
            since=args.since,
            until=args.until,
        )
