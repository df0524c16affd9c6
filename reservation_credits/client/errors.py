"""One exception class for each way in which a call can fail."""

from collections.abc import Sequence
from typing import ClassVar

import msgspec
import requests

from reservation_credits.client.models import Alternative, HoursByUnit


class Error(Exception):
    """The base of every exception that the client raises itself."""


class Unreachable(Error):
    """No reply came, so a change may or may not have been made."""

    #: For a create, the id under which it can be looked up or safely repeated.
    pending_id: str | None = None


class UnexpectedReply(Error):
    """The reply is not one of this API's."""


class NoMatch(Error):
    """Nothing has the name or id that was looked for."""


class Ambiguous(Error):
    """Several things have the name that was looked for."""

    def __init__(self, message: str, ids: Sequence[str]) -> None:
        super().__init__(f"{message} Use one of these ids: {', '.join(ids)}")
        self.ids = list(ids)


class WaitFailed(Error):
    """A booking was over, or the time was up, before it became active."""


class BadRow(msgspec.Struct, frozen=True):
    """What is wrong with one row of an import."""

    row: int
    field: str
    detail: str


class _Fault(msgspec.Struct):
    detail: str
    code: str = ""
    shortfall: HoursByUnit = {}
    blocked_by: list[str] = []
    alternatives: list[Alternative] = []
    rows: list[BadRow] = []


class _Faults(msgspec.Struct):
    errors: list[_Fault]


class ApiError(Error):
    """The service answered with an error. Raised as it is for those with no class of their own."""

    code: ClassVar[str | None] = None

    def __init__(self, response: requests.Response, fault: _Fault) -> None:
        super().__init__(fault.detail)
        self.status = response.status_code
        self.request_id = response.headers.get("X-OpenStack-Request-Id")
        delay = response.headers.get("Retry-After", "")
        self.retry_after = int(delay) if delay.isdecimal() else None


class InvalidInput(ApiError):
    code = "invalid_input"

    def __init__(self, response: requests.Response, fault: _Fault) -> None:
        super().__init__(response, fault)
        self.rows = fault.rows


class Unauthorized(ApiError):
    code = "unauthorized"


class Forbidden(ApiError):
    code = "forbidden"


class Unpriced(ApiError):
    code = "unpriced"


class NotFound(ApiError):
    code = "not_found"


class Conflict(ApiError):
    code = "conflict"


class Busy(ApiError):
    code = "busy"


class TooLarge(ApiError):
    code = "too_large"


class SiteBusy(ApiError):
    code = "site_busy"


class SiteUnavailable(ApiError):
    code = "site_unavailable"


class Refused(ApiError):
    """A sound request that cannot be booked as asked, with what can be booked instead."""

    def __init__(self, response: requests.Response, fault: _Fault) -> None:
        super().__init__(response, fault)
        self.shortfall = fault.shortfall
        self.blocked_by = fault.blocked_by
        self.alternatives = fault.alternatives


class InsufficientCredits(Refused):
    code = "insufficient_credits"


class NoCapacity(Refused):
    code = "no_capacity"


class SiteRule(Refused):
    code = "site_rule"


_BY_CODE = {
    f"reservation-credits.{kind.code}": kind
    for kind in (*ApiError.__subclasses__(), *Refused.__subclasses__())
    if kind.code
}


def from_response(response: requests.Response) -> ApiError:
    try:
        fault = msgspec.json.decode(response.content, type=_Faults).errors[0]
    except (msgspec.DecodeError, IndexError):
        # Keystone's middleware and proxies answer in formats of their own.
        fault = _Fault(f"{response.url} answered {response.status_code} {response.reason}.")
    fallback = Unauthorized if response.status_code == 401 else ApiError
    return _BY_CODE.get(fault.code, fallback)(response, fault)
