"""Run one directory of tests with stestr, and count the results in its subunit stream."""

import dataclasses
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import Any

import subunit  # type: ignore[import-untyped]
import testtools

from tools import checkout

_NOT_SUBUNIT = "output"
_NO_MATCH = "The specified regex doesn't match with anything"


@dataclasses.dataclass
class Tally:
    passed: int = 0
    skipped: int = 0
    failures: list[str] = dataclasses.field(default_factory=list)

    def __str__(self) -> str:
        skipped = f", {self.skipped} skipped" if self.skipped else ""
        return f"{self.passed} passed, {len(self.failures)} failed{skipped}"

    def record(self, test: Mapping[str, Any]) -> None:
        match test["status"]:
            case "exists":
                pass
            case "success" | "xfail":
                self.passed += 1
                print(".", end="", flush=True)
            case "skip":
                self.skipped += 1
                print("s", end="", flush=True)
            case status:  # includes "inprogress", where the test took its process down
                self.failures.append(test["id"])
                print(f"\n{status.upper()}: {test['id']}")
                for name, detail in test["details"].items():
                    if text := b"".join(detail.iter_bytes()).decode(errors="replace").strip():
                        print(f"-- {name}\n{text}", flush=True)


class _StrayOutput(testtools.StreamResult):
    """Collects what belongs to no test, such as the traceback of a failed discovery."""

    def __init__(self) -> None:
        super().__init__()
        self.content = bytearray()

    def status(self, test_id: str | None = None, *args: Any, **event: Any) -> None:
        if test_id is None:
            self.content += event.get("file_bytes") or b""


def run_suite(tally: Tally, suite: str, filters: list[str], *, serial: bool = False) -> None:
    command = [str(checkout.BIN / "stestr"), "--test-path", f"reservation_credits/tests/{suite}"]
    command += ["run", "--subunit", *(["--serial"] if serial else []), "--", *filters]
    started, failures_before = time.monotonic(), len(tally.failures)

    stray = _StrayOutput()
    results = testtools.CopyStreamResult([testtools.StreamToDict(tally.record), stray])
    with subprocess.Popen(command, cwd=checkout.ROOT, stdout=subprocess.PIPE) as stestr:
        results.startTestRun()
        subunit.ByteStreamToStreamResult(stestr.stdout, _NOT_SUBUNIT).run(results)
        results.stopTestRun()
    print(f" {time.monotonic() - started:.0f} s")

    output = stray.content.decode(errors="replace")
    if filters and _NO_MATCH in output:
        return  # the filters may be meant for another suite
    sys.stdout.write(output)
    if stestr.returncode and len(tally.failures) == failures_before:
        tally.failures.append(f"{suite} tests: stestr exited with {stestr.returncode}")
