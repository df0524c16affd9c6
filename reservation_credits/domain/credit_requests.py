"""A project's request for credit, and the decision on it."""

import enum
import uuid
from dataclasses import dataclass, field, replace

from reservation_credits.domain.amounts import Cost, spoken_amount
from reservation_credits.domain.errors import Conflict, InvalidInput
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.spans import DAY, Minute, Span

DEFAULT_LENGTH = 90 * DAY
_SEEDCORN_HORIZON = 366 * DAY


class RequestStatus(enum.StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class CreditRequest:
    """It can name several units, since a GPU is of no use without cores."""

    id: str
    project_id: str
    user_id: str
    amounts: Cost
    span: Span
    justification: str
    created_at: float
    fingerprint: str = ""  # to recognise a repeat
    status: RequestStatus = RequestStatus.PENDING
    granted: Cost = field(default_factory=dict)
    is_seedcorn: bool = False
    decided_by: str | None = None
    decided_at: float | None = None
    reason: str = ""

    @property
    def grants(self) -> list[Grant]:
        return [
            Grant(
                str(uuid.uuid5(uuid.NAMESPACE_OID, f"request {self.id} {unit}")),
                self.project_id,
                unit,
                self.span,
                amount,
                reference=f"request {self.id}",
            )
            for unit, amount in sorted(self.granted.items())
        ]

    def is_within(self, seedcorn: Cost, now: Minute) -> bool:
        small = all(amount <= seedcorn.get(unit, 0) for unit, amount in self.amounts.items())
        return small and self.span.end <= now + _SEEDCORN_HORIZON

    def approved(
        self, actor: str, now: float, reason: str, amounts: Cost, span: Span
    ) -> "CreditRequest":
        """Units that `amounts` leaves out are approved in full."""
        decided = self._decided(RequestStatus.APPROVED, actor, now, reason)
        for unit, amount in amounts.items():
            if amount > (asked := self.amounts.get(unit, 0)):
                raise InvalidInput("amounts", f"only {spoken_amount(asked, unit)} were asked for")
        granted = {unit: amount for unit, amount in (self.amounts | amounts).items() if amount}
        if not granted:
            raise InvalidInput("amounts", "they grant nothing; reject the request instead")
        require_usable(span, now)
        return replace(decided, granted=granted, span=span)

    def rejected(self, actor: str, now: float, reason: str) -> "CreditRequest":
        return self._decided(RequestStatus.REJECTED, actor, now, reason)

    def _decided(
        self, status: RequestStatus, actor: str, now: float, reason: str
    ) -> "CreditRequest":
        if self.status is not RequestStatus.PENDING:
            raise Conflict(f"The request has already been {self.status}.")
        return replace(self, status=status, decided_by=actor, decided_at=now, reason=reason)


def require_usable(span: Span, now: float) -> None:
    if not span.minutes or span.end * 60 <= now:
        raise InvalidInput("end", "it must be in the future, and after the start")
