"""`openstack booking host`"""

import argparse
from collections.abc import Iterable, Sequence

from reservation_credits.client.models import Host
from reservation_credits.osc import base, options


class ListHost(base.Lister):
    """List hosts. `booking calendar show --hosts` shows what is free on them"""

    model = Host
    long_fields = ("id", "properties")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_site(parser)

    def fields(self, args: argparse.Namespace) -> Sequence[str]:
        return [name for name in super().fields(args) if name != "periods"]

    def records(self, args: argparse.Namespace) -> Iterable[Host]:
        return self.client.hosts.list(site=args.site)
