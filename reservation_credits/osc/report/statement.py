"""A project's balance, explained line by line."""

import collections
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

import msgspec

from reservation_credits.client.models import Entry, Grant, Model, Number

_PLACES = 6


class Line(Model, frozen=True, kw_only=True):
    time: datetime
    kind: str
    reference: str | None = None
    booking_id: str | None = None
    actor: str | None = None
    reason: str | None = None
    unit: str
    amount: Number
    #: What is left of the present and future grants in the unit, after this line.
    balance: Number = 0


def statement(
    entries: Iterable[Entry], grants: Iterable[Grant], start: datetime, end: datetime
) -> list[Line]:
    """Return the lines of the period, unit by unit, after what each unit brought into it."""
    by_unit = collections.defaultdict(list)
    for line in sorted(_movements(entries, {grant.id: grant for grant in grants}), key=_time):
        by_unit[line.unit].append(line)

    lines = []
    for unit, movements in sorted(by_unit.items()):
        shown = [line for line in movements if start <= line.time < end]
        if earlier := [line.amount for line in movements if line.time < start]:
            opening = round(sum(earlier), _PLACES)
            shown.insert(0, Line(time=start, kind="brought forward", unit=unit, amount=opening))
        balance: Number = 0
        for line in shown:
            balance += line.amount
            lines.append(msgspec.structs.replace(line, balance=round(balance, _PLACES)))
    return lines


def _time(line: Line) -> datetime:
    return line.time


def _movements(entries: Iterable[Entry], grants: Mapping[str, Grant]) -> Iterator[Line]:
    last_changed = {}
    for entry in entries:
        grant = grants.get(entry.grant_id or "")
        last_changed[entry.grant_id] = entry.created_at
        yield Line(
            time=entry.created_at,
            kind=entry.kind,
            reference=grant.reference if grant else None,
            booking_id=entry.booking_id,
            actor=entry.actor,
            reason=entry.reason,
            unit=entry.unit,
            amount=entry.amount,
        )
    # Expiry writes no entry, yet the lines would not add up to the balance without it.
    for grant in grants.values():
        if grant.status == "expired" and grant.available:
            yield Line(
                time=max(grant.end, last_changed.get(grant.id, grant.end)),
                kind="expiry",
                reference=grant.reference,
                unit=grant.unit,
                amount=-grant.available,
            )
