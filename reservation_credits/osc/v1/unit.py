"""`openstack credit unit`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Unit
from reservation_credits.osc import base


class CreateUnit(base.ShowOne):
    """Create a unit of credit"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("name", metavar="<name>", help="Name of the unit, such as a100-hours")
        parser.add_argument("--description", metavar="<description>", help="What it pays for")

    def record(self, args: argparse.Namespace) -> Unit:
        return self.client.units.create(args.name, description=args.description)


class ListUnit(base.Lister):
    """List the units of credit"""

    model = Unit

    def records(self, args: argparse.Namespace) -> Iterable[Unit]:
        return self.client.units.list()
