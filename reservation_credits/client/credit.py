"""Calls on credit: units, grants, balances, entries and rates."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reservation_credits.client import lookup
from reservation_credits.client.models import Balance, Entry, Grant, Rate, Unit
from reservation_credits.client.transport import Manager, path_of


class Units(Manager):
    _PATH = "/v1/units"

    def create(self, name: str, *, description: str | None = None) -> Unit:
        return self._transport.create(self._PATH, "unit", Unit, name=name, description=description)

    def list(self) -> Sequence[Unit]:
        return self._transport.get(self._PATH, "units", list[Unit])


class Grants(Manager):
    _PATH = "/v1/grants"

    def create(
        self,
        *,
        unit: str,
        amount: float,
        end: datetime,
        project_id: str | None = None,
        start: datetime | None = None,
        reference: str | None = None,
        reason: str | None = None,
        id: str | None = None,
    ) -> Grant:
        return self._transport.create_once(
            self._PATH,
            "grant",
            Grant,
            id,
            project_id=project_id,
            unit=unit,
            amount=amount,
            start=start,
            end=end,
            reference=reference,
            reason=reason,
        )

    def list(
        self,
        *,
        project_id: str | None = None,
        all_projects: bool = False,
        unit: str | None = None,
        reference: str | None = None,
    ) -> Iterator[Grant]:
        return self._transport.pages(
            self._PATH,
            "grants",
            Grant,
            project_id=project_id,
            all_projects=all_projects or None,
            unit=unit,
            reference=reference,
        )

    def get(self, id: str) -> Grant:
        return self._transport.get(path_of(self._PATH, id), "grant", Grant)

    def find(
        self, reference_or_id: str, *, project_id: str | None = None, unit: str | None = None
    ) -> Grant:
        """Among grants that share a reference, prefer the one that can still be spent."""
        return lookup.find(
            "grant",
            reference_or_id,
            by_id=self.get,
            namesakes=self.list(reference=reference_or_id, project_id=project_id, unit=unit),
            is_live=lambda grant: grant.status in ("current", "future"),
        )

    def update(
        self,
        id: str,
        *,
        amount: float | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        reference: str | None = None,
        reason: str | None = None,
    ) -> Grant:
        """Set what is given. `amount` is the new total, not an addition."""
        return self._transport.update(
            path_of(self._PATH, id),
            "grant",
            Grant,
            amount=amount,
            start=start,
            end=end,
            reference=reference,
            reason=reason,
        )

    def transfer(
        self, id: str, *, project_id: str, amount: float, reason: str, new_id: str | None = None
    ) -> Grant:
        """Return the grant that the other project receives."""
        return self._transport.create_once(
            f"{path_of(self._PATH, id)}/transfers",
            "transfer",
            Grant,
            new_id,
            reply_key="grant",
            project_id=project_id,
            amount=amount,
            reason=reason,
        )

    def correct(self, id: str, *, amount: float, reason: str) -> Grant:
        """Add `amount` to the grant, or take it away if it is negative."""
        path = f"{path_of(self._PATH, id)}/corrections"
        return self._transport.create(
            path, "correction", Grant, reply_key="grant", amount=amount, reason=reason
        )

    def revoke(self, id: str, *, reason: str | None = None) -> None:
        self._transport.delete(path_of(self._PATH, id), reason=reason)


class Balances(Manager):
    def list(
        self,
        *,
        project_id: str | None = None,
        all_projects: bool = False,
        at: datetime | None = None,
    ) -> Iterator[Balance]:
        return self._transport.pages(
            "/v1/balances",
            "balances",
            Balance,
            project_id=project_id,
            all_projects=all_projects or None,
            at=at,
        )


class Entries(Manager):
    def list(
        self,
        *,
        project_id: str | None = None,
        all_projects: bool = False,
        unit: str | None = None,
        grant_id: str | None = None,
        booking_id: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[Entry]:
        return self._transport.pages(
            "/v1/entries",
            "entries",
            Entry,
            project_id=project_id,
            all_projects=all_projects or None,
            unit=unit,
            grant_id=grant_id,
            booking_id=booking_id,
            since=since,
            until=until,
        )


class Rates(Manager):
    _PATH = "/v1/rates"

    def create(
        self,
        *,
        unit: str,
        amount: float,
        resource_class: str | None = None,
        flavor: str | None = None,
        per: int | None = None,
        largest_share: bool = False,
        start: datetime | None = None,
        end: datetime | None = None,
    ) -> Rate:
        return self._transport.create(
            self._PATH,
            "rate",
            Rate,
            resource_class=resource_class,
            flavor=flavor,
            per=per,
            largest_share=largest_share,
            unit=unit,
            amount=amount,
            start=start,
            end=end,
        )

    def list(self) -> Iterator[Rate]:
        return self._transport.pages(self._PATH, "rates", Rate)
