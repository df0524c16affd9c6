"""Pieces that several tables' queries share."""

from collections.abc import Collection, Iterator
from typing import Any, TypeAlias

import sqlalchemy as sa

from reservation_credits.domain.errors import InvalidInput
from reservation_credits.services.store import Page

Select: TypeAlias = sa.Select[*tuple[Any, ...]]

_MOST_PARAMETERS = 1000


class LostRace(Exception):
    """A row's generation moved between reading it and writing it."""


class Queries:
    def __init__(self, connection: sa.Connection) -> None:
        self._run = connection.execute
        self._dialect = connection.dialect.name

    def _paged(self, query: Select, table: sa.Table, page: Page | None) -> Select:
        query = query.order_by(table.c.seq)
        if page and page.marker is not None:
            after = self._run(sa.select(table.c.seq).where(table.c.id == page.marker)).scalar()
            if after is None:
                raise InvalidInput("marker", "there is nothing with that id")
            query = query.where(table.c.seq > after)
        return query.limit(page.limit) if page else query


def matching(query: Select, table: sa.Table, **wanted: str | bool | None) -> Select:
    return query.where(*(table.c[k] == value for k, value in wanted.items() if value is not None))


def in_chunks(values: Collection[str]) -> Iterator[list[str]]:
    ordered = list(values)
    for start in range(0, len(ordered), _MOST_PARAMETERS):
        yield ordered[start : start + _MOST_PARAMETERS]
