"""`openstack booking alternative`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Alternative
from reservation_credits.osc import base, items, options, text


class ListAlternative(base.Lister):
    """List what can be booked for a request, with prices. Books nothing

    A request that fits as it is comes first, with the kind "requested".
    """

    model = Alternative

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        items.add_options(parser)
        options.add_slot(parser)
        options.add_project(parser, "Price against this project's credit")
        parser.add_argument(
            "--kind",
            metavar="<kind>",
            action="append",
            help="Look only for later, earlier, shorter, fewer, other_flavor or other_site "
            "(repeat for several)",
        )
        parser.add_argument(
            "--ranking",
            metavar="<ranking>",
            help="Order of the offers, such as earliest, cheapest, least-fragmenting or greenest",
        )

    def records(self, args: argparse.Namespace) -> Iterable[Alternative]:
        wanted = items.from_options(args.item_options)
        search = self.client.alternatives.search(
            wanted,
            start=args.start,
            end=args.end,
            duration_minutes=args.duration,
            deadline=args.deadline,
            site=args.site,
            project_id=options.project(args),
            kinds=args.kind,
            ranking=args.ranking,
        )
        asked = search.requested
        if asked.reason:
            self.log.warning("%s", text.printable(asked.reason))
        if asked.shortfall:
            short = text.printable(" and ".join(text.hours(asked.shortfall)))
            self.log.warning("As requested, the project is short of %s.", short)
        if not asked.fits:
            return search.alternatives
        as_asked = Alternative(
            "requested", asked.site, asked.start, asked.end, wanted, asked.cost, asked.affordable
        )
        return [as_asked, *search.alternatives]
