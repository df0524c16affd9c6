"""Connections, set up so that transactions behave alike on SQLite, MariaDB and PostgreSQL."""

from typing import Any

import sqlalchemy as sa
from oslo_config import cfg
from oslo_db.sqlalchemy import engines, exc_filters

_SQLITE_BUSY_SECONDS = 30


def create_engine(options: cfg.ConfigOpts.GroupAttr, *, autocommit: bool) -> sa.Engine:
    try:
        url = sa.make_url(options.connection or "")
        url.get_dialect().import_dbapi()
    except (sa.exc.NoSuchModuleError, ImportError) as error:
        raise cfg.Error(f"[database] connection needs a driver that is missing: {error}") from None
    except (sa.exc.ArgumentError, ValueError):
        # The cause would quote the password.
        raise cfg.Error("[database] connection is not the URL of a database.") from None
    if url.get_backend_name() == "sqlite":
        return sqlite_engine(url, synchronous=options.sqlite_synchronous)
    if url.get_backend_name() in ("mysql", "mariadb"):
        # oslo.db and the tables' options know the dialect only by its first name.
        url = url.set(drivername=f"mysql+{url.get_driver_name()}")
        url = url.update_query_dict({"charset": "utf8mb4"})
    engine: sa.Engine = engines.create_engine(
        url,
        mysql_sql_mode=options.mysql_sql_mode,
        mysql_wsrep_sync_wait=options.mysql_wsrep_sync_wait,
        connection_recycle_time=options.connection_recycle_time,
        connection_debug=options.connection_debug,
        connection_parameters=options.connection_parameters,
        max_pool_size=options.max_pool_size,
        max_overflow=options.max_overflow,
        pool_timeout=options.pool_timeout,
        max_retries=0,
        thread_checkin=False,
    )
    # A read then costs one round trip, and a write sees all that its locks made it wait for.
    engine.dialect.skip_autocommit_rollback = autocommit

    @sa.event.listens_for(engine, "connect")
    def isolate(connection: Any, _: object) -> None:
        connection.rollback()
        engine.dialect.set_isolation_level(connection, "READ COMMITTED")
        if autocommit:
            engine.dialect.set_isolation_level(connection, "AUTOCOMMIT")

    return engine


def sqlite_engine(url: sa.URL, *, synchronous: bool = True) -> sa.Engine:
    """oslo.db would open the file anew for each transaction, and defer taking its lock."""
    engine = sa.create_engine(
        url,
        poolclass=sa.QueuePool,
        max_overflow=-1,
        pool_use_lifo=True,
        connect_args={
            "timeout": _SQLITE_BUSY_SECONDS,
            "isolation_level": None,
            "check_same_thread": False,
        },
    )
    exc_filters.register_engine(engine)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA synchronous = {'FULL' if synchronous else 'OFF'}")

    return engine
