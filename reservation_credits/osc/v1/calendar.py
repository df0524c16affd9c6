"""`openstack booking calendar`"""

import argparse
import shutil
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

import stevedore
from cliff.formatters.base import ListFormatter
from cliff.formatters.value import ValueFormatter
from osc_lib.exceptions import CommandError

from reservation_credits.client.models import FlavorCapacity, Host, Model, Number
from reservation_credits.osc import base, chart, options, values
from reservation_credits.osc.grid import DAY_MINUTES, Grid, Period

_DEFAULT_MINUTES = 7 * DAY_MINUTES


class FlavorRow(Model, frozen=True):
    site: str
    flavor: str
    start: datetime
    end: datetime
    free: int
    total: int


class HostRow(Model, frozen=True):
    site: str
    host: str
    resource_class: str
    start: datetime
    end: datetime
    free: Number
    total: Number


class ShowCalendar(base.Lister):
    """Show how many of each flavor are free over time, by default for 7 days

    Formats other than the chart give a row for each period in which the number stays the same.
    """

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        subject = parser.add_mutually_exclusive_group()
        subject.add_argument(
            "--flavor",
            metavar="<flavor>",
            action="append",
            help="Only this flavor (name or ID; repeat for several)",
        )
        subject.add_argument(
            "--hosts", action="store_true", help="Show each host's resources instead (admin only)"
        )
        options.add_span(parser, end_required=False)
        options.add_site(parser)

    @property
    def formatter_default(self) -> str:
        return "chart"

    def _load_formatter_plugins(self) -> stevedore.ExtensionManager[ListFormatter]:
        plugins = super()._load_formatter_plugins()
        # The chart is handed over as lines, which need only be printed.
        base.add_formatter(plugins, "chart", ValueFormatter())
        return plugins

    def run(self, parsed_args: argparse.Namespace) -> int:
        if parsed_args.formatter == "chart" and (parsed_args.columns or parsed_args.sort_columns):
            parsed_args.formatter = "table"
        return super().run(parsed_args)

    def take_action(self, parsed_args: argparse.Namespace) -> tuple[Sequence[str], Iterable[Any]]:
        if parsed_args.formatter != "chart":
            return super().take_action(parsed_args)
        return ["chart"], [[line] for line in self._draw(parsed_args)]

    def fields(self, args: argparse.Namespace) -> Sequence[str]:
        return (HostRow if args.hosts else FlavorRow).__struct_fields__

    def heading(self, field: str) -> str:
        return field

    def records(self, args: argparse.Namespace) -> Iterable[Model]:
        start, end = _span(args)
        if args.hosts:
            return [
                HostRow(host.site, host.name, name, p.start, p.end, p.free.get(name, 0), total)
                for host in self.client.hosts.list(site=args.site, start=start, end=end)
                for name, total in host.capacity.items()
                for p in host.periods
            ]
        return [
            FlavorRow(flavor.site, flavor.flavor, p.start, p.end, p.free, flavor.total)
            for flavor in self._capacity(args, start, end)
            for p in flavor.periods
        ]

    def _capacity(
        self, args: argparse.Namespace, start: datetime, end: datetime, step: int | None = None
    ) -> Iterator[FlavorCapacity]:
        for flavor in args.flavor or [None]:
            yield from self.client.capacity.list(
                flavor=flavor, site=args.site, start=start, end=end, step_minutes=step
            )

    def _draw(self, args: argparse.Namespace) -> list[str]:
        start, end = _span(args)
        width = args.max_width if args.max_width > 0 else shutil.get_terminal_size().columns
        drawing = chart.Chart(start, end, width, chart.glyphs_for(self.app.stdout.encoding))
        if args.hosts:
            hosts = self.client.hosts.list(site=args.site, start=start, end=end)
            return drawing.draw(row for host in hosts for row in _host_series(host, drawing.grid))
        return drawing.draw(self._flavor_series(args, drawing.grid))

    def _flavor_series(self, args: argparse.Namespace, grid: Grid) -> list[chart.Series]:
        # The service must do the stepping. Instances do not move between hosts, so what can be
        # booked for a whole step may be less than the least that is free at any moment of it.
        totals: dict[tuple[str, str], int] = {}
        periods: dict[tuple[str, str], list[Period]] = {}
        for run in grid.even_runs():
            for flavor in self._capacity(args, run.start, run.end, run.step_minutes):
                key = (flavor.site, flavor.flavor)
                totals[key] = flavor.total
                periods.setdefault(key, []).extend((p.start, p.end, p.free) for p in flavor.periods)
        return [
            chart.Series(site, name, total, grid.least(periods[site, name]))
            for (site, name), total in totals.items()
        ]


def _span(args: argparse.Namespace) -> tuple[datetime, datetime]:
    now = values.now()
    end = args.end or options.end_after(args.start or now, args.duration or _DEFAULT_MINUTES)
    start = max(args.start or now, now)
    if end <= start:
        raise CommandError("The calendar must end after it starts, and in the future.")
    return start, end


def _host_series(host: Host, grid: Grid) -> Iterator[chart.Series]:
    for name, total in host.capacity.items():
        periods = [(p.start, p.end, p.free.get(name, 0)) for p in host.periods]
        yield chart.Series(host.name, name, total, grid.least(periods))
