"""The least that a pecan service could do for a read and for a write."""

import os
import random
import uuid
from typing import Any

import pecan
import sqlalchemy as sa

PROJECTS = 100

metadata = sa.MetaData()
balances = sa.Table(
    "bare_balances",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("hours", sa.BigInteger),
)
bookings, entries = (
    sa.Table(
        name,
        metadata,
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("hours", sa.Integer),
    )
    for name in ("bare_bookings", "bare_entries")
)
_OF_PROJECT = balances.c.id == sa.bindparam("project")
_READ = sa.select(balances.c.hours).where(_OF_PROJECT)
_SPEND = balances.update().where(_OF_PROJECT).values(hours=balances.c.hours - 1)


def engine_for(url: str) -> sa.Engine:
    engine = sa.create_engine(url, pool_size=10)
    if engine.dialect.name == "sqlite":

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _: object) -> None:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = FULL")

    return engine


def create(url: str) -> None:
    with engine_for(url).begin() as connection:
        metadata.create_all(connection)
        connection.execute(balances.insert(), [{"id": n, "hours": 10**9} for n in range(PROJECTS)])


class Root:
    def __init__(self) -> None:
        self._engine = engine_for(os.environ["BARE_DATABASE"])

    @pecan.expose("json", generic=True)  # type: ignore[untyped-decorator]
    def index(self) -> dict[str, int]:
        with self._engine.connect() as connection:
            project = {"project": random.randrange(PROJECTS)}
            return {"hours": connection.execute(_READ, project).scalar_one()}

    @index.when(method="POST", template="json")  # type: ignore[untyped-decorator]
    def book(self) -> dict[str, object]:
        row = {"id": str(uuid.uuid4()), "hours": 1}
        with self._engine.begin() as connection:
            connection.execute(_SPEND, {"project": random.randrange(PROJECTS)})
            connection.execute(bookings.insert(), row)
            connection.execute(entries.insert(), row)
        return row


def application() -> Any:
    return pecan.Pecan(Root(), force_canonical=False, guess_content_type_from_ext=False)
