"""What the programs share: starting up, and failing in one line."""

import contextlib
import sys
from collections.abc import Iterator
from typing import NoReturn

import sqlalchemy as sa
from oslo_config import cfg
from oslo_db import exception as db_errors

from reservation_credits import app
from reservation_credits.db import schema
from reservation_credits.domain.errors import Refusal


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (cfg.Error, app.BadConfiguration) as error:
        _stop(f"Bad configuration: {error}")
    except schema.WrongSchema as error:
        _stop(str(error))
    except Refusal as refusal:
        _stop(f"{refusal} ({_root_of(refusal)})" if refusal.__cause__ else str(refusal))
    except (db_errors.DBError, sa.exc.DBAPIError) as error:
        _stop(f"Cannot open the database: {_root_of(error)}")


def _root_of(error: BaseException) -> BaseException:
    return _root_of(error.__cause__) if error.__cause__ else error


def _stop(message: str) -> NoReturn:
    sys.exit(" ".join(message.split()))


def require_schema(conf: cfg.ConfigOpts) -> None:
    with contextlib.closing(app.open_store(conf)) as store:
        schema.require_latest(store.writer)


def prepare(conf: cfg.ConfigOpts) -> None:
    """Find any fault in the setup before forking, where it can still stop the program."""
    require_schema(conf)
    use_cases = app.assemble(conf)
    use_cases.start()
    use_cases.core.store.close()
