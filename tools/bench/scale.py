"""The alternatives call on a standalone site, and on one ten times its size."""

import random
import re
import statistics
from pathlib import Path

from tools.bench import questions, standalone
from tools.bench.measuring import Connection, milliseconds, percentile, report
from tools.loopback.rest import Api


def run(rng: random.Random) -> None:
    seed = rng.random()
    small, large = (_median(random.Random(seed), hosts) for hosts in (1_000, 10_000))
    report("Ten times the size takes", f"{large / small:.1f}x as long")


def _median(rng: random.Random, hosts: int) -> float:
    user = Api("alice")
    with standalone.database("SQLite") as url, standalone.site(url, hosts) as site:
        site.add_leases(random.Random(rng.random()), 20 * hosts)
        with site.serving() as pid:
            questions.grant_plenty(Api(), site.port, user.project_id)
            asking = questions.questions(rng, hosts, user.token)
            connection = Connection(site.port)
            questions.refused(connection, asking, 10)
            times = [seconds for seconds, _ in questions.refused(connection, asking, 400)[0]]
            memory = max(map(_peak_megabytes, _children(pid)))
    median = statistics.median(times)
    figures = f"{milliseconds(median)}; 99th percentile {milliseconds(percentile(times, 99))}"
    report(f"{hosts:,} hosts and {20 * hosts:,} bookings, median", figures)
    report("  Most memory in a process", f"{memory:,} MB")
    return median


def _children(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def _peak_megabytes(pid: str) -> int:
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) // 1000
