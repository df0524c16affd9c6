"""Varied questions for the alternatives call, on a cloud like the one that `fill` makes."""

import datetime as dt
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any

from tools.bench.measuring import Connection, encode
from tools.loopback.rest import Api

# How many of each fit on an empty cloud, for each host in it.
_PER_HOST = {"gpu1": 0.8, "large": 4, "small": 32, "hosts": 1}


def grant_plenty(admin: Api, port: int, project_id: str) -> None:
    end = (dt.datetime.now(dt.UTC) + dt.timedelta(days=730)).isoformat()
    for unit in ("cpu-hours", "gpu-hours"):
        grant = {"project_id": project_id, "unit": unit, "amount": 10**9, "end": end}
        Connection(port).ask(encode("POST", "/v1/grants", admin.token, {"grant": grant}))


def questions(rng: random.Random, hosts: int, token: str) -> Iterator[bytes]:
    """From a tenth of the cloud to more than all of it, for an hour to two weeks."""
    while True:
        kinds = rng.sample(list(_PER_HOST), rng.choice([1, 1, 1, 1, 2]), counts=[5, 2, 2, 1])
        items = []
        for kind in kinds:
            count = max(1, round(hosts * _PER_HOST[kind] * rng.uniform(0.1, 1.1) / len(kinds)))
            count = min(count, 100_000)
            items.append({"hosts": count} if kind == "hosts" else {"flavor": kind, "count": count})
        start = dt.datetime.now(dt.UTC) + dt.timedelta(minutes=rng.randrange(1440, 30 * 1440))
        minutes = rng.choice([60, 360, 1440, 2880, 10080, 20160])
        body = {"items": items, "start": start.isoformat(), "duration_minutes": minutes}
        yield encode("POST", "/v1/alternatives", token, body)


def refused(
    connection: Connection, asking: Iterator[bytes], count: int
) -> tuple[list[tuple[float, bytes]], Counter[str]]:
    """Time only questions that do not fit. The others need no search, and are quicker."""
    samples: list[tuple[float, bytes]] = []
    outcomes: Counter[str] = Counter()
    while len(samples) < count:
        question = next(asking)
        seconds, reply = connection.ask(question)
        if not reply["requested"]["fits"]:
            samples.append((seconds, question))
            outcomes[_outcome(reply)] += 1
    return samples, outcomes


def _outcome(reply: dict[str, Any]) -> str:
    later = [each["start"] for each in reply["alternatives"] if each["kind"] == "later"]
    if not later:
        return "never"
    wait = dt.datetime.fromisoformat(later[0]) - dt.datetime.fromisoformat(
        reply["requested"]["start"]
    )
    return "over a month later" if wait.days >= 30 else "within a month"
