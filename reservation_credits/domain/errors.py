"""Every way in which a request can be refused. The message says why, and what to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reservation_credits.domain.amounts import Cost

if TYPE_CHECKING:
    from reservation_credits.domain.offers import Offer


class Refusal(Exception):
    code: str


class InvalidInput(Refusal):
    code = "invalid_input"

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"Invalid {field}: {problem}.")
        self.field = field
        self.problem = problem


@dataclass(frozen=True, slots=True)
class BadRow:
    row: int
    field: str
    detail: str


class BadRows(InvalidInput):
    def __init__(self, rows: Sequence[BadRow]) -> None:
        self.rows = sorted(rows, key=lambda bad: bad.row)
        first = self.rows[0]
        others = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        super().__init__(f"{first.field} in row {first.row}", f"{first.detail}{others}")


class Forbidden(Refusal):
    code = "forbidden"


class NotFound(Refusal):
    code = "not_found"

    def __init__(self, what: str, name: str) -> None:
        super().__init__(f"There is no {what} {name!r}.")


class Conflict(Refusal):
    code = "conflict"


class Busy(Refusal):
    """A conflict that passes by itself."""

    code = "busy"


class Unpriced(Refusal):
    code = "unpriced"


class SiteUnavailable(Refusal):
    code = "site_unavailable"


class SiteBusy(Refusal):
    code = "site_busy"

    def __init__(self) -> None:
        super().__init__("Too many bookings are being made at once; try again in a minute.")


class NotAsAsked(Refusal):
    """A refusal that a variation of the request might avoid."""

    alternatives: Sequence["Offer"] = ()


class InsufficientCredits(NotAsAsked):
    code = "insufficient_credits"

    def __init__(self, message: str, shortfall: Cost) -> None:
        super().__init__(message)
        self.shortfall = shortfall


class Blocked(NotAsAsked):
    def __init__(self, message: str, blocked_by: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.blocked_by = blocked_by


class NoCapacity(Blocked):
    code = "no_capacity"


class AgainstSiteRule(Blocked):
    code = "site_rule"
