"""Caps on users."""

from typing import Any

import sqlalchemy as sa

from reservation_credits.db.queries import Queries, matching
from reservation_credits.db.tables import caps
from reservation_credits.domain.caps import Cap
from reservation_credits.domain.spans import Span
from reservation_credits.services.store import Page


class SqlCaps(Queries):
    def find(self, page: Page | None = None, **columns: str | None) -> list[Cap]:
        query = self._paged(matching(sa.select(caps), caps, **columns), caps, page)
        return [_cap(row) for row in self._run(query)]

    def put(self, cap: Cap) -> bool:
        terms = {
            "user_name": cap.user_name,
            "amount": cap.amount,
            "start_minute": cap.span.start,
            "end_minute": cap.span.end,
        }
        if self._run(caps.update().where(caps.c.id == cap.id), terms).rowcount:
            return False
        fixed = {key: getattr(cap, key) for key in ("id", "project_id", "user_id", "unit")}
        self._run(caps.insert(), fixed | terms)
        return True

    def remove(self, cap_id: str) -> None:
        self._run(caps.delete().where(caps.c.id == cap_id))


def _cap(row: Any) -> Cap:
    span = Span(row.start_minute, row.end_minute)
    return Cap(row.id, row.project_id, row.user_id, row.user_name, row.unit, row.amount, span)
