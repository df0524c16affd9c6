"""`openstack booking problem`"""

import argparse
from collections.abc import Iterable

from reservation_credits.client.models import Problem
from reservation_credits.osc import base, options


class ListProblem(base.Lister):
    """List what needs an operator, such as over-booked or lost hosts"""

    model = Problem

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_site(parser, "Only problems at this site")

    def records(self, args: argparse.Namespace) -> Iterable[Problem]:
        return self.client.problems.list(site=args.site)
