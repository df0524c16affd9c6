"""Limits on what each user of a project may spend."""

from dataclasses import dataclass

from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.spans import Span


@dataclass(frozen=True, slots=True)
class Cap:
    """The most that a user's bookings may cost in one unit, for the minutes within a span."""

    id: str
    project_id: str
    user_id: str
    user_name: str
    unit: str
    amount: Ticks
    span: Span


@dataclass(frozen=True, slots=True)
class Allowance:
    """What a cap leaves for one booking."""

    cap: Cap
    left: Ticks
