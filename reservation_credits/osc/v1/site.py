"""`openstack booking site`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Site
from reservation_credits.osc import base


class ListSite(base.Lister):
    """List sites and their rules"""

    model = Site

    def records(self, args: argparse.Namespace) -> Iterable[Site]:
        return self.client.sites.list()


class SetSite(base.ShowOne):
    """Enable or disable a site"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("site", metavar="<site>", help="Name of the site")
        state = parser.add_mutually_exclusive_group(required=True)
        state.add_argument("--enable", action="store_true", help="Take new bookings")
        state.add_argument(
            "--disable", action="store_true", help="Take no new bookings, and keep those it has"
        )

    def record(self, args: argparse.Namespace) -> Site:
        return self.client.sites.update(args.site, enabled=args.enable)
