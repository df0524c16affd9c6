"""Grants, and the immutable entries that explain every change to them."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass

from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.spans import Minute, Span


@dataclass(frozen=True, slots=True)
class Unit:
    name: str
    description: str = ""


@dataclass(frozen=True, slots=True)
class Grant:
    """An amount of one unit that a project may spend on the minutes within a span.

    `amount`, `held`, `charged` and `moved` are running sums of the grant's entries.
    """

    id: str
    project_id: str
    unit: str
    span: Span
    amount: Ticks = 0
    held: Ticks = 0
    charged: Ticks = 0
    reference: str = ""
    revoked: bool = False
    is_debt: bool = False  # stands in for the credit that an unchecked lease lacked
    fingerprint: str = ""  # of the request that made it, to recognise a repeat
    created_at: float = 0
    generation: int = 0  # 0 until it is stored
    moved: Ticks = 0  # the part of `amount` that came or went after it was awarded
    award_id: str = ""  # shared by the parts of an imported award
    part_months: int = 0  # 0 unless the award is split
    carry_over_percent: int = 0
    carried: bool = False  # whether its carry-over has been done
    has_caps: bool = False  # whether its project caps any user; known only to a buyer

    @property
    def awarded(self) -> Ticks:
        return self.amount - self.moved

    @property
    def available(self) -> Ticks:
        return self.amount - self.held - self.charged

    def status(self, now: Minute) -> str:
        if self.revoked:
            return "revoked"
        return "future" if now < self.span.start else "current" if now in self.span else "expired"


class EntryKind(enum.StrEnum):
    GRANT = "grant"
    ADJUSTMENT = "adjustment"
    REVOCATION = "revocation"
    HOLD = "hold"
    RELEASE = "release"
    CHARGE = "charge"
    REFUND = "refund"
    REPAYMENT = "repayment"
    CARRY_OVER = "carry_over"
    TRANSFER = "transfer"
    CORRECTION = "correction"


# The running sum of a grant that each kind of entry moves, and in which direction.
EFFECTS = {
    EntryKind.GRANT: ("amount", 1),
    EntryKind.ADJUSTMENT: ("amount", 1),
    EntryKind.REVOCATION: ("amount", 1),
    EntryKind.HOLD: ("held", -1),
    EntryKind.RELEASE: ("held", -1),
    EntryKind.CHARGE: ("charged", -1),
    EntryKind.REFUND: ("charged", -1),
    EntryKind.REPAYMENT: ("charged", -1),
    EntryKind.CARRY_OVER: ("amount", 1),
    EntryKind.TRANSFER: ("amount", 1),
    EntryKind.CORRECTION: ("amount", 1),
}
# These leave the award as it was decided, so that importing it again does not undo them.
MOVES = frozenset(
    {EntryKind.REVOCATION, EntryKind.CARRY_OVER, EntryKind.TRANSFER, EntryKind.CORRECTION}
)


@dataclass(frozen=True, slots=True)
class Entry:
    project_id: str
    unit: str
    grant_id: str
    kind: EntryKind
    amount: Ticks  # the change to what is available
    actor: str
    reason: str
    created_at: float
    booking_id: str | None = None
    span: Span | None = None  # the minutes that a charge or refund is spread evenly over
    id: int = 0
    user_id: str | None = None  # whose booking it is, whoever the actor was
    site: str | None = None


@dataclass(frozen=True, slots=True)
class Standing:
    """A grant with its spending divided into past and future."""

    grant: Grant
    charged_ahead: Ticks

    @property
    def used(self) -> Ticks:
        return self.grant.charged - self.charged_ahead

    @property
    def reserved(self) -> Ticks:
        return self.grant.held + self.charged_ahead


@dataclass(frozen=True, slots=True)
class Balance:
    project_id: str
    unit: str
    granted: Ticks = 0
    used: Ticks = 0
    reserved: Ticks = 0

    @property
    def available(self) -> Ticks:
        return self.granted - self.used - self.reserved


def balances(standings: Iterable[Standing]) -> list[Balance]:
    sums: dict[tuple[str, str], Balance] = {}
    for standing in standings:
        grant = standing.grant
        if grant.is_debt and not (grant.charged or standing.reserved):
            continue
        key = grant.project_id, grant.unit
        so_far = sums.get(key) or Balance(*key)
        sums[key] = Balance(
            *key,
            so_far.granted + grant.amount,
            so_far.used + standing.used,
            so_far.reserved + standing.reserved,
        )
    return [sums[key] for key in sorted(sums)]
