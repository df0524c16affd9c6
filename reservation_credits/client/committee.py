"""Calls of the allocation committee."""

from collections.abc import Collection, Iterable
from datetime import datetime

from reservation_credits.client.committee_models import (
    Breakdown,
    GrantImport,
    ImportRow,
    Report,
    Split,
)
from reservation_credits.client.transport import Manager, decode, given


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
