"""The application for uWSGI or mod_wsgi. Load it in each process, after forking."""

import contextlib
import os

from reservation_credits import app
from reservation_credits.api import deploy
from reservation_credits.conf import loading
from reservation_credits.db import schema

_conf = loading.load([], config_dir=os.environ.get("OS_RESERVATION_CREDITS_CONFIG_DIR"))
loading.start_logging(_conf)
with contextlib.closing(app.open_store(_conf)) as _store:
    schema.require_latest(_store.writer)
_use_cases = app.assemble(_conf)
_use_cases.start()

application = deploy.application(_conf, _use_cases)
