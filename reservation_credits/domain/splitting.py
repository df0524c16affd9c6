"""Dividing an award evenly, into parts that add up to it exactly."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from reservation_credits.domain import months
from reservation_credits.domain.amounts import TICKS_PER_HOUR, Ticks
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.spans import Span

MOST_PARTS = 120

_GRAIN = TICKS_PER_HOUR // 100  # so that the parts also add up as people see them
_WHOLE_PART = 10**6


@dataclass(frozen=True, slots=True)
class Part:
    span: Span
    weight: int = _WHOLE_PART


@functools.lru_cache(maxsize=1024)
def parts_of(span: Span, part_months: int) -> tuple[Part, ...]:
    """Whole parts weigh the same however many days they have. A last, short one weighs less."""
    if not part_months:
        return (Part(span),)
    steps = list(islice(months.steps(span, part_months), MOST_PARTS + 1))
    if len(steps) > MOST_PARTS:
        raise InvalidInput("end", f"an award can be split into at most {MOST_PARTS} parts")
    return tuple(
        Part(part, max(1, _WHOLE_PART * part.minutes // step.minutes))
        for step in steps
        if (part := step.within(span))
    )


def divide(amount: Ticks, weights: Sequence[int], floors: Sequence[Ticks]) -> list[Ticks]:
    """Share an amount by weight, as far as giving each at least its floor allows."""
    shares = list(floors)
    free = sorted(range(len(weights)), key=lambda n: floors[n] / weights[n])
    weight = sum(weights)
    while len(free) > 1 and floors[free[-1]] * weight > amount * weights[free[-1]]:
        n = free.pop()
        amount, weight = amount - floors[n], weight - weights[n]
    for n in free:
        shares[n] = max(floors[n], amount * weights[n] // weight // _GRAIN * _GRAIN)
    rest = amount - sum(shares[n] for n in free)
    for n in sorted(free):
        extra = min(rest, _GRAIN)
        shares[n], rest = shares[n] + extra, rest - extra
    shares[min(free)] += rest
    return shares
