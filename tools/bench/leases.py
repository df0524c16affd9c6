"""A booking through this service against the same lease in Blazar alone."""

import contextlib
import datetime as dt
import random
import statistics
import time
from collections.abc import Callable, Iterator

from tools.bench import questions
from tools.bench.measuring import milliseconds, report, timed
from tools.loopback import blazar, fill, layout, service
from tools.loopback.rest import Api

_ROUNDS = 2
_LEASES_A_ROUND = 5


@contextlib.contextmanager
def busy_cloud(rng: random.Random, hosts: int, leases: int) -> Iterator[Api]:
    """Yields a user with plenty of credit. Reconciliation, which would load Blazar, is held off."""
    service.use_plugin(False)
    original = layout.SERVICE_CONF.read_text()
    service.configure({"worker": {"reconcile_interval": 86400}})
    try:
        fill.fill(hosts, leases, rng.randrange(10**6))
        report(
            f"Reading in {hosts:,} hosts and {leases:,} leases", f"{timed(service.sync)[0]:.1f} s"
        )
        user = Api("alice")
        questions.grant_plenty(Api(), layout.PORTS[layout.SERVICE], user.project_id)
        yield user
    finally:
        layout.SERVICE_CONF.write_text(original)
        fill.empty(Api())
        service.sync()
        service.restart()


def lease_body(flavor: str, amount: int, start: dt.datetime) -> dict[str, object]:
    reservation = {"resource_type": "flavor:instance", "flavor_id": flavor, "amount": amount}
    return {
        "name": "bench",
        "start_date": f"{start:%Y-%m-%d %H:%M}",
        "end_date": f"{start + dt.timedelta(hours=8):%Y-%m-%d %H:%M}",
        "reservations": [reservation | {"affinity": None}],
        "events": [],
    }


def overhead(rng: random.Random, user: Api) -> None:
    alone: list[float] = []
    ours: list[float] = []
    direct: list[float] = []
    for _ in range(_ROUNDS):
        wishes = [_wish(rng) for _ in range(_LEASES_A_ROUND)]
        with blazar_alone():
            alone += _time_each(user, wishes, _lease)
        ours += _time_each(user, wishes, _booking)
        direct += _time_each(user, wishes, _lease)
    baseline = statistics.median(alone)
    report("A lease in Blazar alone, median", milliseconds(baseline))
    for name, times in (
        ("A booking through this service", ours),
        ("A lease through the hook", direct),
    ):
        median = statistics.median(times)
        report(name, f"{milliseconds(median)}, {median / baseline:.2f}x as long")


@contextlib.contextmanager
def blazar_alone() -> Iterator[None]:
    original = layout.BLAZAR_CONF.read_text()
    blazar.configure(
        {"enforcement": {"enabled_filters": ""}, "oslo_messaging_notifications": {"driver": "noop"}}
    )
    try:
        yield
    finally:
        layout.BLAZAR_CONF.write_text(original)
        blazar.restart()


Wish = tuple[str, int, dt.datetime]


def _wish(rng: random.Random) -> Wish:
    start = dt.datetime.now(dt.UTC) + dt.timedelta(days=rng.uniform(30, 80))
    return rng.choice(["small", "large", "gpu1"]), rng.choice([1, 2, 4]), start


def _time_each(
    user: Api, wishes: list[Wish], make: Callable[[Api, Wish], Callable[[], object]]
) -> list[float]:
    """The first is made twice, to warm up a Blazar that has just started."""
    times = []
    for wish in [wishes[0], *wishes]:
        seconds, remove = timed(lambda: make(user, wish))  # noqa: B023
        remove()
        times.append(seconds)
    return times[1:]


def _lease(user: Api, wish: Wish) -> Callable[[], object]:
    lease = user("POST", "blazar", "/leases", lease_body(*wish))["lease"]
    return lambda: user("DELETE", "blazar", f"/leases/{lease['id']}")


def _booking(user: Api, wish: Wish) -> Callable[[], object]:
    flavor, count, start = wish
    body = {
        "items": [{"flavor": flavor, "count": count}],
        "start": start.isoformat(),
        "duration_minutes": 480,
    }
    booking = user("POST", layout.SERVICE, "/v1/bookings", {"booking": body})["booking"]
    return lambda: user("DELETE", layout.SERVICE, f"/v1/bookings/{booking['id']}")


def with_plugin(rng: random.Random, user: Api) -> None:
    """Leases sent straight to Blazar: stock and alone, and then with the hook and the plugin."""
    wishes = [_wish(rng) for _ in range(_LEASES_A_ROUND)]
    with blazar_alone():
        baseline = statistics.median(_time_each(user, wishes[:2], _lease))
    service.use_plugin(True)
    # The worker reconciles as it starts, which takes about as long as five stock leases.
    time.sleep(6 * baseline)
    try:
        direct, ours = (
            statistics.median(_time_each(user, wishes, how)) for how in (_lease, _booking)
        )
    finally:
        service.use_plugin(False)
    report("A lease in stock Blazar alone, median", milliseconds(baseline))
    for name, median in (("A lease with the plugin", direct), ("A booking with the plugin", ours)):
        report(name, f"{milliseconds(median)}, {baseline / median:.1f}x faster")
