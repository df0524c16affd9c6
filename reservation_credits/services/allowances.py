"""What a user's caps leave for one booking."""

from collections.abc import Iterable, Sequence

from reservation_credits.domain import pricing
from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.caps import Allowance, Cap
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.pricing import Tranche
from reservation_credits.services.store import Records


def allowances(
    records: Records,
    grants: Sequence[Grant],
    user_id: str | None,
    booking: Booking | None = None,
    unstored: Sequence[tuple[Booking | None, Booking]] = (),
) -> list[Allowance]:
    """The project's grants say whether it has caps, so one that has none costs no query.

    `unstored` are the changes to bookings that this transaction has yet to write.
    """
    if not (grants and grants[0].has_caps and user_id):
        return []
    project_id = grants[0].project_id
    if not (caps := records.caps.find(project_id=project_id, user_id=user_id)):
        return []
    spent = records.spending.under_caps([cap.id for cap in caps])
    changing = records.bookings.find(project_id=project_id, user_id=user_id, unsettled=True)
    own = [(b, a) for b, a in unstored if (a.project_id, a.user_id) == (project_id, user_id)]
    latest = {each.id: each for each in (*changing, *(after for _, after in own))}
    others = [each for each in latest.values() if not booking or each.id != booking.id]
    found = []
    for cap in caps:
        left = cap.amount - spent[cap.id] - sum(_pending(each, cap) for each in others)
        left -= sum(_paid(after, cap) - _paid(before, cap) for before, after in own)
        # A booking may keep what it has, even under a cap that has since been lowered.
        found.append(Allowance(cap, max(0, left) + _paid(booking, cap)))
    return found


def _pending(booking: Booking, cap: Cap) -> Ticks:
    """What a change that is on its way would add."""
    items = booking.change.items if booking.change else ()
    wanted = _cost((tranche for item in items for tranche in item.price), cap)
    return max(0, wanted - _paid(booking, cap))


def _paid(booking: Booking | None, cap: Cap) -> Ticks:
    return _cost(booking.price, cap) if booking else 0


def _cost(price: Iterable[Tranche], cap: Cap) -> Ticks:
    return pricing.total(pricing.clipped(price, cap.span)).get(cap.unit, 0)
