"""Creating and upgrading the schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

_MIGRATIONS = Path(__file__).with_name("migrations")


class WrongSchema(Exception):
    pass


def upgrade(engine: sa.Engine) -> None:
    _refuse_later(current_version(engine))
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def current_version(engine: sa.Engine) -> str | None:
    with engine.connect() as connection:
        return MigrationContext.configure(connection).get_current_revision()


def latest_version() -> str | None:
    return ScriptDirectory(str(_MIGRATIONS)).get_current_head()


def require_latest(engine: sa.Engine) -> None:
    if (version := current_version(engine)) != latest_version():
        _refuse_later(version)
        raise WrongSchema(
            "The database does not match this release: run reservation-credits-manage db sync"
        )


def _refuse_later(version: str | None) -> None:
    known = [script.revision for script in ScriptDirectory(str(_MIGRATIONS)).walk_revisions()]
    if version not in (None, *known):
        raise WrongSchema(f"The database has schema {version}, which needs a later release.")
