"""`openstack credit rate`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Rate
from reservation_credits.osc import base, options, text, values


class CreateRate(base.ShowOne):
    """Set what an hour of a resource class or of a flavor costs"""

    places = text.RATE_PLACES

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        priced = parser.add_mutually_exclusive_group(required=True)
        priced.add_argument("--resource-class", metavar="<class>", help="Such as MEMORY_MB")
        priced.add_argument(
            "--flavor", metavar="<flavor>", help="Flavor to price as a whole (name or ID)"
        )
        parser.add_argument("--unit", metavar="<unit>", required=True, help="Unit to charge in")
        parser.add_argument(
            "--amount",
            metavar="<hours>",
            type=values.parse_hours,
            required=True,
            help="What each hour costs",
        )
        parser.add_argument(
            "--per",
            metavar="<quantity>",
            type=values.parse_count,
            help="The quantity that costs this amount (default: 1)",
        )
        parser.add_argument(
            "--largest-share",
            action="store_true",
            help="Charge each instance for as much of this class as its largest share of a host",
        )
        options.add_span(parser, end_required=False)

    def record(self, args: argparse.Namespace) -> Rate:
        return self.client.rates.create(
            resource_class=args.resource_class,
            flavor=args.flavor,
            unit=args.unit,
            amount=args.amount,
            per=args.per,
            largest_share=args.largest_share,
            start=args.start,
            end=options.optional_end(args),
        )


class ListRate(base.Lister):
    """List rates"""

    model = Rate
    long_fields = ("id",)
    places = text.RATE_PLACES

    def records(self, args: argparse.Namespace) -> Iterable[Rate]:
        return self.client.rates.list()
