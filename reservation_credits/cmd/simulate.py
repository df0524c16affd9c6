"""reservation-credits-manage simulate"""

import argparse
import dataclasses
import datetime as dt
import json
import sys
from collections.abc import Callable
from pathlib import Path

import prettytable
from oslo_config import cfg

from reservation_credits import app
from reservation_credits.cmd import launching
from reservation_credits.domain.inventory import Inventory
from reservation_credits.domain.spans import DAY, HOUR, Span, minute_of
from reservation_credits.simulator import comparison, workload, workload_file
from reservation_credits.simulator.replay import Scenario
from reservation_credits.sites.standalone import StandaloneSite

_FIRST_DAY = minute_of(dt.datetime(2030, 1, 1, tzinfo=dt.UTC))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--site", help="whose hosts, flavors and rules to use (default: the first)")
    add("--inventory", type=Path, metavar="FILE", help="hosts and flavors to use instead")
    add("--allowed-end-times", type=_times, metavar="HH:MM,...", help="end times to use instead")
    add("--workload", type=Path, metavar="FILE", help="CSV of jobs (default: made up)")
    add("--seed", type=int, default=0, help="of the made-up jobs (default: 0)")
    add("--days", type=_between(1, 366), default=60, help="over which they arrive (default: 60)")
    add("--gpu-load", type=_between(0, 10), default=1.2, help="demand over supply (default: 1.2)")
    add("--cpu-load", type=_between(0, 10), default=0.8, help="demand over supply (default: 0.8)")
    add("--max-wait-hours", type=_between(0, 8760), default=72, help="or be refused (default: 72)")
    add("--json", action="store_true", help="print JSON rather than a table")


def simulate(conf: cfg.ConfigOpts) -> None:
    """Replay a workload under stock Blazar's rules and under this service's."""
    given = conf.topic
    site = given.site or conf.sites[0]
    if site not in conf.sites:
        sys.exit(f"--site must be one of {', '.join(conf.sites)}")
    if given.inventory:
        inventory = workload.shuffled(StandaloneSite(given.inventory).inventory(), given.seed)
    else:
        inventory = _stored(conf, site)
    rules = app.site_rules(conf, site)
    if given.allowed_end_times is not None:
        rules = dataclasses.replace(rules, end_times=given.allowed_end_times)
    try:
        if given.workload:
            jobs = workload_file.read(given.workload, {flavor.name for flavor in inventory.flavors})
        else:
            period = Span(_FIRST_DAY, _FIRST_DAY + round(given.days * DAY))
            jobs = workload.generate(inventory, period, given.gpu_load, given.cpu_load, given.seed)
    except workload.BadWorkload as error:
        sys.exit(str(error))
    cleaning = conf[f"site:{site}"].cleaning_time
    scenario = Scenario(inventory, jobs, round(given.max_wait_hours * HOUR), rules, cleaning)
    rows = comparison.compare(scenario)
    if given.json:
        print(json.dumps([dataclasses.asdict(row) for row in rows], indent=2))
        return
    table = prettytable.PrettyTable(["Measure", "Stock Blazar", "This service"], align="r")
    table.align["Measure"] = "l"
    table.add_rows([[row.measure, f"{row.stock:,}", f"{row.ours:,}"] for row in rows])
    print(table)


def _stored(conf: cfg.ConfigOpts, site: str) -> Inventory:
    launching.require_schema(conf)
    with app.open_store(conf).read() as records:
        return records.sites.inventory(site)


def _times(text: str) -> tuple[dt.time, ...]:
    try:
        return app.times_of_day(filter(None, text.replace(",", " ").split()))
    except ValueError:
        raise argparse.ArgumentTypeError("expected times such as 09:00,17:00") from None


def _between(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := float(text)) <= most:
            raise argparse.ArgumentTypeError(f"expected a number from {least} to {most}")
        return value

    return number
