"""How stock Blazar picks hosts, faults and all, restated without any of the product's code."""

from collections import Counter
from dataclasses import dataclass, field

from reservation_credits.domain.needs import Kind, Need

ORDINARY = ("VCPU", "MEMORY_MB", "DISK_GB")


class Full(Exception):
    pass


class TypeConflict(Exception):
    pass


@dataclass(eq=False)
class Reservation:
    id: str
    need: Need
    hosts: Counter = field(default_factory=Counter)


@dataclass(eq=False)
class Lease:
    id: str
    name: str
    project_id: str
    user_id: str
    start: int
    end: int
    created_at: float
    touched_at: float
    status: str = "CREATING"
    reservations: list = field(default_factory=list)
    has_events: bool = False
    started: bool = False
    failed: bool = False
    ended_at: float | None = None


class StockRules:
    def __init__(self, hosts, leases, cleaning, rng):
        self.hosts = hosts
        self._leases = leases
        self._cleaning = cleaning
        self._rng = rng

    def pick(self, need, start, end, changing=None):
        """Hosts for a reservation. One that is changing keeps what it can."""
        had = changing.hosts if changing else Counter()
        if need.kind is Kind.HOST:
            return self._pick_hosts(need, start, end, changing)
        room = self._room(need, start, end, changing)
        if need.kind is Kind.FLAVOR and changing:
            if had - room:
                raise Full
            return had
        if need.affinity:
            roomy = [host for host in (*had, *room) if room[host] >= need.count]
            room = Counter(dict.fromkeys(roomy[:1], need.count))
        elif need.affinity is False:
            room = Counter(dict.fromkeys(+room, 1))
        kept = had & room
        chosen = [*kept.elements(), *(room - kept).elements()][: need.count]
        if len(chosen) < need.count:
            raise Full
        return Counter(chosen)

    def _room(self, need, start, end, changing):
        start, end = start - self._cleaning, end + self._cleaning
        busy, idle = Counter(), Counter()
        for host in self._matching(need):
            there = [
                (lease, each)
                for lease, each in self._on(host)
                if each is not changing and lease.start <= end and start <= lease.end
            ]
            if any(each.need.kind is Kind.HOST for _, each in there):
                continue
            peak = self._peak(need, there)
            wanted = need.resources.items()
            fits = min((host.totals.get(name, 0) - peak[name]) // n for name, n in wanted)
            (busy if there else idle)[host.id] = max(fits, 0)
        return busy + idle

    def _peak(self, asking, there):
        events = []
        for lease, each in self._rng.sample(there, len(there)):  # its row order is arbitrary
            if not lease.has_events:
                continue
            if asking.kind is Kind.VIRTUAL:
                use = {name: each.need.resources.get(name, 0) for name in ORDINARY}
            elif each.need.kind is Kind.VIRTUAL:
                raise TypeConflict
            else:
                use = {name: n * each.need.count for name, n in each.need.resources.items()}
            events += [(lease.start, 1, use), (lease.end, -1, use)]
        level, peak = Counter(), Counter()
        for _, sign, use in sorted(events, key=lambda event: event[0]):
            for name, amount in use.items():
                level[name] += sign * amount
                peak[name] = max(peak[name], level[name])
        return peak

    def _pick_hosts(self, need, start, end, changing):
        def is_free(host, margin):
            return not any(
                each is not changing and lease.start < end + margin and start - margin < lease.end
                for lease, each in self._on(host)
            )

        had, most = changing.hosts if changing else (), need.at_most or need.count
        matching = self._matching(need)
        kept = [host.id for host in matching if host.id in had and is_free(host, 0)][:most]
        free = [host for host in matching if host.id not in had and is_free(host, self._cleaning)]
        unused = [host for host in free if not self._on(host)]
        if len(unused) < need.count - len(kept):
            unused = [host for host in free if host not in unused] + unused
        chosen = [*kept, *(host.id for host in unused)][:most]
        if len(chosen) < need.count:
            raise Full
        return Counter(chosen)

    def _matching(self, need):
        return [h for h in self.hosts if all(c.holds_for(h.properties) for c in need.conditions)]

    def _on(self, host):
        leases = self._leases.values()
        return [(one, each) for one in leases for each in one.reservations if host.id in each.hosts]
