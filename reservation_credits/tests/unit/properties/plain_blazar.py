"""Stock Blazar's rules for flavor and host leases, restated lease by lease."""

import itertools

from reservation_credits.domain.needs import Claim, Kind
from reservation_credits.domain.spans import Span
from reservation_credits.tests.unit.properties.plain_cloud import has_traits


class PlainBlazar:
    def __init__(self, hosts, cleaning, leases=()):
        self._hosts = hosts
        self._cleaning = cleaning
        self.leases = list(leases)

    def copy(self):
        return PlainBlazar(self._hosts, self._cleaning, self.leases)

    def create(self, need, start, end, steered_to=None):
        """The claim that Blazar makes, or None if it refuses."""
        if need.kind is Kind.HOST:
            slots = [h.id for h in steered_to if h.reservable and self.is_idle(h, start, end)]
        else:
            slots = self.slots(need, start, end) if need.affinity is None else []
        if len(slots) < need.count:
            return None
        taken = slots[: need.count]
        self.leases.append(Claim(need, Span(start, end), {id_: taken.count(id_) for id_ in taken}))
        return self.leases[-1]

    def is_idle(self, host, start, end):
        """Leases may touch a host lease."""
        return not any(
            host.id in lease.hosts
            and lease.span.start < end + self._cleaning
            and lease.span.end > start - self._cleaning
            for lease in self.leases
        )

    def slots(self, need, start, end):
        """A host id for each instance that it finds room for, those of hosts in use first."""
        near = [
            lease
            for lease in self.leases
            if lease.span.start <= end + self._cleaning and lease.span.end >= start - self._cleaning
        ]
        in_use, idle = [], []
        for host in self._hosts:
            leases = [lease for lease in near if host.id in lease.hosts]
            kinds = {lease.need.kind for lease in leases}
            if (
                not host.reservable
                or Kind.HOST in kinds
                or not has_traits(host.traits, need.traits)
            ):
                continue
            if Kind.VIRTUAL in kinds:
                return []
            (in_use if leases else idle).extend([host.id] * _room(host, need, leases))
        return in_use + idle


def _room(host, need, leases):
    rooms = []
    for name, amount in _seen(need).items():
        stock = host.resources.get(name)
        if not stock or amount > stock.max_unit:
            return 0
        # A lease's whole amount counts on each of its hosts. In a tie, starts come before ends.
        events = []
        for lease in leases:
            use = _seen(lease.need).get(name, 0) * lease.need.count
            events += [(lease.span.start, 0, use), (lease.span.end, 1, -use)]
        peak = max(itertools.accumulate(use for *_, use in sorted(events)), default=0)
        rooms.append(max(0, (stock.capacity - stock.on_children - peak) // amount))
    return min(rooms)


def _seen(need):
    return {name: amount for name, amount in need.resources.items() if name not in need.unseen}
