"""Calls of the allocation committee."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime

from reservation_credits.client.committee_models import (
    Breakdown,
    Cap,
    CreditRequest,
    GrantImport,
    ImportRow,
    Report,
    Split,
    StatementLine,
    Step,
    Supply,
)
from reservation_credits.client.transport import Manager, decode, given, path_of


class GrantImports(Manager):
    def create(
        self,
        rows: Iterable[ImportRow],
        *,
        dry_run: bool = False,
        reason: str | None = None,
        split: Split | None = None,
        carry_over_percent: int | None = None,
    ) -> GrantImport:
        """Import all of the rows, or raise `InvalidInput` with each bad one in its `rows`."""
        fields = {
            "rows": list(rows),
            "dry_run": dry_run,
            "reason": reason,
            "split": split,
            "carry_over_percent": carry_over_percent,
        }
        body = {"grant_import": given(fields)}
        response = self._transport.request("POST", "/v1/grant-imports", body=body)
        return decode(response, GrantImport, "grant_import")


class Reports(Manager):
    def get(
        self,
        *,
        project_id: str | None = None,
        unit: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        by: Collection[Breakdown] = (),
    ) -> Report:
        """`by` names the breakdowns to fill in, by default all of them."""
        return self._transport.get(
            "/v1/report",
            "report",
            Report,
            project_id=project_id,
            unit=unit,
            start=start,
            end=end,
            by=",".join(by) or None,
        )

    def statement(
        self, *, project_id: str | None = None, unit: str | None = None, at: datetime | None = None
    ) -> Iterator[StatementLine]:
        return self._transport.pages(
            "/v1/statement", "lines", StatementLine, project_id=project_id, unit=unit, at=at
        )

    def supply(
        self,
        *,
        unit: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        step: Step | None = None,
        cut_percent: float | None = None,
        floor: float | None = None,
    ) -> Supply:
        return self._transport.get(
            "/v1/supply",
            "supply",
            Supply,
            unit=unit,
            start=start,
            end=end,
            step=step,
            cut_percent=cut_percent,
            floor=floor,
        )


class CreditRequests(Manager):
    _PATH = "/v1/requests"

    def create(
        self,
        amounts: Mapping[str, float],
        justification: str,
        *,
        project_id: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        id: str | None = None,
    ) -> CreditRequest:
        return self._transport.create_once(
            self._PATH,
            "request",
            CreditRequest,
            id,
            amounts=dict(amounts),
            justification=justification,
            project_id=project_id,
            start=start,
            end=end,
        )

    def list(
        self,
        *,
        project_id: str | None = None,
        all_projects: bool = False,
        status: str | None = None,
    ) -> Iterator[CreditRequest]:
        return self._transport.pages(
            self._PATH,
            "requests",
            CreditRequest,
            project_id=project_id,
            all_projects=all_projects or None,
            status=status,
        )

    def get(self, id: str) -> CreditRequest:
        return self._transport.get(path_of(self._PATH, id), "request", CreditRequest)

    def approve(
        self,
        id: str,
        *,
        amounts: Mapping[str, float] | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        reason: str | None = None,
    ) -> CreditRequest:
        """Units that `amounts` leaves out are approved in full."""
        amounts = dict(amounts or {})
        return self._decide(id, "approval", amounts=amounts, start=start, end=end, reason=reason)

    def reject(self, id: str, *, reason: str) -> CreditRequest:
        return self._decide(id, "rejection", reason=reason)

    def _decide(self, id: str, decision: str, **fields: object) -> CreditRequest:
        path = f"{path_of(self._PATH, id)}/{decision}"
        return self._transport.create(path, decision, CreditRequest, reply_key="request", **fields)


class Caps(Manager):
    _PATH = "/v1/caps"

    def set(
        self,
        user_id: str,
        *,
        unit: str,
        amount: float,
        project_id: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
    ) -> Cap:
        """Replace whatever cap the user has in that unit. `user_id` may be a name."""
        return self._transport.create(
            self._PATH,
            "cap",
            Cap,
            user_id=user_id,
            unit=unit,
            amount=amount,
            project_id=project_id,
            start=start,
            end=end,
        )

    def list(self, *, project_id: str | None = None) -> Iterator[Cap]:
        return self._transport.pages(self._PATH, "caps", Cap, project_id=project_id)

    def delete(self, id: str) -> None:
        self._transport.delete(path_of(self._PATH, id))
