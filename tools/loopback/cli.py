"""A real OpenStack control plane on loopback, with this checkout's service deployed in it.

Its virtualenv, configuration, data and logs are under $CLOUD_HOME, by default
~/.cache/loopback-cloud. It listens on ports 25000 to 25012.
"""

import argparse
import shlex
import sys

from tools import checkout
from tools.loopback import blazar, daemons, fill, ini, layout, lifecycle, processes, service
from tools.loopback.errors import CloudError


def main() -> int:
    arguments = _parser().parse_args()
    try:
        return _run(arguments)
    except (CloudError, checkout.InstallError, OSError) as error:
        print(f"tools/cloud {arguments.command}: {error}", file=sys.stderr)
        return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/cloud", description=__doc__)
    add = parser.add_subparsers(dest="command", metavar="COMMAND", required=True).add_parser
    up = add("up", help="start the cloud, and redeploy the service with its standard configuration")
    up.add_argument("--plugin", action="store_true", help="have the service choose Blazar's hosts")
    add("down", help="stop every process")
    add("destroy", help="stop every process and delete all data")
    add("status", help="list the processes, and fail unless all are running")
    add("env", help="print the shell variables that point clients at the cloud")
    add("sync", help="make the service reconcile with the cloud now")
    for name, summary in (("stop", "kill processes"), ("start", "start processes again")):
        add(name, help=summary).add_argument(
            "names", nargs="+", metavar="NAME", choices=daemons.NAMES, help="as `status` lists it"
        )
    for name, target in (("blazar-set", "Blazar"), ("service-set", "the service")):
        add(name, help=f"change the configuration of {target} and restart it").add_argument(
            "settings", nargs="+", metavar="SECTION.OPTION=VALUE"
        )
    filling = add("fill", help="replace all leases by made-up hosts and leases; 0 0 removes them")
    filling.add_argument("hosts", type=_count, metavar="HOSTS")
    filling.add_argument("leases", type=_count, metavar="LEASES")
    filling.add_argument("seed", type=int, metavar="SEED", nargs="?", default=0)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a count")
    return int(text)


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command in ("start", "sync", "blazar-set", "service-set", "fill"):
        lifecycle.require_created()
    match arguments.command:
        case "up":
            lifecycle.up(plugin=arguments.plugin)
        case "down":
            lifecycle.down()
        case "destroy":
            lifecycle.destroy()
        case "status":
            return _show_status()
        case "env":
            _show_environment()
        case "sync":
            print(service.sync(), end="")
        case "stop":
            daemons.stop(*arguments.names)
        case "start":
            daemons.start(*arguments.names)
        case "blazar-set":
            ini.update(layout.BLAZAR_CONF, ini.parse_settings(arguments.settings))
            blazar.restart()
        case "service-set":
            service.configure(ini.parse_settings(arguments.settings))
        case "fill":
            fill.fill(arguments.hosts, arguments.leases, arguments.seed)
    return 0


def _show_status() -> int:
    statuses = processes.statuses()
    for name, pid in statuses.items():
        print(f"{name:16} {pid or 'stopped'}")
    return 0 if statuses and all(statuses.values()) else 1


def _show_environment() -> None:
    variables = {
        "OS_CLIENT_CONFIG_FILE": layout.CLOUDS_YAML,
        "OS_CLOUD": "admin",
        "CLOUD_BIN": layout.VENV / "bin",
    }
    print("export", *(f"{name}={shlex.quote(str(value))}" for name, value in variables.items()))
