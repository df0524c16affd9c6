"""`openstack booking maintenance`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import MaintenanceWindow
from reservation_credits.osc import base, options, values


class CreateMaintenance(base.ShowOne):
    """Take hosts out of offers and admission for a time, and show the bookings that this hits"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--host",
            metavar="<host>",
            action="append",
            required=True,
            help="Name of a host (repeat for several)",
        )
        options.add_span(parser, end_required=True)
        options.add_site(parser)
        parser.add_argument("--reason", metavar="<reason>", help="What the work is")

    def record(self, args: argparse.Namespace) -> MaintenanceWindow:
        start = args.start or values.now()
        return self.client.maintenance_windows.create(
            args.host,
            start=start,
            end=args.end or options.end_after(start, args.duration),
            site=args.site,
            reason=args.reason,
        )


class ListMaintenance(base.Lister):
    """List maintenance windows"""

    model = MaintenanceWindow

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_site(parser, "Only windows at this site")

    def records(self, args: argparse.Namespace) -> Iterable[MaintenanceWindow]:
        return self.client.maintenance_windows.list(site=args.site)


class ShowMaintenance(base.ShowOne):
    """Show a maintenance window and the bookings that it hits"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_target(parser, "window", "Maintenance window (ID)")

    def record(self, args: argparse.Namespace) -> MaintenanceWindow:
        return self.client.maintenance_windows.get(args.target)


class DeleteMaintenance(base.Remover):
    """Delete maintenance windows"""

    model = MaintenanceWindow

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_target(parser, "window", "Maintenance window (ID)", many=True)

    def remove(self, target: str, args: argparse.Namespace) -> MaintenanceWindow:
        window = self.client.maintenance_windows.get(target)
        self.client.maintenance_windows.delete(window.id)
        return window
