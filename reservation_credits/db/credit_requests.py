"""Requests for credit."""

from typing import Any

import msgspec
import sqlalchemy as sa

from reservation_credits.db.queries import LostRace, Queries, matching
from reservation_credits.db.tables import credit_requests as requests
from reservation_credits.domain.credit_requests import CreditRequest, RequestStatus
from reservation_credits.services.store import Page

_decode = msgspec.json.Decoder(CreditRequest).decode


class SqlCreditRequests(Queries):
    def find(self, page: Page | None = None, **columns: str | None) -> list[CreditRequest]:
        query = matching(sa.select(requests.c.document), requests, **columns)
        return [_decode(row.document) for row in self._run(self._paged(query, requests, page))]

    def had_seedcorn(self, project_id: str) -> bool:
        return bool(self.find(seedcorn_of=project_id))

    def add(self, request: CreditRequest) -> None:
        self._run(requests.insert(), _row(request))

    def decide(self, request: CreditRequest) -> None:
        pending = requests.c.id == request.id, requests.c.status == RequestStatus.PENDING.value
        if not self._run(requests.update().where(*pending).values(_row(request))).rowcount:
            raise LostRace


def _row(request: CreditRequest) -> dict[str, Any]:
    return {
        "id": request.id,
        "project_id": request.project_id,
        "status": request.status.value,
        "seedcorn_of": request.project_id if request.is_seedcorn else None,
        "document": msgspec.json.encode(request).decode(),
    }
