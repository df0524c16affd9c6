"""The periodic jobs. Each site has threads of its own, so one that is down delays no other."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from reservation_credits.domain.errors import Refusal
from reservation_credits.services import oversight
from reservation_credits.services.tracking import BATCH
from reservation_credits.services.use_cases import UseCases

LOG = logging.getLogger(__name__)

_TICK_SECONDS = 1
_RETRY_SECONDS = 5


class Jobs:
    def __init__(self, use_cases: UseCases, reconcile_interval: float) -> None:
        self._use_cases = use_cases
        self._interval = reconcile_interval
        self._stopping = threading.Event()
        self._fenced: dict[str, tuple[int, int]] = {}
        self._reported: dict[str, set[str]] = {}

    def start(self) -> None:
        self._repeat("projects", self._use_cases.projects.follow_renames, 5 * self._interval)
        for site in self._use_cases.core.sites:
            self._repeat(f"{site}: attend", partial(self._attend, site), _TICK_SECONDS)
            self._repeat(f"{site}: sync", partial(self._sync, site), self._interval)
            if self._use_cases.core.leases(site):
                self._repeat(f"{site}: fence", partial(self._fence, site), _TICK_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    def _attend(self, site: str) -> None:
        while self._use_cases.tracking.attend(site) == BATCH and not self._stopping.is_set():
            continue

    def _sync(self, site: str) -> None:
        self._use_cases.sync(site)
        found = {
            f"{p.kind}{f' on {p.host}' if p.host else ''}, bookings {' '.join(p.booking_ids)}"
            for p in oversight.problems(self._use_cases.core, site)
        }
        for problem in sorted(found - self._reported.get(site, set())):
            LOG.warning("Problem at site %s: %s", site, problem)
        self._reported[site] = found

    def _fence(self, site: str) -> None:
        """Whenever the site changes, and each minute in case an attempt failed."""
        state = self._use_cases.sites.get(site)[1].generation, self._use_cases.core.minute()
        if self._fenced.get(site) != state:
            self._use_cases.maintenance.fence(site)
            self._fenced[site] = state

    def _repeat(self, name: str, job: Callable[[], None], interval: float) -> None:
        def loop() -> None:
            pause = 0.0
            while not self._stopping.wait(pause):
                pause = _RETRY_SECONDS
                try:
                    job()
                    pause = interval
                except Refusal as refusal:
                    LOG.warning("Job %s failed: %s (%s)", name, refusal, refusal.__cause__)
                except Exception:
                    LOG.exception("Job %s failed", name)

        threading.Thread(target=loop, name=name, daemon=True).start()
