"""Every claim on a site's hosts: as things are, and as stock Blazar counts them."""

import enum
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reservation_credits.domain.capacity.fleet import Amounts, Fleet
from reservation_credits.domain.capacity.profile import Profile, Use
from reservation_credits.domain.capacity.steps import Ints, Mask
from reservation_credits.domain.inventory import Host, MaintenanceWindow
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.spans import Span

# After a row for each resource class come rows of markers, which start at 0 and count down.
ANY_CLAIM = -1
WHOLE_CLAIM = -2
MAINTENANCE = -3  # in the real profile
VIRTUAL_CLAIM = -3  # in Blazar's
MARKERS = 3

MOST_ON_A_HOST = 2**20


class Placer(enum.StrEnum):
    """Who chooses the hosts."""

    SERVICE = "service"
    BLAZAR = "blazar"
    PLUGIN = "plugin"  # this service for flavors, through its plugin; Blazar for the rest


@dataclass(frozen=True, slots=True)
class Timeline:
    fleet: Fleet
    placer: Placer
    cleaning: int  # minutes that must pass between one claim and the next
    real: Profile
    seen: Profile | None  # by stock Blazar's flavor plugin
    vacant: tuple[Profile, Profile | None]

    @classmethod
    def of(cls, fleet: Fleet, placer: Placer = Placer.SERVICE, cleaning: int = 0) -> "Timeline":
        markers = np.zeros((MARKERS, len(fleet)), dtype=np.int64)
        real = Profile.empty(np.vstack([fleet.capacity, markers]))
        seen = None
        if placer is Placer.BLAZAR:
            seen = Profile.empty(np.vstack([fleet.root_capacity, markers]))
        return cls(fleet, placer, cleaning, real, seen, (real, seen))

    @property
    def has_maintenance(self) -> bool:
        return bool(self.real.free[MAINTENANCE].any())

    def unclaimed(self, host_id: str, span: Span) -> list[Span]:
        """The parts of a span in which a whole host could be leased, maintenance aside."""
        gaps = [span]
        for part, free in self.real.of_host(self.fleet.index[host_id], span.widened(self.cleaning)):
            if free[ANY_CLAIM]:
                gaps = [rest for gap in gaps for rest in gap.outside(part.widened(self.cleaning))]
        return gaps

    def free_on(self, host: Host, span: Span) -> list[tuple[Span, dict[str, int]]]:
        """What can be booked on a host over time. Below zero, it is over-booked."""
        periods: list[tuple[Span, dict[str, int]]] = []
        for part, column in self.real.of_host(self.fleet.index[host.id], span):
            free = {name: column[self.fleet.row[name]] for name in host.resources}
            if column[WHOLE_CLAIM] or column[MAINTENANCE] or not host.reservable:
                free = {name: min(amount, 0) for name, amount in free.items()}
            if periods and periods[-1][1] == free:
                part = Span(periods.pop()[0].start, part.end)
            periods.append((part, free))
        return periods

    def emptied(self) -> "Timeline":
        return replace(self, real=self.vacant[0], seen=self.vacant[1])

    def closed_for(self, windows: Iterable[MaintenanceWindow]) -> "Timeline":
        marker = self.column((), MAINTENANCE)
        uses = [
            Use(self.fleet.index[host_id], window.span.start, window.span.end, marker)
            for window in windows
            for host_id in window.host_ids
            if host_id in self.fleet.index
        ]
        return replace(self, real=self.real.less(uses))

    def changed(self, added: Sequence[Claim] = (), removed: Sequence[Claim] = ()) -> "Timeline":
        real: list[Use] = []
        seen: list[Use] = []
        for claims, sign in ((added, 1), (removed, -1)):
            for claim in claims:
                start, end = claim.span.start, claim.span.end
                if end <= start:
                    continue
                each = self.real_use(claim.need)
                hosts = [
                    (self.fleet.index[host_id], sign * n)
                    for host_id, n in claim.hosts.items()
                    if host_id in self.fleet.index
                ]
                real += [Use(host, start, end, each * n) for host, n in hosts]
                if self.seen:
                    # Blazar counts the minute in which a lease ends as part of it.
                    whole = self.seen_use(claim.need) * sign
                    seen += [Use(host, start, end + 1, whole) for host, _ in hosts]
        return replace(self, real=self.real.less(real), seen=self.seen and self.seen.less(seen))

    def real_use(self, need: Need) -> Ints:
        """What one instance or whole host takes."""
        if need.kind is Kind.HOST:
            return self.column((), ANY_CLAIM, WHOLE_CLAIM)
        return self.column(self.fleet.fit(need).amounts, ANY_CLAIM)

    def seen_use(self, need: Need) -> Ints:
        """Blazar counts all of a reservation's instances on every host that has any of them."""
        if need.kind is Kind.FLAVOR:
            amounts = self.fleet.fit(need).seen_amounts
            return self.column(tuple((row, n * need.count) for row, n in amounts), ANY_CLAIM)
        return self.column((), ANY_CLAIM, WHOLE_CLAIM if need.kind is Kind.HOST else VIRTUAL_CLAIM)

    def column(self, amounts: Amounts, *markers: int) -> Ints:
        column = np.zeros((len(self.fleet.classes) + MARKERS, 1), dtype=np.int64)
        for row, amount in amounts:
            column[row, 0] = amount
        for row in markers:
            column[row, 0] = 1
        return column

    def real_room(self, need: Need, free: Ints, suitable: Mask) -> Ints:
        """How many of a need fit in each column taken from the real profile."""
        usable = suitable & (free[MAINTENANCE] == 0)
        if need.kind is Kind.HOST:
            return np.where(usable & (free[ANY_CLAIM] == 0), 1, 0)
        room = _room(self.fleet.fit(need).amounts, free, usable)
        return np.minimum(room, 1) if need.affinity is False else room

    def seen_room(self, need: Need, free: Ints, suitable: Mask) -> Ints:
        """How many instances stock Blazar finds room for in each column of its profile."""
        return _room(self.fleet.fit(need).seen_amounts, free, suitable)


def _room(amounts: Amounts, free: Ints, usable: Mask) -> Ints:
    room: Ints = (usable & (free[WHOLE_CLAIM] == 0)) * np.int64(MOST_ON_A_HOST)
    for row, amount in amounts:
        np.minimum(room, free[row] // amount, out=room)
    return np.maximum(room, 0, out=room)
