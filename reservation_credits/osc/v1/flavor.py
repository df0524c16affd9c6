"""`openstack booking flavor`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Flavor
from reservation_credits.osc import base, options, text


class ListFlavor(base.Lister):
    """List the flavors that can be booked, with what an hour of each costs"""

    model = Flavor
    long_fields = ("id",)
    places = text.RATE_PLACES

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_site(parser)

    def records(self, args: argparse.Namespace) -> Iterable[Flavor]:
        return self.client.flavors.list(site=args.site)
