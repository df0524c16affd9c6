"""The alternatives call against one refusal by Blazar, on the same busy cloud."""

import datetime as dt
import random
import statistics
from functools import partial

from tools.bench import questions
from tools.bench.leases import lease_body
from tools.bench.measuring import Connection, milliseconds, percentile, report, timed
from tools.loopback import layout, processes
from tools.loopback.rest import Api

_QUESTIONS = 1000
_REFUSALS = 3
_BOOKINGS = 5


def run(rng: random.Random, user: Api, hosts: int) -> None:
    baseline = statistics.median(_refusal(rng, user, hosts) for _ in range(_REFUSALS))
    connection = Connection(layout.PORTS[layout.SERVICE])
    asking = questions.questions(rng, hosts, user.token)
    questions.refused(connection, asking, 20)
    samples, outcomes = questions.refused(connection, asking, _QUESTIONS)
    times = [seconds for seconds, _ in samples]
    median, slowest = statistics.median(times), percentile(times, 99)
    report("Requests that do not fit, by their next slot", str(dict(outcomes)))
    report("One refusal by Blazar, median", milliseconds(baseline))
    report("Alternatives, median", f"{milliseconds(median)}, {baseline / median:,.0f}x faster")
    report("99th percentile", f"{milliseconds(slowest)}, {slowest / median:.1f}x the median")

    typical = [question for _, question in sorted(samples)[len(samples) // 2 :]]
    firsts = []
    for question in typical[:_BOOKINGS]:
        _book_elsewhere(rng, user)
        firsts.append(connection.ask(question)[0])
    first = statistics.median(firsts)
    report("First call after a booking", f"{milliseconds(first)}, {first / median:.1f}x the median")


def _refusal(rng: random.Random, user: Api, hosts: int) -> float:
    body = lease_body("gpu1", hosts, _some_day(rng, 1, 30))
    seconds, (_, reply) = timed(partial(user.send, "POST", "blazar", "/leases", body))
    if "Not enough hosts" not in str(reply):
        raise RuntimeError(f"Blazar did not refuse: {reply}")
    return seconds


def _book_elsewhere(rng: random.Random, user: Api) -> None:
    """It is the worker that concludes a lease made in Blazar, so no API process has seen that."""
    lease = user("POST", "blazar", "/leases", lease_body("gpu1", 1, _some_day(rng, 1, 60)))["lease"]
    path = f"/v1/bookings?lease_id={lease['id']}&status=scheduled"
    processes.wait_until(lambda: user("GET", layout.SERVICE, path)["bookings"], "the booking")


def _some_day(rng: random.Random, first: int, last: int) -> dt.datetime:
    return dt.datetime.now(dt.UTC) + dt.timedelta(days=rng.uniform(first, last))
