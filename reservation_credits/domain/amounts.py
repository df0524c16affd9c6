"""Amounts of credit: integer ticks inside, hours only for display.

A rate has six decimal places and a booking has whole minutes, so with 60 million ticks to the
hour every price is a whole number and a refund undoes its charge exactly.
"""

from collections.abc import Mapping
from decimal import Decimal
from typing import TypeAlias

Ticks: TypeAlias = int
Cost: TypeAlias = dict[str, Ticks]

TICKS_PER_MINUTE = 1_000_000
TICKS_PER_HOUR = 60 * TICKS_PER_MINUTE
LARGEST_GRANT = 10**10 * TICKS_PER_HOUR


def ticks(hours: float) -> Ticks:
    return round(Decimal(str(hours)) * TICKS_PER_HOUR)


def hours(amount: Ticks) -> float:
    whole, rest = divmod(amount, TICKS_PER_HOUR)
    return amount / TICKS_PER_HOUR if rest else whole


def spoken_amount(amount: Ticks, unit: str) -> str:
    figure = f"{hours(amount):,.2f}".rstrip("0").rstrip(".")
    return f"{'under 0.01' if amount and figure == '0' else figure} {unit}"


def spoken_cost(cost: Mapping[str, Ticks]) -> str:
    return " and ".join(spoken_amount(amount, unit) for unit, amount in sorted(cost.items()))
