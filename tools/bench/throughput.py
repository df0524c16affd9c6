"""Balance reads and bookings a second, against a bare pecan application under the same server."""

import contextlib
import datetime as dt
import random
import statistics
from collections.abc import Iterator, Sequence
from functools import partial

from reservation_credits.domain.account import Account
from reservation_credits.domain.amounts import TICKS_PER_MINUTE, ticks
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import DAY, Span
from reservation_credits.services.store import Records
from tools import checkout
from tools.bench import bare, questions, standalone
from tools.bench.measuring import encode, per_second, report
from tools.loopback import layout
from tools.loopback.rest import Api

_ROUNDS = 5
_SECONDS = 2
_BOOKINGS_AHEAD = 20
_BATCH = 20_000


def balances(rng: random.Random) -> None:
    user = Api("alice")
    read = [encode("GET", "/v1/balances", user.token)]
    for kind in standalone.DATABASES:
        with standalone.database(kind) as url, standalone.site(url, 1) as site, _bare(url) as port:
            store, now = site.use_cases.core.store, site.use_cases.core.minute()
            with site.serving():
                written = 0
                for entries in (1_000, 1_000_000):
                    while written < entries:
                        count = min(_BATCH, entries - written)
                        store.write(partial(_spend, rng, user.project_id, now, count))
                        written += count
                    what = f"{kind}, {entries:,} entries in the project: reads a second"
                    _compare(what, site.port, read, port, [encode("GET", "/", "")])


def bookings(rng: random.Random) -> None:
    users = [Api("alice"), Api("bob")]
    for kind in standalone.DATABASES:
        with (
            standalone.database(kind) as url,
            standalone.site(url, 100) as site,
            _bare(url) as port,
        ):
            site.add_leases(rng, 2_000)
            with site.serving():
                for user in users:
                    questions.grant_plenty(Api(), site.port, user.project_id)
                requests = iter([_booking(rng, rng.choice(users)) for _ in range(50_000)])
                what = f"{kind}, 100 hosts: bookings a second"
                _compare(what, site.port, requests, port, [encode("POST", "/", "", {})])


def _compare(
    what: str,
    port: int,
    ours: Iterator[bytes] | Sequence[bytes],
    bare_port: int,
    theirs: Sequence[bytes],
) -> None:
    rounds = [
        (per_second(port, ours, _SECONDS), per_second(bare_port, theirs, _SECONDS))
        for _ in range(1 + _ROUNDS)
    ]
    rate, baseline = map(statistics.median, zip(*rounds[1:], strict=True))
    report(what, f"{rate:,.0f}, bare {baseline:,.0f}: {rate / baseline:.0%}")


@contextlib.contextmanager
def _bare(url: str) -> Iterator[int]:
    bare.create(url)
    port = standalone.free_port()
    server = [
        checkout.BIN / "gunicorn",
        f"--bind={layout.ADDRESS}:{port}",
        "--workers=2",
        "--threads=48",
    ]
    with standalone.serving([*server, "tools.bench.bare:application()"], port, BARE_DATABASE=url):
        yield port


def _booking(rng: random.Random, user: Api) -> bytes:
    start = dt.datetime.now(dt.UTC) + dt.timedelta(days=rng.uniform(60, 700))
    booking = {
        "items": [{"flavor": rng.choice(["small", "large", "gpu1"]), "count": rng.choice([1, 2])}],
        "start": start.isoformat(),
        "duration_minutes": rng.choice([60, 240, 480, 1440]),
    }
    return encode("POST", "/v1/bookings", user.token, {"booking": booking})


def _spend(rng: random.Random, project_id: str, now: int, count: int, records: Records) -> None:
    """Charge the project for a year of bookings, of which a few at first are still to come."""
    grants = records.ledger.grants_of(project_id, 0, lock=True)
    account = Account(project_id, grants, "bench", now * 60)
    for unit in () if grants else ("cpu-hours", "gpu-hours"):
        year = Span(now - 365 * DAY, now + 90 * DAY)
        account.add_grant(Grant(unit, project_id, unit, year, ticks(10**9)), "Granted")
    each = {"cpu-hours": 8 * TICKS_PER_MINUTE, "gpu-hours": TICKS_PER_MINUTE}
    while len(account.entries) < count:
        ahead = not grants and len(account.entries) < 2 * _BOOKINGS_AHEAD
        start = now + rng.randrange(60 * DAY) if ahead else now - rng.randrange(DAY, 365 * DAY)
        price = [Tranche("gpu1", 1, Span(start, start + 480), each)]
        account.pay(f"{rng.getrandbits(64):x}", price, (), "Booked")
    records.ledger.record(account.changed_grants, account.entries)
