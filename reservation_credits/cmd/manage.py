"""reservation-credits-manage"""

import sys
import time
from typing import Any

from oslo_config import cfg

from reservation_credits import app
from reservation_credits.cmd import launching, simulate
from reservation_credits.conf import loading
from reservation_credits.db import schema
from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.services import audit


def sync_database(conf: cfg.ConfigOpts) -> None:
    """Create the schema, or upgrade it."""
    schema.upgrade(app.open_store(conf).writer)


def show_version(conf: cfg.ConfigOpts) -> None:
    """Print the version of the schema."""
    print(schema.current_version(app.open_store(conf).writer))


def sync_sites(conf: cfg.ConfigOpts) -> None:
    """Read each site's hosts, flavors and leases now."""
    launching.require_schema(conf)
    use_cases = app.assemble(conf)
    use_cases.sites.register()
    failures = []
    for site in map(use_cases.core.site_name, conf.topic.names or conf.sites):
        try:
            use_cases.sync(site)
            use_cases.maintenance.fence(site)
        except SiteUnavailable as failure:
            failures.append(failure)
    use_cases.core.notifier.flush()
    if failures:
        raise failures[0]


def verify_ledger(conf: cfg.ConfigOpts) -> None:
    """Check that balances equal their entries and that bookings have paid their price."""
    launching.require_schema(conf)
    if faults := list(audit.verify(app.open_store(conf), time.time())):
        sys.exit("\n".join([*faults, f"The ledger has {len(faults)} fault(s)."]))
    print("The ledger is sound.")


_COMMANDS = {
    "db": {"sync": sync_database, "version": show_version},
    "site": {"sync": sync_sites},
    "ledger": {"verify": verify_ledger},
}


def _add_commands(topics: Any) -> None:
    for topic, commands in _COMMANDS.items():
        parser = topics.add_parser(topic, help=" or ".join(commands))
        actions = parser.add_subparsers(dest="action", required=True)
        for name, command in commands.items():
            action = actions.add_parser(name, help=command.__doc__)
            action.set_defaults(command=command)
            if command is sync_sites:
                action.add_argument("names", nargs="*", metavar="SITE", help="default: all")
    parser = topics.add_parser("simulate", help=simulate.simulate.__doc__)
    parser.set_defaults(command=simulate.simulate)
    simulate.add_arguments(parser)


def main() -> None:
    with launching.plain_errors():
        conf = loading.load(sys.argv[1:], [cfg.SubCommandOpt("topic", handler=_add_commands)])
        loading.start_logging(conf)
        conf.topic.command(conf)
