"""The committee's import and report, through the whole API in this process. They need no cloud."""

import contextlib
import json
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import webob

from reservation_credits import app
from reservation_credits.api import deploy
from reservation_credits.conf import loading
from reservation_credits.db import schema
from reservation_credits.domain.account import Account
from reservation_credits.domain.amounts import TICKS_PER_MINUTE
from reservation_credits.domain.months import months_later, start_of_year
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import DAY, Span, moment_of
from reservation_credits.services import accounts
from reservation_credits.services.store import Records
from tools.bench.measuring import milliseconds, report, timed
from tools.loopback import ini

_PROJECTS = 1_000
_ENTRIES_EACH = 1_000
_USERS_EACH = 5
_PRICE = {"cpu-hours": 8 * TICKS_PER_MINUTE, "gpu-hours": TICKS_PER_MINUTE}
_RUNS = 3


class _Service:
    def __init__(self, directory: Path) -> None:
        config = directory / "bench.conf"
        database = {"connection": f"sqlite:///{directory}/bench.sqlite"}
        ini.write(config, {"database": database, "api": {"auth_strategy": "demo"}})
        conf = loading.load(["--config-file", str(config)])
        self.store = app.open_store(conf)
        schema.upgrade(self.store.writer)
        use_cases = app.assemble(conf)
        this_year = start_of_year(use_cases.core.minute())
        self.last_year = Span(months_later(this_year, -12), this_year)
        self._application = deploy.application(conf, use_cases)

    def ask(self, path: str, body: object = None) -> tuple[float, Any]:
        request = webob.Request.blank(path, headers={"X-Auth-Token": "carol:committee:allocator"})
        if body is not None:
            request.method, request.body = "POST", json.dumps(body).encode()
        seconds, reply = timed(lambda: request.get_response(self._application))
        if reply.status_code != 200:
            raise RuntimeError(reply.text[:500])
        return seconds, reply.json

    def award(self, rows: int, **options: str) -> float:
        start, end = (moment_of(t).isoformat() for t in (self.last_year.start, self.last_year.end))
        terms = {"amount": 10**6, "start": start, "end": end, "reference": "RAC"}
        sheet = [
            {"row": n + 1, "project_id": f"{n // 2:032x}", "unit": [*_PRICE][n % 2], **terms}
            for n in range(rows)
        ]
        return self.ask("/v1/grant-imports", {"grant_import": {"rows": sheet, **options}})[0]


@contextlib.contextmanager
def _service() -> Iterator[_Service]:
    with tempfile.TemporaryDirectory() as directory:
        yield _Service(Path(directory))


def grant_import(_: random.Random) -> None:
    best = dict.fromkeys((1_000, 10_000), float("inf"))
    for rows in [*best] * _RUNS:
        with _service() as service:
            best[rows] = min(best[rows], service.award(rows))
    for rows, seconds in best.items():
        report(f"{rows:,} rows, best of {_RUNS}", milliseconds(seconds))
    report("Ten times the rows take", f"{best[10_000] / best[1_000]:.1f}x as long")


def year_report(rng: random.Random) -> None:
    with _service() as service:
        service.award(2 * _PROJECTS, split="quarters")
        for n in range(_PROJECTS):
            service.store.write(partial(_spend, rng, f"{n:032x}", service.last_year))
        path = f"/v1/report?start={moment_of(service.last_year.start):%Y-%m-%d}"
        seconds = min(service.ask(path)[0] for _ in range(_RUNS))
    size = f"{_PROJECTS:,} projects, {_PROJECTS * _ENTRIES_EACH:,} entries"
    report(f"{size}, best of {_RUNS}", milliseconds(seconds))


def _spend(rng: random.Random, project_id: str, year: Span, records: Records) -> None:
    for user in range(_USERS_EACH):
        grants = records.ledger.grants_of(project_id, 0)
        account = Account(project_id, grants, "bench", 0, user_id=f"{user:032x}", site="default")
        with account.in_bulk():
            while len(account.entries) < _ENTRIES_EACH // _USERS_EACH:
                start = rng.randrange(year.start, year.end - DAY)
                price = [Tranche("gpu1", 1, Span(start, start + rng.randint(60, DAY)), _PRICE)]
                account.pay(f"{project_id}-{user}-{len(account.entries)}", price, (), "Booked")
        accounts.record(records, [account])
