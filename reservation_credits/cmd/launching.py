"""What the programs share: starting up, and failing in one line."""

import contextlib
import sys
from collections.abc import Iterator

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
        sys.exit(f"Bad configuration: {error}")
    except Refusal as refusal:
        cause = refusal.__cause__
        sys.exit(
            f"{refusal} ({cause})"
            if cause and str(cause)[:20] not in str(refusal)
            else str(refusal)
        )
    except (db_errors.DBConnectionError, sa.exc.OperationalError) as error:
        sys.exit(f"Cannot open the database: {getattr(error, 'orig', error)}")


def require_schema(conf: cfg.ConfigOpts) -> None:
    store = app.open_store(conf)
    version = schema.current_version(store.writer)
    store.close()
    if version != schema.latest_version():
        sys.exit("The database does not match this release: run reservation-credits-manage db sync")


def prepare(conf: cfg.ConfigOpts) -> None:
    """Find any fault in the setup before forking, where it can still stop the program."""
    require_schema(conf)
    use_cases = app.assemble(conf)
    use_cases.start()
    use_cases.core.store.close()
