"""Run lint, type and import checks and then the tests, going on after any failure."""

import argparse
import subprocess
import sys

from tools import checkout
from tools.checks.suites import Tally, run_suite
from tools.loopback import processes

# ruff finds files by their extension, which the entry scripts lack.
_SOURCES = (".", "tools/cloud", "tools/demo", "tools/test")
_LINTERS = {
    "ruff check": ("ruff", "check", *_SOURCES),
    "ruff format": ("ruff", "format", "--check", *_SOURCES),
    "mypy": ("mypy",),
    "import-linter": ("lint-imports", "--no-logo"),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/test", description=__doc__)
    parser.add_argument("--cloud", action="store_true", help="add the tests on the loopback cloud")
    parser.add_argument(
        "filters", nargs="*", metavar="REGEX", help="run only the tests whose ids match"
    )
    arguments = parser.parse_intermixed_args()

    tally = Tally()
    for name, (program, *options) in _LINTERS.items():
        _run_stage(tally, name, str(checkout.BIN / program), *options)
    for suite in ("unit", "functional"):
        _announce(f"{suite} tests")
        run_suite(tally, suite, arguments.filters)
    if arguments.cloud:
        _test_on_cloud(tally, arguments.filters)
    if not tally.passed and not tally.skipped and not tally.failures:
        tally.failures.append("no test matched")

    _announce("result")
    for failure in tally.failures:
        print(f"FAILED {failure}")
    print(tally)
    return 1 if tally.failures else 0


def _test_on_cloud(tally: Tally, filters: list[str]) -> None:
    cloud = (sys.executable, str(checkout.ROOT / "tools/cloud"))
    was_running = any(processes.statuses().values())
    try:
        if _run_stage(tally, "cloud up", *cloud, "up"):
            _announce("cloud tests")
            run_suite(tally, "cloud", filters, serial=True)
    finally:
        if not was_running:
            _run_stage(tally, "cloud down", *cloud, "down")


def _run_stage(tally: Tally, name: str, *command: str) -> bool:
    _announce(name)
    succeeded = subprocess.run(command, stderr=subprocess.STDOUT).returncode == 0
    if not succeeded:
        tally.failures.append(name)
    return succeeded


def _announce(stage: str) -> None:
    print(f"\n== {stage}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
