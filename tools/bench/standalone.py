"""A second copy of the service, with a standalone site and the loopback cloud's Keystone."""

import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from reservation_credits import app
from reservation_credits.conf import loading
from reservation_credits.domain.bookings import Booking, Item, Origin, Status
from reservation_credits.domain.needs import Claim, Need
from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.services.desk import Desk
from reservation_credits.services.use_cases import UseCases
from tools import checkout
from tools.loopback import configuration, fill, ini, layout, mariadb, processes, rest

SITE = "default"
DATABASES = ("SQLite", "MariaDB")
_BATCH = 5000


@contextlib.contextmanager
def database(kind: str) -> Iterator[str]:
    """Every commit reaches the disk, which the loopback cloud does not otherwise ask of MariaDB."""
    if kind == "SQLite":
        with tempfile.TemporaryDirectory() as directory:
            yield f"sqlite:///{directory}/bench.sqlite"
        return
    name = f"bench_{uuid.uuid4().hex[:8]}"
    mariadb.execute("set global innodb_flush_log_at_trx_commit = 1")
    try:
        yield mariadb.create_database(name)
    finally:
        mariadb.execute("set global innodb_flush_log_at_trx_commit = 2")
        mariadb.drop_database(name)


@contextlib.contextmanager
def serving(command: Sequence[object], port: int, **environment: str) -> Iterator[int]:
    """Yields the id of the server's first process."""
    with (layout.LOG / "bench.log").open("a") as log:
        process = subprocess.Popen(
            [str(part) for part in command],
            env=os.environ | environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        url = f"http://{layout.ADDRESS}:{port}/"
        processes.wait_until(lambda: rest.request("GET", url).status < 500, str(command[0]))
        yield process.pid
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def free_port() -> int:
    with socket.create_server((layout.ADDRESS, 0)) as probe:
        return int(probe.getsockname()[1])


class Standalone:
    def __init__(self, directory: Path, url: str, hosts: int) -> None:
        self.port = free_port()
        self._hosts = fill.hosts(hosts)
        self._config = directory / "bench.conf"
        inventory = {
            "hosts": [
                {"name": str(n), "resources": size.resources} for n, size in self._hosts.items()
            ],
            "flavors": [{"name": n, "resources": f.resources} for n, f in layout.FLAVORS.items()],
        }
        (directory / "inventory.yaml").write_text(json.dumps(inventory))
        user = layout.ACCOUNTS["service"].user
        ini.write(
            self._config,
            {
                "database": {"connection": url},
                "api": {"port": self.port, "workers": 2},
                "keystone_authtoken": configuration.keystone_authtoken(user),
                "service_auth": configuration.service_auth(user),
            },
        )
        manage = checkout.BIN / "reservation-credits-manage"
        processes.run(manage, "--config-file", self._config, "db", "sync")
        self.use_cases: UseCases = app.assemble(loading.load(["--config-file", str(self._config)]))
        self.use_cases.start()

    def serving(self) -> contextlib.AbstractContextManager[int]:
        program = checkout.BIN / "reservation-credits-api"
        return serving([program, "--config-file", self._config], self.port)

    def add_leases(self, rng: random.Random, count: int) -> None:
        """The same spread of leases as `fill` puts into Blazar, as bookings with no price."""
        core = self.use_cases.core
        flavors = {flavor.name: flavor for flavor in core.site(SITE).flavors}
        tomorrow = (core.minute() // DAY + 1) * DAY
        claims = [
            Claim(
                Need.of(flavors[lease.flavor], lease.amount),
                Span(tomorrow + lease.start_hour * HOUR, tomorrow + lease.end_hour * HOUR),
                {str(lease.host_id): lease.amount},
            )
            for lease in fill.plan(self._hosts, count, rng)
        ]
        for first in range(0, count, _BATCH):
            core.at_desk(SITE, partial(_adopt, claims=claims[first : first + _BATCH]))


def _adopt(desk: Desk, claims: Sequence[Claim]) -> None:
    for claim in claims:
        who = str(uuid.uuid4()), SITE, "earlier", "earlier", "", Origin.ADOPTED
        desk.save(None, Booking(*who, claim.span, Status.SCHEDULED, desk.now, (Item(claim),)))


@contextlib.contextmanager
def site(url: str, hosts: int) -> Iterator[Standalone]:
    with tempfile.TemporaryDirectory() as directory:
        standalone = Standalone(Path(directory), url, hosts)
        try:
            yield standalone
        finally:
            standalone.use_cases.core.store.close()
