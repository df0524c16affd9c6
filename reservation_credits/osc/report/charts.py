"""The geometry of the page's charts, in percent of the area that each is drawn in."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from datetime import date

from reservation_credits.client.committee_models import MonthSpending, Outcome

SHARES = ("used", "reserved", "expired", "available")

_MOST_STEPS = 4
_MOST_LABELS = 12


@dataclasses.dataclass(frozen=True)
class Segment:
    kind: str
    offset: float
    length: float


@dataclasses.dataclass(frozen=True)
class Column:
    month: MonthSpending
    label: str
    left: float
    width: float
    segments: list[Segment]
    even_burn: float


@dataclasses.dataclass(frozen=True)
class MonthChart:
    columns: list[Column]
    #: The hours and the height of each grid line.
    levels: list[tuple[float, float]]


def shares(outcome: Outcome) -> list[Segment]:
    """Cut a bar into what became of the credit. A debt takes no room."""
    amounts = {kind: getattr(outcome, kind) for kind in SHARES}
    return _stack(amounts, sum(max(amount, 0) for amount in amounts.values()))


def by_month(months: Sequence[MonthSpending]) -> MonthChart:
    highest = max((max(each.granted, each.used + each.reserved) for each in months), default=0) or 1
    step = _round_step(highest / _MOST_STEPS)
    steps = math.ceil(highest / step)
    top = steps * step
    label_every = math.ceil(len(months) / _MOST_LABELS)
    columns = [
        Column(
            month=month,
            label="" if index % label_every else month_name(month),
            left=100 * index / len(months),
            width=100 / len(months),
            segments=_stack({"used": month.used, "reserved": month.reserved}, top),
            even_burn=100 * month.granted / top,
        )
        for index, month in enumerate(months)
    ]
    return MonthChart(columns, [(n * step, 100 * n / steps) for n in range(steps + 1)])


def month_name(month: MonthSpending) -> str:
    return format(date.fromisoformat(f"{month.month}-01"), "%b %Y")


def _stack(amounts: dict[str, float], whole: float) -> list[Segment]:
    lengths = {kind: 100 * amount / whole for kind, amount in amounts.items() if amount > 0}
    offsets = itertools.accumulate(lengths.values(), initial=0.0)
    return [Segment(kind, next(offsets), length) for kind, length in lengths.items()]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
