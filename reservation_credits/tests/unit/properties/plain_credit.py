"""What things cost and whether grants can pay for them, found minute by minute."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from reservation_credits.domain.needs import Kind


def goods(need, hosts):
    """A flavor name, if any, and the resources of each instance or whole host."""
    if need.kind is Kind.HOST:
        return [(None, tuple(sorted(host.totals.items()))) for host in hosts]
    return [(need.flavor, tuple(need.resources.items()))] * need.count


class PlainTariff:
    def __init__(self, rates):
        self._rates = sorted(rates, key=lambda rate: (rate.span.start, rate.id))
        self._known = {}

    def of_one(self, good, minute):
        if (good, minute) not in self._known:
            self._known[good, minute] = self._look_up(*good, minute)
        return self._known[good, minute]

    def bill(self, goods, start, end):
        """Ticks by unit and minute."""
        bill = Counter()
        for (good, count), minute in itertools.product(Counter(goods).items(), range(start, end)):
            for unit, amount in self.of_one(good, minute).items():
                bill[unit, minute] += amount * count
        return bill

    def _look_up(self, flavor, resources, minute):
        rates = [rate for rate in self._rates if rate.span.start <= minute < rate.span.end]
        price = Counter({r.unit: r.per_minute for r in rates if flavor and r.flavor == flavor})
        for name, quantity in () if price else resources:
            rate = [rate for rate in rates if rate.resource_class == name][-1]
            price[rate.unit] += math.ceil(Fraction(rate.per_minute * quantity, rate.per))
        return +price


def total(bill):
    cost = Counter()
    for (unit, _), amount in bill.items():
        cost[unit] += amount
    return dict(+cost)


def shortfall(bill, grants):
    """By Hall's theorem: the most by which some grants fall short of what only they can pay."""
    lacking = {}
    for unit in total(bill):
        own = [grant for grant in grants if grant.unit == unit]
        due = Counter()
        for (of, minute), amount in bill.items():
            if of == unit:
                due[frozenset(g.id for g in own if g.span.start <= minute < g.span.end)] += amount
        lacking[unit] = max(
            sum(amount for payers, amount in due.items() if payers <= {g.id for g in some})
            - sum(grant.amount for grant in some)
            for size in range(len(own) + 1)
            for some in itertools.combinations(own, size)
        )
    return {unit: amount for unit, amount in lacking.items() if amount}
