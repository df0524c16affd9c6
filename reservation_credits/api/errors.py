"""Refusals as the OpenStack API guidelines have them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from reservation_credits.api import views
from reservation_credits.domain.errors import (
    BadRows,
    Blocked,
    InsufficientCredits,
    NotAsAsked,
    Refusal,
)

if TYPE_CHECKING:
    from reservation_credits.api.call import Call

_STATUSES = {
    "invalid_input": 400,
    "forbidden": 403,
    "insufficient_credits": 403,
    "unpriced": 403,
    "not_found": 404,
    "busy": 409,
    "conflict": 409,
    "no_capacity": 409,
    "site_rule": 409,
    "site_busy": 503,
    "site_unavailable": 503,
    "unavailable": 503,
}
_RETRY_AFTER = {"busy": "2", "site_busy": "10", "site_unavailable": "30", "unavailable": "10"}


class HttpRefusal(Refusal):
    """One that has no meaning outside HTTP."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        headers: Mapping[str, str] | None = None,
        extras: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.headers = headers or {}
        self.extras = extras or {}


class HookRefusal(Refusal):
    """Blazar passes a message on to its user only in this shape, and only with a 403."""


def reply_to(call: "Call", refusal: Refusal) -> dict[str, Any]:
    if isinstance(refusal, HookRefusal):
        call.status = 403
        return {"message": str(refusal)}
    extras: dict[str, object] = {}
    if isinstance(refusal, HttpRefusal):
        call.status = refusal.status
        call.headers |= refusal.headers
        extras |= refusal.extras
    else:
        call.status = _STATUSES[refusal.code]
    if refusal.code in _RETRY_AFTER:
        call.headers["Retry-After"] = _RETRY_AFTER[refusal.code]
    if isinstance(refusal, InsufficientCredits):
        extras["shortfall"] = views.cost(refusal.shortfall)
    if isinstance(refusal, BadRows):
        extras["rows"] = refusal.rows
    if isinstance(refusal, Blocked):
        extras["blocked_by"] = refusal.blocked_by
    if isinstance(refusal, NotAsAsked):
        extras["alternatives"] = [views.alternative(offer) for offer in refusal.alternatives]
    error = {
        "code": f"{views.SERVICE_TYPE}.{refusal.code}",
        "status": call.status,
        "title": refusal.code.replace("_", " ").capitalize(),
        "detail": str(refusal),
        "request_id": call.context.request_id,
        "links": [{"rel": "help", "href": f"{call.base_url}/"}],
    }
    return {"errors": [error | extras]}
