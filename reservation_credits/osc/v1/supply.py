"""`openstack credit supply`"""

import argparse
from collections.abc import Iterable, Sequence

from reservation_credits.client.committee_models import CutAward, SupplyPeriod
from reservation_credits.client.models import Model
from reservation_credits.osc import base, options, values


class ShowSupply(base.Lister):
    """Compare awards with what the hosts can supply, and try out a cut"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_time(parser, "--start", "Start of the period, by default of this year")
        options.add_time(parser, "--end", "End of the period, by default a year later")
        parser.add_argument(
            "--step", choices=["months", "quarters", "years"], help="Divide the period into these"
        )
        parser.add_argument("--unit", metavar="<unit>", help="Only this unit")
        parser.add_argument(
            "--cut",
            metavar="<percent>",
            type=values.parse_percent,
            help="Show what cutting every award by this much would do. Nothing is changed",
        )
        parser.add_argument(
            "--floor", metavar="<hours>", type=values.parse_hours, help="Cut no award below this"
        )
        parser.add_argument("--awards", action="store_true", help="List each award, not the sums")

    def fields(self, args: argparse.Namespace) -> Sequence[str]:
        names = (CutAward if args.awards else SupplyPeriod).__struct_fields__
        return [name for name in names if args.cut is not None or "after_cut" not in name]

    def records(self, args: argparse.Namespace) -> Iterable[Model]:
        supply = self.client.reports.supply(
            unit=args.unit,
            start=args.start,
            end=args.end,
            step=args.step,
            cut_percent=args.cut,
            floor=args.floor,
        )
        return supply.awards if args.awards else supply.periods
