"""Grants and entries. Entries are only ever added."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from reservation_credits.db.queries import LostRace, Queries, Select, in_chunks, matching
from reservation_credits.db.tables import caps, entries, grants
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.ledger import Entry, EntryKind, Grant, Standing
from reservation_credits.domain.spans import Minute, Span
from reservation_credits.services.store import Page

_HALF = 2**32


def sum_in_halves(
    ticks: sa.ColumnElement[int],
) -> tuple[sa.ColumnElement[int], sa.ColumnElement[int]]:
    """Charges can pass 64 bits before their refunds are added."""
    low = ticks % _HALF
    return sa.func.sum(sa.cast((ticks - low) // _HALF, sa.BigInteger())), sa.func.sum(low)


_GRANTS = sa.select(*(column for column in grants.c if column.name != "seq"))
_OF_PROJECT = grants.c.project_id == sa.bindparam("project")
_HAS_CAPS = sa.exists().where(caps.c.project_id == sa.bindparam("project"))
_UNEXPIRED = _GRANTS.add_columns(_HAS_CAPS).where(
    _OF_PROJECT, grants.c.end_minute > sa.bindparam("since")
)
_UNEXPIRED_LOCKED = _UNEXPIRED.order_by(grants.c.seq).with_for_update()

# Only entries for time still to come are read, so a long history costs nothing.
_divide = sa.bindparam("divide", type_=sa.BigInteger())
_minutes_ahead = entries.c.end_minute - sa.case(
    (entries.c.start_minute > _divide, entries.c.start_minute), else_=_divide
)
_ticks_ahead = entries.c.per_minute * _minutes_ahead
_is_ahead = sa.and_(entries.c.grant_id == grants.c.id, entries.c.end_minute > _divide)
_STANDINGS = _GRANTS.add_columns(
    sa.select(sa.func.sum(_ticks_ahead)).where(_is_ahead).scalar_subquery()
)
_highs, _lows = sum_in_halves(_ticks_ahead)
_HUGE_AHEAD = sa.select(_highs * _HALF + _lows).where(_is_ahead).scalar_subquery()
_ALL_AT = _STANDINGS.where(
    grants.c.start_minute <= sa.bindparam("at"), grants.c.end_minute > sa.bindparam("at")
)
_ONE_AT = _ALL_AT.where(_OF_PROJECT)
_ONES_GRANTS_AT = _ONE_AT.with_only_columns(*_GRANTS.selected_columns)
_AHEAD_BY_GRANT = (
    sa.select(entries.c.grant_id, sa.func.sum(_ticks_ahead))
    .where(entries.c.grant_id.in_(sa.bindparam("ids")), entries.c.end_minute > _divide)
    .group_by(entries.c.grant_id)
)

_ENTRIES = sa.select(entries)
_OF_BOOKINGS = _ENTRIES.where(entries.c.booking_id.in_(sa.bindparam("ids")))
_ADD_GRANT = grants.insert().inline()
_ADD_ENTRY = entries.insert().inline()
_UPDATE_GRANT = grants.update().where(
    grants.c.id == sa.bindparam("grant_id"), grants.c.generation == sa.bindparam("seen")
)


class SqlLedger(Queries):
    def grant(self, grant_id: str) -> Grant | None:
        row = self._run(_GRANTS.where(grants.c.id == grant_id)).first()
        return _grant(*row) if row else None

    def grants_of(self, project_id: str, since: Minute, *, lock: bool = False) -> list[Grant]:
        query = _UNEXPIRED_LOCKED if lock else _UNEXPIRED
        return [_grant(*row) for row in self._run(query, {"project": project_id, "since": since})]

    def grants_of_projects(self, project_ids: Collection[str], *, lock: bool) -> list[Grant]:
        query = _GRANTS.where(grants.c.project_id.in_(sa.bindparam("ids"))).order_by(grants.c.seq)
        query = query.with_for_update() if lock else query
        chunks = (self._run(query, {"ids": ids}) for ids in in_chunks(sorted(project_ids)))
        return [_grant(*row) for rows in chunks for row in rows]

    def grants_during(self, span: Span, **columns: str | None) -> list[Grant]:
        query = _GRANTS.where(grants.c.start_minute < span.end, grants.c.end_minute > span.start)
        query = matching(query, grants, **columns).order_by(grants.c.seq)
        return [_grant(*row) for row in self._run(query)]

    def projects_to_carry_over(self, now: Minute) -> list[str]:
        due = grants.c.carry_over_percent > 0, ~grants.c.carried, grants.c.end_minute <= now
        return sorted(self._run(sa.select(grants.c.project_id).where(*due).distinct()).scalars())

    def standings(
        self,
        divide_at: Minute,
        page: Page | None = None,
        *,
        grant_id: str | None = None,
        **columns: str | None,
    ) -> list[Standing]:
        query = matching(_STANDINGS.where(~grants.c.is_debt), grants, id=grant_id, **columns)
        return self._standings(self._paged(query, grants, page), divide=divide_at)

    def standings_at(self, at: Minute, divide_at: Minute, project_id: str | None) -> list[Standing]:
        if project_id is not None and self._dialect in ("mysql", "mariadb"):
            # MariaDB scans a range only for constants. In a subquery it reads a grant's whole past.
            rows = self._run(_ONES_GRANTS_AT, {"at": at, "project": project_id})
            found = [_grant(*row) for row in rows]
            wanted = {"ids": [grant.id for grant in found], "divide": divide_at}
            ahead = {id_: int(ticks) for id_, ticks in self._run(_AHEAD_BY_GRANT, wanted)}
            return [Standing(grant, ahead.get(grant.id, 0)) for grant in found]
        query = _ALL_AT if project_id is None else _ONE_AT
        return self._standings(query, at=at, divide=divide_at, project=project_id)

    def current_periods(self, now: Minute) -> dict[str, Span]:
        start, end = grants.c.start_minute, grants.c.end_minute
        query = (
            sa.select(grants.c.project_id, sa.func.min(start), sa.func.max(end))
            .where(start <= now, end > now, ~grants.c.is_debt, ~grants.c.revoked)
            .group_by(grants.c.project_id)
        )
        return {project_id: Span(first, last) for project_id, first, last in self._run(query)}

    def entries(
        self,
        page: Page | None = None,
        *,
        since: float | None = None,
        until: float | None = None,
        grant_ids: Collection[str] | None = None,
        **columns: str | None,
    ) -> list[Entry]:
        query = matching(_ENTRIES, entries, **columns).order_by(entries.c.id)
        if grant_ids is not None:
            query = query.where(entries.c.grant_id.in_(grant_ids))
        if since is not None:
            query = query.where(entries.c.created_at >= since)
        if until is not None:
            query = query.where(entries.c.created_at < until)
        if page and page.marker is not None:
            if not (page.marker.isdecimal() and len(page.marker) < 19):
                raise InvalidInput("marker", "expected the id of an entry")
            query = query.where(entries.c.id > int(page.marker))
        return [_entry(*row) for row in self._run(query.limit(page.limit) if page else query)]

    def entries_of_bookings(self, booking_ids: Collection[str]) -> list[Entry]:
        chunks = (self._run(_OF_BOOKINGS, {"ids": ids}) for ids in in_chunks(booking_ids))
        return [_entry(*row) for rows in chunks for row in rows]

    def entries_of_grants(self, grant_ids: Collection[str]) -> list[Entry]:
        return [entry for ids in in_chunks(grant_ids) for entry in self.entries(grant_ids=ids)]

    def entries_outside(self, grant_id: str, span: Span) -> list[Entry]:
        outside = sa.or_(entries.c.start_minute < span.start, entries.c.end_minute > span.end)
        query = _ENTRIES.where(entries.c.grant_id == grant_id, outside)
        return [_entry(*row) for row in self._run(query)]

    def sums_by_grant(self) -> Iterator[tuple[Grant, dict[str, int]]]:
        query = sa.select(entries.c.grant_id, entries.c.kind, *sum_in_halves(entries.c.amount))
        sums: dict[str, dict[str, int]] = defaultdict(dict)
        for grant_id, kind, highs, lows in self._run(query.group_by(*query.selected_columns[:2])):
            sums[grant_id][kind] = int(highs) * _HALF + int(lows)
        for grant in (_grant(*row) for row in self._run(_GRANTS)):
            yield grant, sums[grant.id]

    def record(self, changed: Sequence[Grant], new: Sequence[Entry]) -> None:
        updates, additions = [], []
        for grant in changed:
            if grant.generation:
                updates.append(_terms(grant) | {"grant_id": grant.id, "seen": grant.generation})
                continue
            fixed = ("id", "project_id", "unit", "is_debt", "fingerprint", "created_at")
            additions.append(_terms(grant) | {key: getattr(grant, key) for key in fixed})
        if additions:
            self._run(_ADD_GRANT, additions)
        if updates and self._run(_UPDATE_GRANT, updates).rowcount != len(updates):
            raise LostRace
        if new:
            self._run(_ADD_ENTRY, [_entry_row(entry) for entry in new])

    def _standings(self, query: Select, **parameters: object) -> list[Standing]:
        try:
            rows = self._run(query, parameters).all()
        except sa.exc.OperationalError as error:
            # Only SQLite sums in 64 bits, and the way around that takes twice as long.
            if str(error.orig) != "integer overflow":
                raise
            query = query.with_only_columns(*_GRANTS.selected_columns, _HUGE_AHEAD)
            rows = self._run(query, parameters).all()
        return [Standing(_grant(*row[:-1]), int(row[-1] or 0)) for row in rows]


def _grant(grant_id: str, project_id: str, unit: str, start: int, end: int, *rest: Any) -> Grant:
    return Grant(grant_id, project_id, unit, Span(start, end), *rest)


def _terms(grant: Grant) -> dict[str, Any]:
    return {
        "start_minute": grant.span.start,
        "end_minute": grant.span.end,
        "amount": grant.amount,
        "held": grant.held,
        "charged": grant.charged,
        "reference": grant.reference,
        "revoked": grant.revoked,
        "generation": grant.generation + 1,
        "moved": grant.moved,
        "award_id": grant.award_id,
        "part_months": grant.part_months,
        "carry_over_percent": grant.carry_over_percent,
        "carried": grant.carried,
    }


def _entry(
    entry_id: int, project_id: str, unit: str, grant_id: str, kind: str, *rest: Any
) -> Entry:
    amount, actor, reason, created_at, booking_id, start, end, _, user_id, site = rest
    span = None if start is None else Span(start, end)
    head = project_id, unit, grant_id, EntryKind(kind)
    return Entry(
        *head, amount, actor, reason, created_at, booking_id, span, entry_id, user_id, site
    )


def _entry_row(entry: Entry) -> dict[str, Any]:
    span = entry.span
    return {
        "project_id": entry.project_id,
        "unit": entry.unit,
        "grant_id": entry.grant_id,
        "kind": entry.kind.value,
        "amount": entry.amount,
        "actor": entry.actor,
        "reason": entry.reason,
        "created_at": entry.created_at,
        "booking_id": entry.booking_id,
        "start_minute": span and span.start,
        "end_minute": span and span.end,
        "per_minute": span and -entry.amount // span.minutes,
        "user_id": entry.user_id,
        "site": entry.site,
    }
