"""What fits on some hosts, found minute by minute and by trying every packing."""

import functools
import itertools
import operator
from collections import Counter, defaultdict

from reservation_credits.domain.needs import Kind

_COMPARE = {"==": operator.eq, ">=": operator.ge}


def has_traits(traits, wanted):
    return all(t[1:] not in traits if t[0] == "!" else t in traits for t in wanted)


def suits(host, need):
    limit = operator.attrgetter("total" if need.kind is Kind.HOST else "max_unit")
    return (
        host.reservable
        and has_traits((*host.traits, *host.child_traits), need.traits)
        and all(
            _COMPARE[c.operator](actual := host.properties[c.name], type(actual)(c.value))
            for c in need.conditions
        )
        and all(
            name in host.resources and amount <= limit(host.resources[name])
            for name, amount in need.resources.items()
        )
    )


class PlainCloud:
    def __init__(self, hosts, cleaning, epoch):
        self.hosts = hosts
        self.cleaning = cleaning
        self._epoch = epoch - 60
        self._use = {host.id: defaultdict(list) for host in hosts}  # by class, then by minute
        self._packs = functools.cache(self._pack)

    def add(self, claim, sign=1):
        need = claim.need
        use = {"whole": 1} if need.kind is Kind.HOST else {"shared": 1, **need.resources}
        for (host_id, count), (name, amount) in itertools.product(claim.hosts.items(), use.items()):
            self._mark(host_id, name, claim.span, sign * count * amount)

    def close(self, host_id, span):
        self._mark(host_id, "closed", span, 1)

    def peak(self, host, start, end):
        first, last = start - self.cleaning - self._epoch, end + self.cleaning - self._epoch
        use = self._use[host.id]
        return Counter({name: max(use[name][first:last], default=0) for name in use})

    def fits(self, needs, start, end):
        peaks = tuple(tuple(self.peak(host, start, end).items()) for host in self.hosts)
        kinds = tuple(map(_Hashable, needs))
        return self._packs(kinds, tuple(need.count for need in needs), peaks)

    def holds(self, claims, start, end):
        """Whether the claims fit on the very hosts that they name."""
        return all(sum(claim.hosts.values()) == claim.need.count for claim in claims) and all(
            _takes(
                host,
                self.peak(host, start, end),
                [(claim.need, claim.hosts.get(host.id, 0)) for claim in claims],
            )
            for host in self.hosts
        )

    def room(self, host, need, start, end):
        peak = self.peak(host, start, end)
        return next(n for n in itertools.count() if not _takes(host, peak, [(need, n + 1)]))

    def _pack(self, kinds, wanted, peaks):
        if not any(wanted) or not peaks:
            return not any(wanted)
        host, peak = self.hosts[-len(peaks)], Counter(dict(peaks[0]))
        return any(
            _takes(host, peak, [(kind.need, n) for kind, n in zip(kinds, mix, strict=True)])
            and self._packs(kinds, tuple(map(operator.sub, wanted, mix)), peaks[1:])
            for mix in itertools.product(*(range(n, -1, -1) for n in wanted))
        )

    def _mark(self, host_id, name, span, amount):
        minutes = self._use[host_id][name]
        minutes += [0] * (span.end - self._epoch - len(minutes))
        for minute in range(span.start, span.end):
            minutes[minute - self._epoch] += amount


class _Hashable(str):
    def __new__(cls, need):
        self = super().__new__(cls, repr(need))
        self.need = need
        return self


def _takes(host, peak, mix):
    mix = [(need, n) for need, n in mix if n]
    if not mix:
        return True
    if peak["whole"] or peak["closed"] or not all(suits(host, need) for need, _ in mix):
        return False
    if any(need.kind is Kind.HOST for need, _ in mix):
        return not peak["shared"] and sum(n for _, n in mix) == 1
    if any(n != {True: need.count, False: 1, None: n}[need.affinity] for need, n in mix):
        return False
    return all(
        peak[name] + sum(need.resources.get(name, 0) * n for need, n in mix) <= stock.capacity
        for name, stock in host.resources.items()
    )
