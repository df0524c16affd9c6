"""The API and the worker, as child processes."""

import contextlib
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from typing import NoReturn

from reservation_credits.demo import DemoError, programs
from reservation_credits.demo.state import State, last_line

_PROGRAMS = ("reservation-credits-api", "reservation-credits-worker")
_START_SECONDS = 60
_STOP_SECONDS = 10
_POLL_SECONDS = 0.2


def free_port(port: int) -> int:
    """Return `port` if it is free, or any free port for 0."""
    with socket.socket() as probe:
        # As the API does, or a port that was just given up would seem to be taken.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((programs.HOST, port))
        except OSError as error:
            raise DemoError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from error
        return int(probe.getsockname()[1])


class Service:
    def __init__(self, state: State) -> None:
        self._state = state
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    @contextlib.contextmanager
    def running(self, is_healthy: Callable[[], bool]) -> Iterator[None]:
        try:
            for name in _PROGRAMS:
                self._start(name)
            self._wait_until(is_healthy)
            yield
        finally:
            self._stop()

    def watch(self) -> NoReturn:
        """Block for as long as both children run."""
        while True:
            self._check()
            time.sleep(_POLL_SECONDS)

    def _start(self, name: str) -> None:
        with self._state.log_file(name).open("ab") as log:
            self._children[name] = subprocess.Popen(
                [programs.path_to(name), "--config-file", self._state.config_file],
                env=programs.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _wait_until(self, is_healthy: Callable[[], bool]) -> None:
        give_up_at = time.monotonic() + _START_SECONDS
        while not is_healthy():
            self._check()
            if time.monotonic() > give_up_at:
                raise self._failure(_PROGRAMS[0], f"is not healthy after {_START_SECONDS} seconds")
            time.sleep(_POLL_SECONDS)

    def _check(self) -> None:
        for name, child in self._children.items():
            if child.poll() is not None:
                raise self._failure(name, f"exited with status {child.returncode}")

    def _failure(self, name: str, what: str) -> DemoError:
        # Quoted rather than pointed to, since a temporary directory is about to go.
        log = self._state.log_file(name).read_text(errors="replace")
        return DemoError(f"{name} {what}. Its log ends: {last_line(log) or '(nothing)'}")

    def _stop(self) -> None:
        for child in self._children.values():
            child.terminate()
        for child in self._children.values():
            try:
                child.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
