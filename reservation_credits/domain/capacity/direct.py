"""Where the reservations of a lease that was sent straight to Blazar will land.

Blazar places them one after another, each blind to the size of those before it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from reservation_credits.domain.capacity import stock, tight
from reservation_credits.domain.capacity.packing import fill
from reservation_credits.domain.capacity.placing import place
from reservation_credits.domain.capacity.profile import Profile, Use
from reservation_credits.domain.capacity.steps import Ints, Mask
from reservation_credits.domain.capacity.timeline import ANY_CLAIM, WHOLE_CLAIM, Placer, Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.spans import Minute, Span

_HOST_SIZES = ("vcpus", "memory_mb", "local_gb")


@dataclass(frozen=True, slots=True)
class Forecast:
    """`neighbours` gives the other claims, and is called only for virtual:instance leases."""

    timeline: Timeline
    span: Span
    neighbours: Callable[[], Iterable[Claim]]

    def create(self, needs: Sequence[Need]) -> list[Claim] | None:
        """The claims that Blazar would make, or None if it would refuse or they would not fit."""
        window = blind = Window(self.timeline, self.span)
        if self.timeline.placer is Placer.PLUGIN and all(n.kind is Kind.FLAVOR for n in needs):
            slot = place(window, needs)
            return None if slot is None else [slot[n] for n in range(len(needs))]
        claims = []
        for need in needs:
            counts = self._pick(window, blind, need)
            if counts is None or (counts > window.room(need)).any():
                return None
            claims.append(Claim(need, self.span, window.fleet.placement(counts)))
            window = window.after(need, counts)
            blind = blind.after(need if need.kind is Kind.HOST else Need(Kind.FLAVOR, 1), counts)
        return claims

    def update(self, claim: Claim, need: Need, now: Minute, *, started: bool) -> Claim | None:
        """The same for a change to a host or virtual reservation, which keeps what it can."""
        window = Window(self.timeline, Span(max(now, self.span.start), self.span.end))
        had = window.fleet.counts(claim.hosts)
        if need.kind is Kind.HOST:
            counts = self._update_hosts(window, had, need)
        else:
            counts = self._pick_virtual(window, need, had)
        if counts is None or (started and (counts < had).any()):
            return None
        if (
            need.kind is Kind.VIRTUAL
            and (counts > had).any()
            and self._could_misplace(window, need)
        ):
            return None
        at_risk = counts
        if need.kind is Kind.VIRTUAL and need.count < claim.count:
            # Which of its hosts Blazar keeps for a smaller reservation cannot be foreseen.
            at_risk = np.maximum(counts, np.minimum(had, need.count))
        for part in Claim(need, self.span, window.fleet.placement(at_risk)).beyond(claim):
            added = window.fleet.counts(part.hosts) > 0
            ahead = Window(self.timeline, part.span.within(window.span))
            if (at_risk * added > ahead.room(need)).any():
                return None
        return Claim(need, self.span, window.fleet.placement(counts))

    def _could_misplace(self, window: Window, need: Need) -> bool:
        """Whether any host on which Blazar counts too little lacks room for the whole reservation.

        Unlike a new lease, a changed one cannot be taken away if the forecast proves wrong.
        """
        fleet, reach = window.fleet, window.span.widened(self.timeline.cleaning + 1)
        nearby = (claim for claim in self.neighbours() if claim.span.overlaps(reach))
        shared = {host_id: 1 for claim in nearby for host_id, n in claim.hosts.items() if n > 1}
        doubtful = (fleet.counts(shared) > 0) & fleet.fit(need).seen_matching
        most = 1 if need.affinity is False else need.count
        return bool((window.room(need)[doubtful] < most).any())

    def _pick(self, window: Window, blind: Window, need: Need) -> Ints | None:
        if need.kind is Kind.HOST:
            return stock.pick_hosts(blind, need, need.count, need.at_most or need.count)
        if need.kind is Kind.VIRTUAL:
            return self._pick_virtual(blind, need, window.fleet.counts({}))
        if self.timeline.placer is Placer.PLUGIN:
            return tight.pick(window, need)
        return stock.pick_flavor(blind, need)

    def _update_hosts(self, window: Window, had: Ints, need: Need) -> Ints | None:
        most = need.at_most or need.count
        still_free = window.fleet.fit(need).seen_matching & (window.real[ANY_CLAIM] == 0)
        kept = fill(had * still_free, most)
        have = int(kept.sum())
        if have == most:
            return kept
        added = stock.pick_hosts(
            window.after(need, had), need, max(need.count - have, 0), most - have
        )
        return None if added is None else kept + added

    def _pick_virtual(self, window: Window, need: Need, had: Ints) -> Ints | None:
        room, busy = self._virtual_room(window, need)
        if need.affinity:
            room = (room >= need.count) * need.count
            had = (had > 0) * need.count
        elif need.affinity is False:
            room = np.minimum(room, 1)
        kept = fill(np.minimum(had, room), need.count)
        added = stock.pick_in_order(room - kept, busy, need.count - int(kept.sum()))
        return None if added is None else kept + added

    def _virtual_room(self, window: Window, need: Need) -> tuple[Ints, Mask]:
        """Blazar counts one instance of each reservation on a host, whatever it holds there."""
        fleet = window.fleet
        sizes = [[int(host.properties.get(key, 0)) for host in fleet.hosts] for key in _HOST_SIZES]
        uses = [
            Use(fleet.index[host_id], claim.span.start, claim.span.end + 1, _one_of(claim.need))
            for claim in self.neighbours()
            for host_id in claim.hosts
            if host_id in fleet.index
        ]
        profile = Profile.empty(np.array([*sizes, [0] * len(fleet), [0] * len(fleet)])).less(uses)
        reach = Span(window.span.start, window.span.end + 1).widened(self.timeline.cleaning)
        free = profile.lowest(reach)
        shared = (free[WHOLE_CLAIM] == 0) & (window.real[WHOLE_CLAIM] == 0)
        room = (fleet.fit(need).seen_matching & shared) * np.int64(need.count)
        for row, amount in enumerate(_one_of(need)[: len(_HOST_SIZES), 0]):
            if amount:
                room = np.minimum(room, free[row] // amount)
        return np.maximum(room, 0), (free[ANY_CLAIM] < 0) | (window.real[ANY_CLAIM] < 0)


def _one_of(need: Need) -> Ints:
    if need.kind is Kind.HOST:
        return np.array([[0], [0], [0], [1], [1]])
    has = need.resources.get
    cpus = has("VCPU", 0) + has("PCPU", 0)
    return np.array([[cpus], [has("MEMORY_MB", 0)], [has("DISK_GB", 0)], [0], [1]])
