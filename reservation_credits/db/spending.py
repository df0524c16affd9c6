"""Sums over many entries. The database adds them up from an index, without reading the table."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeAlias

import sqlalchemy as sa

from reservation_credits.db.ledger import sum_in_halves
from reservation_credits.db.queries import Queries, Select, matching
from reservation_credits.db.tables import caps, entries, grants
from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.reporting import Spending
from reservation_credits.domain.spans import Minute, Span

_Number: TypeAlias = sa.ColumnElement[int]
_Sum: TypeAlias = Callable[[_Number], _Number]

_START, _END = entries.c.start_minute, entries.c.end_minute


class SqlSpending(Queries):
    def by_user_and_site(self, period: Span, now: Minute, **columns: str | None) -> list[Spending]:
        keys = entries.c.project_id, entries.c.unit, entries.c.user_id, entries.c.site
        ahead = min(max(period.start, now), period.end)
        reserved = sa.case((ahead < _END, _cost_within(ahead, period.end)))

        def query(total: _Sum) -> Select:
            sums = total(_cost_within(period.start, period.end)), total(reserved)
            select = sa.select(*keys, *sums).where(_touches(period.start, period.end))
            return matching(select, entries, **columns).group_by(*keys)

        return [
            Spending(project_id, unit, user_id, site, int(whole) - int(rest or 0), int(rest or 0))
            for project_id, unit, user_id, site, whole, rest in self._summed(query)
            if whole or rest
        ]

    def by_unit(self, span: Span, **columns: str | None) -> Counter[str]:
        """Summing for each grant in turn spares the database from sorting the entries."""

        def query(total: _Sum) -> Select:
            own = entries.c.grant_id == grants.c.id, _touches(span.start, span.end)
            cost = sa.select(total(_cost_within(span.start, span.end))).where(*own)
            valid = grants.c.start_minute < span.end, grants.c.end_minute > span.start
            select = sa.select(grants.c.unit, cost.scalar_subquery()).where(*valid)
            return matching(select, grants, **columns)

        return _added_up(self._summed(query))

    def under_caps(self, cap_ids: Collection[str]) -> Counter[str]:
        def query(total: _Sum) -> Select:
            start, end = caps.c.start_minute, caps.c.end_minute
            own = (entries.c[key] == caps.c[key] for key in ("project_id", "unit", "user_id"))
            cost = sa.select(total(_cost_within(start, end))).where(*own, _touches(start, end))
            return sa.select(caps.c.id, cost.scalar_subquery()).where(caps.c.id.in_(cap_ids))

        return _added_up(self._summed(query))

    def balances_after(self, entry_id: int, grant_ids: Collection[str]) -> Counter[str]:
        def query(total: _Sum) -> Select:
            earlier = entries.c.id <= entry_id, entries.c.grant_id.in_(grant_ids)
            select = sa.select(entries.c.unit, total(entries.c.amount)).where(*earlier)
            return select.group_by(entries.c.unit)

        return _added_up(self._summed(query))

    def _summed(self, query: Callable[[_Sum], Select]) -> Sequence[Any]:
        try:
            return self._run(query(sa.func.sum)).all()
        except sa.exc.OperationalError as error:
            if str(error.orig) != "integer overflow":
                raise
            return self._run(query(_huge_sum)).all()


def _huge_sum(ticks: _Number) -> _Number:
    highs, lows = sum_in_halves(ticks)
    return highs * 2**32 + lows


def _touches(start: Minute | _Number, end: Minute | _Number) -> sa.ColumnElement[bool]:
    return sa.and_(start < _END, end > _START)


def _cost_within(start: Minute | _Number, end: Minute | _Number) -> _Number:
    first = sa.case((start < _START, _START), else_=start)
    last = sa.case((end > _END, _END), else_=end)
    return entries.c.per_minute * (last - first)


def _added_up(rows: Sequence[tuple[str, Ticks | None]]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for key, amount in rows:
        sums[key] += int(amount or 0)
    return sums
