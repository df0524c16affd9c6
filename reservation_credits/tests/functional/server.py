"""The real programs, serving a standalone site on loopback."""

import configparser
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import fixtures

BIN = Path(sys.executable).parent
INVENTORY = """
hosts:
  - {name: cpu, count: 2, resources: {VCPU: 32, MEMORY_MB: 131072}}
  - name: gpu
    count: 2
    resources: {VCPU: 32, MEMORY_MB: 262144, CUSTOM_GPU: 4}
    traits: [CUSTOM_A100]
    properties: {rack: r1}
flavors:
  - {name: small, resources: {VCPU: 2, MEMORY_MB: 8192}}
  - {name: large, resources: {VCPU: 16, MEMORY_MB: 65536}}
  - {name: gpu1, resources: {VCPU: 8, MEMORY_MB: 65536, CUSTOM_GPU: 1}, traits: [CUSTOM_A100]}
"""


def write_config(path, settings):
    """Settings are named "section.option"."""
    config = configparser.RawConfigParser(default_section="-")
    for name, value in settings.items():
        section, _, option = name.rpartition(".")
        config.read_dict({section: {option: str(value)}})
    with path.open("w") as file:
        config.write(file)


def run(program, config_file, *arguments):
    """Run a program that is expected to end by itself."""
    command = [BIN / f"reservation-credits-{program}", "--config-file", config_file, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server(fixtures.Fixture):
    def __init__(self, inventory=None, workers=2, database=None, settings=None):
        super().__init__()
        self._inventory = inventory or INVENTORY
        self._workers = workers
        self.database = database
        self._settings = settings or {}

    def _setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.state = Path(directory.name)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.config_file = self.state / "reservation-credits.conf"
        (self.state / "inventory.yaml").write_text(self._inventory)
        self.database = self.database or f"sqlite:///{self.state}/credits.sqlite"
        settings = {
            "database.connection": self.database,
            "api.auth_strategy": "demo",
            "api.port": self.port,
            "api.workers": self._workers,
        }
        write_config(self.config_file, settings | self._settings)
        self.manage("db", "sync").check_returncode()
        api = self.start("api")
        self.wait_until(lambda: api.poll() is not None or self._is_healthy(), "api")
        if api.poll() is not None:
            raise RuntimeError(f"The API did not start: {self.log('api')}")

    def wait_until(self, condition, program):
        give_up = time.monotonic() + 60
        while not condition():
            if time.monotonic() > give_up:
                raise TimeoutError(f"Waited in vain for the {program}: {self.log(program)}")
            time.sleep(0.05)

    def manage(self, *arguments):
        return run("manage", self.config_file, *arguments)

    def start(self, program):
        """Start "api" or "worker". Only the first is running to begin with."""
        with (self.state / f"{program}.log").open("a") as log:
            process = subprocess.Popen(
                [BIN / f"reservation-credits-{program}", "--config-file", self.config_file],
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.addCleanup(self.stop, process)
        return process

    def log(self, program):
        return (self.state / f"{program}.log").read_text()

    def request(self, method, path, token=None, body=None, headers=None):
        """A body is sent as JSON, unless it is an iterator, whose chunks are sent as they are."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Content-Type": "application/json"} | (headers or {})
        if token:
            headers["X-Auth-Token"] = token
        if not isinstance(body, Iterator | None):
            body = json.dumps(body)
        try:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        is_json = reply.getheader("Content-Type") == "application/json"
        return reply.status, json.loads(content) if is_json else None

    def _is_healthy(self):
        try:
            return self.request("GET", "/healthcheck")[0] in (200, 204)
        except OSError:
            return False

    @staticmethod
    def stop(process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
