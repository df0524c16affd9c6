"""Checking the ledger against itself and against the bookings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from reservation_credits.domain import payment
from reservation_credits.domain.account import held_by_grant
from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.ledger import EFFECTS, MOVES, Entry, EntryKind, Grant
from reservation_credits.domain.spans import stack
from reservation_credits.services.store import Page, Store

_BATCH = 500
_OVERDUE_SECONDS = 300


def verify(store: Store, now: float) -> Iterator[str]:
    """Yield a sentence for each fault. It reads one snapshot, so the service may be running."""
    with store.snapshot() as records:
        grants = {}
        for grant, sums in records.ledger.sums_by_grant():
            grants[grant.id] = grant
            yield from _grant_faults(grant, sums)
        page = Page(_BATCH)
        while bookings := records.bookings.find(page):
            entries = records.ledger.entries_of_bookings([booking.id for booking in bookings])
            entries.sort(key=lambda entry: entry.booking_id or "")
            own = {id_: list(group) for id_, group in groupby(entries, lambda e: e.booking_id)}
            for booking in bookings:
                yield from _booking_faults(booking, own.get(booking.id, []), grants)
                if booking.change and booking.change.deadline < now - _OVERDUE_SECONDS:
                    yield f"Booking {booking.id} has a change that nobody has concluded."
            page = Page(_BATCH, bookings[-1].id)


def _grant_faults(grant: Grant, sums: Mapping[str, int]) -> Iterator[str]:
    expected = dict.fromkeys(("amount", "held", "charged", "moved"), 0)
    for kind, amount in sums.items():
        running_sum, sign = EFFECTS[EntryKind(kind)]
        expected[running_sum] += sign * amount
        expected["moved"] += amount if kind in MOVES else 0
    for name, amount in expected.items():
        if (stored := getattr(grant, name)) != amount:
            yield f"Grant {grant.id} has {stored} ticks {name}, but its entries say {amount}."
    if grant.available < 0 and not grant.is_debt:
        yield f"Grant {grant.id} is overspent."


def _booking_faults(
    booking: Booking, entries: Sequence[Entry], grants: Mapping[str, Grant]
) -> Iterator[str]:
    if held_by_grant(entries) and not booking.change:
        yield f"Booking {booking.id} has a hold that was never settled."
    paid: dict[str, payment.Flow] = defaultdict(list)
    for grant_id, flow in payment.paid_by_grant(entries).items():
        grant = grants[grant_id]
        paid[grant.unit] += flow
        if any(span.outside(grant.span) or per_minute < 0 for span, per_minute in flow):
            yield f"Booking {booking.id} has a charge or refund that grant {grant_id} cannot bear."
    owed = {unit: flow for unit, flow in payment.owed_by_unit(booking.price).items() if flow}
    if {unit: stack(flow) for unit, flow in paid.items()} != owed:
        yield f"Booking {booking.id} has not paid exactly its price."
