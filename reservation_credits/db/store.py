"""Transactions, and their retries."""

import contextlib
import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import sqlalchemy as sa
from oslo_db import exception as db_errors

from reservation_credits.db.alerts import SqlAlerts
from reservation_credits.db.bookings import SqlBookings
from reservation_credits.db.caps import SqlCaps
from reservation_credits.db.catalog import SqlCatalog
from reservation_credits.db.credit_requests import SqlCreditRequests
from reservation_credits.db.ledger import SqlLedger
from reservation_credits.db.queries import LostRace
from reservation_credits.db.sites import SqlSites
from reservation_credits.db.spending import SqlSpending
from reservation_credits.domain.errors import SiteBusy
from reservation_credits.services.store import DatabaseUnavailable, Records

LOG = logging.getLogger(__name__)
T = TypeVar("T")

_ATTEMPTS = 12
_FIRST_PAUSE_SECONDS = 0.002
# Galera reports a conflict between nodes as a deadlock, at commit.
_RACES = (LostRace, db_errors.DBDeadlock, db_errors.DBDuplicateEntry)
_OUTAGES = (db_errors.DBConnectionError, sa.exc.OperationalError, sa.exc.TimeoutError)


class SqlRecords:
    def __init__(self, connection: sa.Connection) -> None:
        self.sites = SqlSites(connection)
        self.bookings = SqlBookings(connection)
        self.ledger = SqlLedger(connection)
        self.catalog = SqlCatalog(connection)
        self.spending = SqlSpending(connection)
        self.caps = SqlCaps(connection)
        self.credit_requests = SqlCreditRequests(connection)
        self.alerts = SqlAlerts(connection)


class SqlStore:
    def __init__(self, reader: sa.Engine, writer: sa.Engine) -> None:
        self.reader = reader
        self.writer = writer
        self._is_sqlite = writer.dialect.name == "sqlite"
        # SQLite makes rival writers poll, so those in one process queue here instead.
        self._turn = threading.Lock() if self._is_sqlite else contextlib.nullcontext()

    @contextlib.contextmanager
    def read(self) -> Iterator[Records]:
        with self._connect(self.reader) as connection:
            yield SqlRecords(connection)

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[Records]:
        begin = "BEGIN" if self._is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._connect(self.writer) as connection:
            connection.exec_driver_sql(begin)
            yield SqlRecords(connection)

    def write(self, work: Callable[[Records], T]) -> T:
        for attempt in range(_ATTEMPTS):
            try:
                with self._turn, self._connect(self.writer) as connection:
                    if self._is_sqlite:
                        connection.exec_driver_sql("BEGIN IMMEDIATE")
                    result = work(SqlRecords(connection))
                    connection.commit()
                    return result
            except _RACES as race:
                LOG.debug("Retrying a transaction after %s", type(race).__name__)
                time.sleep(random.uniform(0, _FIRST_PAUSE_SECONDS * 2 ** min(attempt, 8)))
        raise SiteBusy

    def close(self) -> None:
        self.reader.dispose()
        self.writer.dispose()

    @staticmethod
    @contextlib.contextmanager
    def _connect(engine: sa.Engine) -> Iterator[sa.Connection]:
        try:
            with engine.connect() as connection:
                yield connection
        except _OUTAGES as outage:
            LOG.error("The database failed: %s", getattr(outage, "orig", outage))
            raise DatabaseUnavailable from outage
