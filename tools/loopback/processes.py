"""Run commands, and keep track of daemons through pid files."""

import contextlib
import dataclasses
import os
import shlex
import signal
import subprocess
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tools.loopback import layout
from tools.loopback.errors import CloudError

T = TypeVar("T")

SEARCH_PATH = os.pathsep.join(
    [str(layout.VENV / "bin"), "/usr/lib/rabbitmq/bin", os.environ["PATH"], "/usr/sbin"]
)


@dataclasses.dataclass(frozen=True)
class Command:
    arguments: Sequence[object]
    environment: Mapping[str, object] = dataclasses.field(default_factory=dict)
    directory: Path = layout.STATE
    user: str | None = None

    @property
    def argv(self) -> list[str]:
        return [str(argument) for argument in self.arguments]

    def popen_options(self) -> dict[str, Any]:
        environment = clean_environment() | {k: str(v) for k, v in self.environment.items()}
        options = {"cwd": self.directory, "env": environment | {"PATH": SEARCH_PATH}}
        if self.user:
            return options | {"user": self.user, "group": self.user, "extra_groups": []}
        return options

    def run(self, stdin: str = "") -> str:
        """Run to the end and return the standard output."""
        done = subprocess.run(
            self.argv, input=stdin, capture_output=True, text=True, **self.popen_options()
        )
        output = done.stdout + done.stderr
        log = layout.LOG / "setup.log"
        with log.open("a") as file:
            file.write(f"$ {shlex.join(self.argv)}\n{output}")
        if done.returncode:
            raise CloudError(f"{shlex.join(self.argv)} failed. The end of {log}:\n{_tail(output)}")
        return str(done.stdout)


def clean_environment() -> dict[str, str]:
    """The caller's environment, without its credentials for other clouds and its proxies."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OS_")}
    return inherited | {"NO_PROXY": layout.ADDRESS, "no_proxy": layout.ADDRESS}


def run(*arguments: object, stdin: str = "") -> str:
    return Command(arguments).run(stdin)


def spawn(name: str, command: Command) -> None:
    """Start a daemon that outlives this process."""
    with _log(name).open("a") as log, warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)  # "subprocess is still running"
        pid = subprocess.Popen(
            command.argv,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            **command.popen_options(),
        ).pid
    process = _inspect(pid)
    _pid_file(name).write_text(f"{pid} {process.start_tick if process else 'exited'}")


def running(name: str) -> int | None:
    """The daemon's process id, if it is alive."""
    try:
        pid, start_tick = _pid_file(name).read_text().split()
    except (FileNotFoundError, ValueError):
        return None
    process = _inspect(int(pid))
    return process.pid if process and process.start_tick == start_tick else None


def require_running(name: str) -> None:
    if not running(name):
        output = _log(name).read_text(errors="replace")
        raise CloudError(f"{name} has exited. The end of {_log(name)}:\n{_tail(output)}")


def statuses() -> dict[str, int | None]:
    """The process id of every daemon that was ever started, or None if it has stopped."""
    return {name: running(name) for name in sorted(p.stem for p in layout.RUN.glob("*.pid"))}


def kill(name: str) -> None:
    """End a daemon and its workers without warning, as a power cut would."""
    if not (pid := running(name)):
        return
    # PostgreSQL's workers leave the process group, so look for children too.
    everyone = (_inspect(int(path.name)) for path in Path("/proc").glob("[0-9]*"))
    family = [p.pid for p in everyone if p and pid in (p.group, p.parent)]
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    for member in family:
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    wait_until(lambda: not any(map(_inspect, family)), f"{name} to stop")


def shut_down(name: str, request: signal.Signals) -> None:
    """Ask a daemon to end, and wait for it."""
    if pid := running(name):
        os.kill(pid, request)
        wait_until(lambda: not running(name), f"{name} to stop")


def wait_until(condition: Callable[[], T | None], what: str, timeout: float = 240) -> T:
    """Return the condition's first true result. A failed connection counts as not yet."""
    deadline = time.monotonic() + timeout
    while True:
        with contextlib.suppress(OSError):
            if result := condition():
                return result
        if time.monotonic() > deadline:
            raise CloudError(f"waited {timeout:g} s for {what}; the logs are in {layout.LOG}")
        time.sleep(0.2)


@dataclasses.dataclass(frozen=True)
class _Process:
    pid: int
    parent: int
    group: int
    start_tick: str  # tells it from a later process with the same id


def _inspect(pid: int) -> _Process | None:
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    # A dead leader is shown as a zombie while its other threads still hold files and ports.
    if fields[0] == "Z" and int(fields[17]) <= 1:
        return None
    return _Process(pid, parent=int(fields[1]), group=int(fields[2]), start_tick=fields[19])


def _pid_file(name: str) -> Path:
    return layout.RUN / f"{name}.pid"


def _log(name: str) -> Path:
    return layout.LOG / f"{name}.log"


def _tail(output: str) -> str:
    return "\n".join(output.splitlines()[-25:])
