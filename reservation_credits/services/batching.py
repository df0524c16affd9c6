"""Letting bookings that arrive together share a transaction.

A site takes one transaction at a time, and most of its cost does not depend on how much it does.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.errors import Refusal
from reservation_credits.services.advice import Declined
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk


@dataclass(eq=False)
class _Job:
    work: Callable[[Desk], Booking]
    outcome: Booking | BaseException | None = None


class Batcher:
    """Whichever thread finds the site free does the work of all that are waiting."""

    def __init__(self, core: Core, site: str) -> None:
        self._core = core
        self._site = site
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []
        self._is_busy = False

    def run(self, work: Callable[[Desk], Booking]) -> Booking:
        """The work must refuse, if it does, before it has saved anything."""
        job = _Job(work)
        with self._changed:
            self._waiting.append(job)
            self._changed.wait_for(lambda: job.outcome is not None or not self._is_busy)
            if leads := job.outcome is None:
                self._is_busy = True
                self._waiting.remove(job)
        if leads:
            self._lead([job])
        assert job.outcome is not None
        if isinstance(job.outcome, BaseException):
            raise job.outcome
        return job.outcome

    def _lead(self, batch: list[_Job]) -> None:
        def transaction(desk: Desk) -> list[Booking | BaseException]:
            # Those who came while the lock was awaited are taken along.
            with self._changed:
                batch.extend(self._waiting)
                self._waiting.clear()
            return [_attempt(job, desk) for job in batch]

        try:
            outcomes = self._core.at_desk(self._site, transaction)
        except BaseException as failure:
            outcomes = [failure] * len(batch)
        with self._changed:
            for job, outcome in zip(batch, outcomes, strict=True):
                job.outcome = outcome
            self._is_busy = False
            self._changed.notify_all()


def _attempt(job: _Job, desk: Desk) -> Booking | BaseException:
    desk.catch_up()
    try:
        return job.work(desk)
    except (Refusal, Declined) as refusal:
        return refusal
