"""Bringing a booking into line with what its leases really are.

Notifications, reconciliation and this service's own requests all end here, so the result does not
depend on which of them comes first, or how often.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from reservation_credits.domain import pricing
from reservation_credits.domain.bookings import Booking, Item, Origin, Status, Trouble
from reservation_credits.domain.inventory import Host
from reservation_credits.domain.leases import Lease, Phase, Reservation
from reservation_credits.domain.needs import Claim, Kind
from reservation_credits.domain.rates import Tariff

Sightings: TypeAlias = Mapping[str | None, Lease | None]  # by id; None if it does not exist

_HANDBACK_SECONDS = 120  # a lease that outlives word of its end by this long was not ended


@dataclass(frozen=True, slots=True)
class Mirror:
    hosts: Mapping[str, Host]
    tariff: Tariff
    now: float

    def follow(self, booking: Booking, seen: Sightings) -> Booking:
        """Leases that were not sighted leave their items as they are."""
        items, leftovers = [], [i for i in booking.leftovers if self._lingers(i, seen)]
        reason, troubles = booking.status_reason, []
        for item in booking.items:
            if item.status.is_running and item.lease_id in seen:
                lease = seen[item.lease_id]
                item = self._follow(item, lease)
                is_unused = item.status in (Status.CANCELLED, Status.FAILED)
                if lease and is_unused and lease.has(item.reservation_id):
                    leftovers.append(_leftover(item, lease))
                    reason = "The cloud could not start it." if item.status is Status.FAILED else ""
                elif lease and item.status.is_running:
                    troubles += [Trouble.STUCK] * lease.stuck + [Trouble.DEGRADED] * lease.degraded
            items.append(item)
        for lease in filter(None, (seen.get(item.lease_id) for item in leftovers)):
            troubles += [Trouble.STUCK] * lease.stuck + [Trouble.DEGRADED] * lease.degraded
        if booking.trouble is Trouble.UNCHECKED or not seen.keys() >= set(booking.live_lease_ids):
            troubles += [booking.trouble] if booking.trouble else []
        followed = booking.with_items(tuple(items)) if items else booking
        if any(lease.has_extras for id_ in booking.lease_ids if (lease := seen.get(id_))):
            followed = replace(followed, has_extras=True)
        trouble = next(iter(troubles), None)
        return replace(followed, leftovers=tuple(leftovers), status_reason=reason, trouble=trouble)

    def items_of(self, lease: Lease) -> tuple[Item, ...]:
        """The items of a lease that nothing was known about, at today's prices."""
        claims = {r.id: Claim(r.need, lease.span, r.hosts) for r in lease.reservations}
        return tuple(
            Item(claim, self._price_of(claim), Status.SCHEDULED, lease.id, reservation_id)
            for reservation_id, claim in claims.items()
        )

    def adopt(self, lease: Lease, booking_id: str, site: str, origin: Origin) -> Booking:
        booking = Booking(
            booking_id,
            site,
            lease.project_id,
            lease.user_id,
            lease.name,
            origin,
            lease.span,
            Status.SCHEDULED,
            self.now,
            self.items_of(lease),
            trouble=Trouble.UNCHECKED if origin is Origin.UNCHECKED else None,
        )
        return self.follow(booking, {lease.id: lease})

    def realise(self, wanted: Item, lease: Lease, reservation: Reservation) -> Item:
        """A wanted item as Blazar really made it, at the price agreed for what was wanted."""
        item = replace(wanted, lease_id=lease.id, reservation_id=reservation.id)
        return self._reshaped(item, lease, reservation, healing=False)

    def _follow(self, item: Item, lease: Lease | None) -> Item:
        reservation = _reservation_of(item, lease)
        if lease and (lease.changing or lease.phase is Phase.CREATING):
            return item
        if lease is None or reservation is None:
            return self._gone(item)
        if lease.phase is Phase.DEAD or reservation.never_started:
            return item.unused(Status.CANCELLED if item.handback else Status.FAILED)
        item = self._reshaped(item, lease, reservation, healing=True)
        if lease.phase is Phase.OVER:
            return item.ended(lease.ended_at or self.now)
        if item.handback and self.now > item.handback.at + _HANDBACK_SECONDS:
            item = replace(item, handback=None)
        status = Status.ACTIVE if lease.phase is Phase.RUNNING else Status.SCHEDULED
        return item if status is item.status else replace(item, status=status)

    def _gone(self, item: Item) -> Item:
        """With no word of when it went, a lease is paid for until it was missed."""
        if item.handback:
            started, at = item.handback.started or item.status is Status.ACTIVE, item.handback.at
        else:
            at = self.now
            started = item.status is Status.ACTIVE or at >= (item.claim.span.start + 1) * 60
        return item.ended(at) if started else item.unused(Status.CANCELLED)

    def _reshaped(
        self, item: Item, lease: Lease, reservation: Reservation, *, healing: bool
    ) -> Item:
        before, need = item.claim, reservation.need
        if before.need.kind is Kind.HOST:
            # Blazar has no notion of the traits and minimums that were asked for.
            need = replace(need, traits=before.need.traits, resources=before.need.resources)
        # Blazar stops listing a lease's hosts once it is over.
        hosts_are_known = reservation.hosts or (lease.degraded and lease.phase is not Phase.OVER)
        claim = Claim(need, lease.span, reservation.hosts if hosts_are_known else before.hosts)
        if claim == before:
            return item
        if healing and (claim.need, claim.span, claim.count) == (
            before.need,
            before.span,
            before.count,
        ):
            return replace(item, claim=claim)
        return item.with_claim(claim, int(self.now // 60), self.hosts, self.tariff)

    def _price_of(self, claim: Claim) -> tuple[pricing.Tranche, ...]:
        """Blazar no longer says which hosts a finished lease had, so it pays for the smallest."""
        need = claim.need
        if not claim.hosts and need.kind is Kind.HOST:
            hosts = self.hosts.values()
            matching = (h for h in hosts if all(c.holds_for(h.properties) for c in need.conditions))
            smallest = sorted(matching, key=lambda h: (len(h.resources), sum(h.totals.values())))
            claim = replace(claim, hosts={host.id: 1 for host in smallest[: need.count]})
        elif not claim.hosts:
            claim = replace(claim, hosts={"": need.count})
        return pricing.price(claim, self.hosts, self.tariff)

    def _lingers(self, leftover: Item, seen: Sightings) -> bool:
        if leftover.lease_id not in seen:
            return True
        lease = seen[leftover.lease_id]
        return (
            _reservation_of(leftover, lease) is not None and leftover.claim.span.end * 60 > self.now
        )


def unwanted_lease_ids(booking: Booking, seen: Sightings) -> list[str]:
    """Leases that were replaced or undone, and those that will never start.

    One that is partly in use stays, and so does a dead one that is older than this service.
    """
    unwanted = []
    for item in booking.leftovers:
        if (lease := seen.get(item.lease_id)) and lease.has(item.reservation_id):
            is_dead = lease.phase is Phase.DEAD and booking.origin is not Origin.ADOPTED
            if is_dead or not booking.item_with(item.reservation_id):
                unwanted.append(lease.id)
    return list(dict.fromkeys(unwanted))


def leftovers_of(lease: Lease) -> tuple[Item, ...]:
    """A lease that nobody wants and that Blazar would not remove."""
    return tuple(
        Item(Claim(r.need, lease.span, r.hosts), (), Status.FAILED, lease.id, r.id)
        for r in lease.reservations
    )


def _leftover(item: Item, lease: Lease) -> Item:
    reservation = _reservation_of(item, lease)
    claim = Claim(reservation.need, lease.span, reservation.hosts) if reservation else item.claim
    return replace(item.unused(Status.FAILED), claim=claim)


def _reservation_of(item: Item, lease: Lease | None) -> Reservation | None:
    """Anyone can reuse the id of a deleted lease, but not that of a reservation."""
    reservations = lease.reservations if lease else ()
    return next((r for r in reservations if r.id == item.reservation_id), None)
