"""Asking for credit, and deciding on it."""

import uuid
from collections.abc import Callable, Collection
from dataclasses import replace

from reservation_credits.domain.account import Account
from reservation_credits.domain.amounts import Cost
from reservation_credits.domain.credit_requests import (
    DEFAULT_LENGTH,
    CreditRequest,
    require_usable,
)
from reservation_credits.domain.errors import Conflict, NotFound
from reservation_credits.domain.spans import FOREVER, Minute, Span
from reservation_credits.services import accounts
from reservation_credits.services.cloud import SERVICE_ACTOR
from reservation_credits.services.core import Core
from reservation_credits.services.prices import require_unit
from reservation_credits.services.requests import fingerprint
from reservation_credits.services.store import Page, Records


class CreditRequests:
    def __init__(self, core: Core, seedcorn: Cost) -> None:
        self._core = core
        self._seedcorn = seedcorn

    def get(self, request_id: str) -> CreditRequest:
        for request in self.find(None, id=request_id):
            return request
        raise NotFound("request", request_id)

    def find(self, page: Page | None, **filters: str | None) -> list[CreditRequest]:
        with self._core.store.read() as records:
            return records.credit_requests.find(page, **filters)

    def create(
        self,
        user_id: str,
        project_id: str,
        amounts: Cost,
        justification: str,
        start: Minute | None = None,
        end: Minute | None = None,
        request_id: str | None = None,
    ) -> tuple[CreditRequest, bool]:
        """Return the request, and whether it is new rather than the answer to a repeat."""
        now, minute = self._core.clock.time(), self._core.minute()
        mark = fingerprint(project_id, sorted(amounts.items()), justification, start, end)
        first = minute if start is None else start
        span = Span(first, min(first + DEFAULT_LENGTH, FOREVER) if end is None else end)
        new_id = request_id or str(uuid.uuid4())
        asked = CreditRequest(new_id, project_id, user_id, amounts, span, justification, now, mark)

        def add(records: Records) -> tuple[CreditRequest, Collection[Account] | None]:
            for existing in records.credit_requests.find(id=new_id):
                if existing.fingerprint != mark:
                    raise Conflict(f"Request {new_id} already exists, with other content.")
                return existing, None
            require_usable(span, now)
            for unit in amounts:
                require_unit(records, unit)
            request, requests = asked, records.credit_requests
            # Of several that race to be the seedcorn, a unique key sends all but one round again.
            if asked.is_within(self._seedcorn, minute) and not requests.had_seedcorn(project_id):
                approved = asked.approved(SERVICE_ACTOR, now, "Seedcorn", {}, span)
                request = replace(approved, is_seedcorn=True)
            requests.add(request)
            return request, _grant(records, request)

        request, changed = self._core.store.write(add)
        if changed is not None:
            self._announce(request, changed)
        return request, changed is not None

    def approve(
        self,
        actor: str,
        request_id: str,
        amounts: Cost,
        start: Minute | None = None,
        end: Minute | None = None,
        reason: str = "",
    ) -> CreditRequest:
        def approved(request: CreditRequest, now: float) -> CreditRequest:
            asked = request.span
            span = Span(asked.start if start is None else start, asked.end if end is None else end)
            return request.approved(actor, now, reason, amounts, span)

        return self._decide(request_id, approved)

    def reject(self, actor: str, request_id: str, reason: str) -> CreditRequest:
        return self._decide(request_id, lambda request, now: request.rejected(actor, now, reason))

    def _decide(
        self, request_id: str, decision: Callable[[CreditRequest, float], CreditRequest]
    ) -> CreditRequest:
        def decide(records: Records) -> tuple[CreditRequest, Collection[Account]]:
            [pending] = records.credit_requests.find(id=request_id)
            request = decision(pending, self._core.clock.time())
            records.credit_requests.decide(request)
            return request, _grant(records, request)

        request, changed = self._core.store.write(decide)
        self._announce(request, changed)
        return request

    def _announce(self, request: CreditRequest, changed: Collection[Account]) -> None:
        self._core.notifier.request_changed(request)
        accounts.announce(self._core.notifier, changed)


def _grant(records: Records, request: CreditRequest) -> Collection[Account]:
    if not request.granted:
        return ()
    assert request.decided_by and request.decided_at is not None
    who = [request.project_id], request.decided_by, request.decided_at
    opened = accounts.open_accounts(records, *who)
    for grant in request.grants:
        opened[request.project_id].add_grant(grant, request.reason or "Request approved")
    accounts.record(records, opened.values())
    return opened.values()
