"""The worker process. Any number can run at once."""

import threading
from collections.abc import Callable

import cotyledon
from cotyledon.types import WorkerId
from oslo_config import cfg

from reservation_credits.services.use_cases import UseCases
from reservation_credits.worker.jobs import Jobs
from reservation_credits.worker.listener import listener_for


class Worker(cotyledon.Service):
    name = "worker"

    def __init__(
        self,
        worker_id: WorkerId,
        conf: cfg.ConfigOpts,
        assemble: Callable[[cfg.ConfigOpts], UseCases],
    ) -> None:
        super().__init__(worker_id)
        self._conf = conf
        self._use_cases = assemble(conf)
        self._jobs = Jobs(self._use_cases, conf.worker.reconcile_interval)

    def run(self) -> None:
        self._jobs.start()
        for site in self._use_cases.core.sites:
            if listener := listener_for(self._conf, self._use_cases, site):
                # Starting waits for the broker, which may be down.
                threading.Thread(target=listener.start, name=f"{site}: listen", daemon=True).start()

    def terminate(self) -> None:
        self._jobs.stop()
        self._use_cases.core.notifier.flush()
