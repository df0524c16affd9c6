"""reservation-credits-worker"""

import sys

import cotyledon

from reservation_credits import app
from reservation_credits.cmd import launching
from reservation_credits.conf import loading
from reservation_credits.worker.service import Worker


def main() -> None:
    with launching.plain_errors():
        conf = loading.load(sys.argv[1:])
        loading.start_logging(conf)
        launching.prepare(conf)
    manager = cotyledon.ServiceManager(graceful_shutdown_timeout=10)
    manager.add(Worker, args=(conf, app.assemble))
    manager.run()
