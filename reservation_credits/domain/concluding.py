"""What becomes of a change, once Blazar has had its say."""

from dataclasses import replace

from reservation_credits.domain import pricing
from reservation_credits.domain.bookings import Booking, Item, Origin, Status
from reservation_credits.domain.leases import Lease, Phase, Reservation
from reservation_credits.domain.mirror import Mirror, Sightings, leftovers_of
from reservation_credits.domain.needs import Kind
from reservation_credits.domain.sites import Site

_CLOCK_SKEW_SECONDS = 300


def new_lease_ids(booking: Booking) -> list[str]:
    assert booking.change
    new = (i for i in booking.change.moving_items if not booking.item_with(i.reservation_id))
    return list(dict.fromkeys(item.lease_id for item in new if item.lease_id))


def awaits(booking: Booking, lease: Lease) -> bool:
    """Whether an unknown lease is the one that the hook let through as this booking."""
    change = booking.change
    if change is None or not change.direct or booking.status is not Status.CREATING:
        return False
    if change.plugin_key or change.items[0].lease_id:
        return change.items[0].lease_id == lease.id
    ours = booking.project_id, booking.user_id, booking.name, booking.span.end
    is_recent = (lease.created_at or 0) > booking.created_at - _CLOCK_SKEW_SECONDS
    return is_recent and ours == (lease.project_id, lease.user_id, lease.name, lease.span.end)


def bound(booking: Booking, lease: Lease, mirror: Mirror) -> Booking:
    """Give a booking that was made straight in Blazar the lease that turned out to be its own."""
    assert booking.change
    items = mirror.items_of(lease) or tuple(
        replace(item, lease_id=lease.id) for item in booking.change.items
    )
    change = replace(booking.change, items=items, order=tuple(range(len(items))))
    return replace(booking, change=change)


def is_undecided(booking: Booking, seen: Sightings) -> bool:
    """Whether Blazar is still working on some part of the change."""
    assert booking.change
    return any(
        (lease.phase is Phase.CREATING or lease.changing) and not _made(booking, item, lease)
        for item in booking.change.moving_items
        if (lease := seen.get(item.lease_id)) and not lease.stuck
    )


def accepted(booking: Booking, seen: Sightings, mirror: Mirror) -> Booking | None:
    """The booking after its change, if Blazar has made all of it."""
    assert booking.change
    items, replaced = list(booking.items or booking.change.items), []
    for position in booking.change.order:
        wanted = booking.change.items[position]
        lease = seen.get(wanted.lease_id)
        if not (lease and (reservation := _made(booking, wanted, lease))):
            return None
        if current := booking.item_with(wanted.reservation_id):
            wanted = replace(wanted, handback=current.handback)
        elif booking.items:
            replaced.append(items[position].unused(Status.CANCELLED))
        items[position] = mirror.realise(wanted, lease, reservation)
    changed = replace(booking, change=None, leftovers=(*booking.leftovers, *replaced))
    return mirror.follow(changed.with_items(tuple(items)), seen)


def is_as_agreed(before: Booking, after: Booking, site: Site) -> bool:
    """Whether Blazar chose hosts that suit, at no more than the price that the user was given."""
    assert before.change
    for wanted, made in zip(before.change.items, after.items, strict=True):
        agreed, claim = pricing.total(wanted.price), made.claim
        if any(amount > agreed.get(unit, 0) for unit, amount in pricing.total(made.price).items()):
            return False
        if claim.need.kind is Kind.HOST and (
            others := claim.hosts.keys() - wanted.claim.hosts.keys()
        ):
            fleet = site.timeline.fleet
            suit = fleet.fit(claim.need).suitable[fleet.counts(dict.fromkeys(others, 1)) > 0].all()
            if before.origin is Origin.MAINTENANCE or not suit:
                return False
    return True


def dropped(booking: Booking, seen: Sightings, mirror: Mirror, reason: str) -> Booking:
    """The booking without its change. Whatever Blazar kept of that is mirrored or left over."""
    assert booking.change
    kept = (lease for lease_id in new_lease_ids(booking) if (lease := seen.get(lease_id)))
    leftovers = (*booking.leftovers, *(item for lease in kept for item in leftovers_of(lease)))
    without = replace(booking, change=None, leftovers=leftovers)
    if booking.status is Status.CREATING:
        failed = (
            replace(item.unused(Status.FAILED), lease_id=None, reservation_id=None)
            for item in booking.change.items
        )
        without = replace(without, items=tuple(failed), status_reason=reason)
    return mirror.follow(without, seen)


def _made(booking: Booking, wanted: Item, lease: Lease) -> Reservation | None:
    if lease.phase is Phase.CREATING or lease.project_id != booking.project_id:
        return None
    matching = (r for r in lease.reservations if wanted.reservation_id in (None, r.id))
    reservation = next(matching, None)
    if reservation is None or not booking.item_with(reservation.id):
        return None if lease.stuck else reservation
    span, need = wanted.claim.span, wanted.claim.need
    # A start of "now" may have become the next minute on its way to Blazar.
    redated = lease.span.end == span.end and 0 <= lease.span.start - span.start <= 1
    resized = (reservation.need.count, reservation.need.at_most) == (need.count, need.at_most)
    resized &= need.kind is not Kind.VIRTUAL or reservation.need == need
    return reservation if redated and resized and not lease.changing else None
