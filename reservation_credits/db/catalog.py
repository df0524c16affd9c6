"""Units, rates and the names of projects."""

from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from reservation_credits.db.queries import Queries, in_chunks
from reservation_credits.db.tables import projects, rates, units
from reservation_credits.domain.ledger import Unit
from reservation_credits.domain.projects import Project
from reservation_credits.domain.rates import Rate
from reservation_credits.domain.spans import Span

_NAMES = sa.select(projects).where(projects.c.id.in_(sa.bindparam("ids")))


class SqlCatalog(Queries):
    def units(self) -> list[Unit]:
        return [Unit(*row) for row in self._run(sa.select(units).order_by(units.c.name))]

    def add_unit(self, unit: Unit) -> None:
        self._run(units.insert().values(name=unit.name, description=unit.description))

    def rates(self) -> list[Rate]:
        return [
            Rate(
                row.unit,
                row.per_minute,
                Span(row.start_minute, row.end_minute),
                row.resource_class,
                row.flavor,
                row.per,
                row.id,
                row.largest_share,
            )
            for row in self._run(sa.select(rates).order_by(rates.c.id))
        ]

    def add_rate(self, rate: Rate, actor: str, now: float) -> Rate:
        key = self._run(
            rates.insert().values(
                resource_class=rate.resource_class,
                flavor=rate.flavor,
                unit=rate.unit,
                per_minute=rate.per_minute,
                per=rate.per,
                largest_share=rate.largest_share,
                start_minute=rate.span.start,
                end_minute=rate.span.end,
                actor=actor,
                created_at=now,
            )
        ).inserted_primary_key
        assert key
        return replace(rate, id=key[0])

    def project_names(self, project_ids: Collection[str] | None) -> dict[str, str]:
        if project_ids is None:
            return {row.id: row.name for row in self._run(sa.select(projects))}
        chunks = (self._run(_NAMES, {"ids": ids}) for ids in in_chunks(project_ids))
        return {project_id: name for rows in chunks for project_id, name in rows}

    def remember_projects(self, known: Collection[Project]) -> None:
        for ids in in_chunks([project.id for project in known]):
            self._run(projects.delete().where(projects.c.id.in_(ids)))
        self._run(projects.insert(), [{"id": p.id, "name": p.name} for p in known])
