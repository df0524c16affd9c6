"""The gate: of the changes that could get in each other's way in Blazar, one goes at a time.

Blazar picks hosts without a lock, and does not see a lease until it is completely made. The queue
is simply the site's pending changes in the order of their tickets.
"""

from collections.abc import Iterable, Sequence

from reservation_credits.domain.bookings import Booking, Stage
from reservation_credits.domain.capacity.steps import Mask
from reservation_credits.domain.capacity.timeline import Placer, Timeline
from reservation_credits.domain.needs import Claim, Kind


def ahead_of(booking: Booking, queue: Iterable[Booking], timeline: Timeline) -> list[Booking]:
    """The bookings whose changes must be concluded before this one's may go to Blazar."""
    assert booking.change
    ticket, claims = booking.change.ticket, _moving(booking)
    return [
        other
        for other in queue
        if other.id != booking.id
        and other.change
        and (other.change.ticket < ticket or other.change.stage is not Stage.QUEUED)
        and any(_could_clash(a, b, timeline) for a in claims for b in _moving(other))
    ]


def waiting(queue: Iterable[Booking]) -> list[Booking]:
    return [b for b in queue if b.change and b.change.stage is Stage.QUEUED]


def _moving(booking: Booking) -> Sequence[Claim]:
    """Blazar checks a changed lease over its whole span, not only over what is new."""
    return [item.claim for item in booking.change.moving_items] if booking.change else ()


def _could_clash(one: Claim, other: Claim, timeline: Timeline) -> bool:
    if timeline.placer is Placer.PLUGIN and one.need.kind is other.need.kind is Kind.FLAVOR:
        return False
    if not one.span.widened(timeline.cleaning + 1).overlaps(other.span):
        return False
    return bool(
        (_hosts_at_stake(one, other, timeline) & _hosts_at_stake(other, one, timeline)).any()
    )


def _hosts_at_stake(claim: Claim, beside: Claim, timeline: Timeline) -> Mask:
    fit = timeline.fleet.fit(claim.need)
    if Kind.VIRTUAL in (claim.need.kind, beside.need.kind):
        return fit.seen_matching
    return fit.suitable | fit.seen_suitable
