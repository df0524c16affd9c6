"""The demo from start to stop."""

import argparse
import contextlib
import shlex
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import FrameType
from typing import NoReturn

from reservation_credits.client import errors
from reservation_credits.demo import DemoError, programs
from reservation_credits.demo.people import ADMIN, ALICE, CAROL
from reservation_credits.demo.service import Service, free_port
from reservation_credits.demo.state import State
from reservation_credits.demo.tour import Tour

_DEFAULT_PORT = 8996
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    try:
        with contextlib.ExitStack() as stack:
            directory = args.state or stack.enter_context(
                tempfile.TemporaryDirectory(prefix="reservation-credits-demo-")
            )
            _serve(State(Path(directory)), args)
    except KeyboardInterrupt:
        print("\nStopped.")
        return 0
    except (DemoError, errors.Error) as error:
        print(error, file=sys.stderr)
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="reservation-credits-demo",
        description="Serve a standalone site on loopback, and show a tour of the CLI.",
    )
    parser.add_argument(
        "--port",
        metavar="N",
        type=_port,
        default=_DEFAULT_PORT,
        help="port to listen on, or 0 for any that is free (default: %(default)s)",
    )
    parser.add_argument(
        "--state",
        metavar="DIR",
        type=Path,
        help="keep the data here, and carry on with what is there (default: a temporary directory)",
    )
    parser.add_argument(
        "--inventory", metavar="FILE", type=Path, help="hosts and flavors to use, in YAML"
    )
    parser.add_argument("--empty", action="store_true", help="skip the sample data and the tour")
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # A second signal must not cut short the stopping of the children.
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


def _serve(state: State, args: argparse.Namespace) -> NoReturn:
    port = free_port(args.port)
    url = f"http://{programs.HOST}:{port}"
    is_new = state.is_new
    print(f"{'Starting' if is_new else 'Carrying on'} in {state.directory}", flush=True)
    state.prepare(port, args.inventory)
    service = Service(state)
    with service.running(ALICE.client(url).is_healthy):
        if is_new and not args.empty:
            tour = Tour(url)
            if args.inventory:
                tour.of_any_site()
            else:
                tour.of_sample_site()
        print(_how_to_go_on(url), flush=True)
        service.watch()


def _how_to_go_on(url: str) -> str:
    alice = ALICE.client(url)
    setup = [f"unset {' '.join(names)}"] if (names := programs.openstack_variables()) else []
    setup += [
        f'export PATH={shlex.quote(str(programs.BIN_DIRECTORY))}:"$PATH"',
        "export " + " ".join(f"{name}={value}" for name, value in ALICE.variables(url).items()),
    ]
    commands = []
    if not any(alice.balances.list()):
        commands += [
            f"OS_TOKEN={CAROL.token} openstack credit grant create --project {ALICE.project} "
            f"--unit {unit} --amount 5000 --duration 90d"
            for unit in ("cpu-hours", "gpu-hours")
        ]
    commands += ["openstack credit balance show", "openstack booking calendar show"]
    commands += [
        f"openstack booking create trial --flavor {shlex.quote(flavor.name)} --duration 2h"
        for flavor in alice.flavors.list()[:1]
    ]
    commands.append(f"OS_TOKEN={ADMIN.token} openstack booking host list")
    return "\n".join(
        [
            "\nTo go on, in another terminal:\n",
            *(f"  {line}" for line in setup + commands),
            "\nA token is USER:PROJECT:ROLE. Roles are reader, member, allocator and admin.",
            f"Serving on {url}. Press Ctrl-C to stop.",
        ]
    )
