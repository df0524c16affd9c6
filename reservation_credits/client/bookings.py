"""Calls on bookings."""

import math
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from reservation_credits.client import errors, lookup
from reservation_credits.client.models import Booking, Extension, Item
from reservation_credits.client.transport import Manager, path_of

_SHORTEST_POLL_SECONDS = 1
_LONGEST_POLL_SECONDS = 30


class Bookings(Manager):
    _PATH = "/v1/bookings"

    def create(
        self,
        items: Sequence[Item],
        *,
        name: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        duration_minutes: int | None = None,
        deadline: datetime | None = None,
        site: str | None = None,
        id: str | None = None,
    ) -> Booking:
        """Book all the items or none, or raise `errors.Refused` with alternatives."""
        return self._transport.create_once(
            self._PATH,
            "booking",
            Booking,
            id,
            name=name,
            items=items,
            start=start,
            end=end,
            duration_minutes=duration_minutes,
            deadline=deadline,
            site=site,
        )

    def list(
        self,
        *,
        project_id: str | None = None,
        all_projects: bool = False,
        site: str | None = None,
        name: str | None = None,
        lease_id: str | None = None,
        statuses: Sequence[str] = (),
    ) -> Iterator[Booking]:
        return self._transport.pages(
            self._PATH,
            "bookings",
            Booking,
            project_id=project_id,
            all_projects=all_projects or None,
            site=site,
            name=name,
            lease_id=lease_id,
            status=",".join(statuses) or None,
        )

    def get(self, id: str) -> Booking:
        return self._transport.get(path_of(self._PATH, id), "booking", Booking)

    def find(self, name_or_id: str, *, project_id: str | None = None) -> Booking:
        """Among bookings that share a name, prefer the one that is not over."""
        return lookup.find(
            "booking",
            name_or_id,
            by_id=self.get,
            namesakes=self.list(name=name_or_id, project_id=project_id),
            is_live=lambda booking: not booking.is_over,
        )

    def update(
        self,
        id: str,
        *,
        name: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        duration_minutes: int | None = None,
        items: Sequence[Item] | None = None,
    ) -> Booking:
        """Set what is given. `start` alone moves the booking and keeps its length."""
        return self._transport.update(
            path_of(self._PATH, id),
            "booking",
            Booking,
            name=name,
            start=start,
            end=end,
            duration_minutes=duration_minutes,
            items=items,
        )

    def cancel(self, id: str) -> None:
        """Cancel the booking, or end it now if it has started."""
        self._transport.delete(path_of(self._PATH, id))

    def extension(self, id: str) -> Extension:
        """Tell how far the booking can be extended, and at what cost."""
        return self._transport.get(f"{path_of(self._PATH, id)}/extension", "extension", Extension)

    def wait_until_active(self, id: str, *, timeout_seconds: float = math.inf) -> Booking:
        give_up_at = time.monotonic() + timeout_seconds
        while (booking := self.get(id)).status != "active":
            seconds_left = give_up_at - time.monotonic()
            if booking.is_over or seconds_left <= 0:
                reason = f": {booking.status_reason}" if booking.status_reason else "."
                raise errors.WaitFailed(f"Booking {id} is {booking.status}, not active{reason}")
            until_start = (booking.start - datetime.now(UTC)).total_seconds()
            pause = max(until_start, _SHORTEST_POLL_SECONDS)
            time.sleep(min(pause, _LONGEST_POLL_SECONDS, seconds_left))
        return booking
