"""What an hour of a resource class or of a flavor costs, at any time."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from reservation_credits.domain.amounts import Cost, Ticks
from reservation_credits.domain.errors import Unpriced
from reservation_credits.domain.shares import Shares
from reservation_credits.domain.spans import Minute, Span


@dataclass(frozen=True, slots=True)
class Rate:
    unit: str
    per_minute: Ticks
    span: Span
    resource_class: str | None = None
    flavor: str | None = None
    per: int = 1  # the quantity of the class that costs `per_minute`
    id: int = 0
    largest_share: bool = False  # charge for what an instance blocks, not only what it uses


@dataclass(frozen=True, slots=True)
class _InForce:
    classes: dict[str, Rate] = field(default_factory=dict)
    flavors: dict[str, dict[str, Rate]] = field(default_factory=dict)


class Tariff:
    """All rates. Of those that cover a minute, the one that began last is in force."""

    def __init__(
        self, rates: Iterable[Rate], shares: Shares | None = None, *, strict: bool = True
    ) -> None:
        self._rates = sorted(rates, key=lambda rate: (rate.span.start, rate.id))
        self._shares = shares
        self._strict = strict
        self.changes = sorted({t for r in self._rates for t in (r.span.start, r.span.end)})
        self._periods: dict[int, _InForce] = {}

    @cached_property
    def lenient(self) -> "Tariff":
        """For what is already booked and cannot be refused: a class with no rate is free."""
        return Tariff(self._rates, self._shares, strict=False)

    def per_minute(
        self,
        flavor: str | None,
        resources: Mapping[str, int],
        at: Minute,
        *,
        whole_host: bool = False,
    ) -> Cost:
        in_force = self._in_force(at)
        if flavor in in_force.flavors:
            rates = in_force.flavors[flavor].values()
            return {rate.unit: rate.per_minute for rate in rates if rate.per_minute}
        price: Counter[str] = Counter()
        for resource_class, quantity in resources.items():
            rate = in_force.classes.get(resource_class)
            if rate and rate.largest_share and self._shares and not whole_host:
                blocked = self._shares.blocked(flavor, resources, resource_class)
                price[rate.unit] += math.ceil(rate.per_minute * blocked / rate.per)
            elif rate:
                price[rate.unit] += -(-rate.per_minute * quantity // rate.per)
            elif self._strict:
                raise Unpriced(
                    f"{flavor or 'The request'} uses {resource_class}, which has no rate; "
                    "ask an operator to set one."
                )
        return {unit: amount for unit, amount in price.items() if amount}

    def _in_force(self, at: Minute) -> _InForce:
        period = bisect_right(self.changes, at)
        if period not in self._periods:
            in_force = _InForce()
            for rate in (rate for rate in self._rates if at in rate.span):
                if rate.flavor:
                    in_force.flavors.setdefault(rate.flavor, {})[rate.unit] = rate
                elif rate.resource_class:
                    in_force.classes[rate.resource_class] = rate
            self._periods[period] = in_force
        return self._periods[period]


FREE = Tariff((), strict=False)
