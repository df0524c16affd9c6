"""Warnings that a project's credit is running out, or about to expire."""

import enum
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain.amounts import Ticks, spoken_amount
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.spans import DAY, Minute, spoken


class AlertKind(enum.StrEnum):
    SPENT = "spent"  # its level is a percentage
    EXPIRING = "expiring"  # its level is a number of days


@dataclass(frozen=True, slots=True)
class Levels:
    spent_percent: Sequence[int] = (80, 95, 100)
    expiry_days: Sequence[int] = (30, 7)


@dataclass(frozen=True, slots=True)
class Alert:
    project_id: str
    unit: str
    kind: AlertKind
    level: int
    end: Minute  # of the credit that it is about
    granted: Ticks
    spent: Ticks
    id: str = ""

    @property
    def topic(self) -> str:
        return f"{self.kind} {self.level} {self.end} {self.unit} {self.project_id}"

    def headline(self, project_name: str) -> str:
        if self.kind is AlertKind.SPENT:
            return f"{project_name} has spent {self.level}% of its {self.unit}"
        days = f"{self.level} day{'s' * (self.level != 1)}"
        return f"{project_name} has {self.unit} that expire within {days}"

    def detail(self) -> str:
        left, granted = (
            spoken_amount(amount, self.unit) for amount in (self.granted - self.spent, self.granted)
        )
        return f"Of {granted}, {left} are left to book for time until {spoken(self.end)}."


def due(
    current: Iterable[Grant], levels: Levels, now: Minute, raised: Iterable[Alert]
) -> list[Alert]:
    """The alerts that the grants valid now call for, and that have not been raised.

    One is raised again only after more credit has brought the project back under its level.
    Whoever finds an alert gives it the same id, so that the database lets only one of them send it.
    """
    earlier: dict[str, list[Alert]] = defaultdict(list)
    for alert in raised:
        earlier[alert.topic].append(alert)
    balances: dict[tuple[str, str], list[Grant]] = defaultdict(list)
    for grant in current:
        if not (grant.is_debt or grant.revoked):
            balances[grant.project_id, grant.unit].append(grant)
    found = []
    for grants in balances.values():
        for alert in (*_spent(grants, levels), *_expiring(grants, levels, now)):
            same = earlier[alert.topic]
            if all(_is_topped_up(each, alert) for each in same):
                name = f"alert {len(same)} {alert.topic}"
                found.append(replace(alert, id=str(uuid.uuid5(uuid.NAMESPACE_OID, name))))
    return found


def _is_topped_up(earlier: Alert, alert: Alert) -> bool:
    return alert.kind is AlertKind.SPENT and earlier.spent * 100 < alert.level * alert.granted


def _spent(grants: Sequence[Grant], levels: Levels) -> Iterator[Alert]:
    granted, spent = sum(g.amount for g in grants), sum(g.charged for g in grants)
    first, end = grants[0], max(grant.span.end for grant in grants)
    for level in sorted(set(levels.spent_percent)):
        if granted and spent * 100 >= level * granted:
            yield Alert(first.project_id, first.unit, AlertKind.SPENT, level, end, granted, spent)


def _expiring(grants: Sequence[Grant], levels: Levels, now: Minute) -> Iterator[Alert]:
    owner = grants[0].project_id, grants[0].unit
    for days in sorted(set(levels.expiry_days), reverse=True):
        granted: Counter[Minute] = Counter()
        spent: Counter[Minute] = Counter()
        for grant in grants:
            # It would be no news that a grant of a week expires within a month.
            if grant.span.start < grant.span.end - days * DAY <= now:
                granted[grant.span.end] += grant.amount
                spent[grant.span.end] += grant.charged
        for end in granted - spent:
            yield Alert(*owner, AlertKind.EXPIRING, days, end, granted[end], spent[end])
