"""What became of the credit in a period, and where its spending is heading."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.spans import Minute, Span


@dataclass(frozen=True, slots=True)
class Spending:
    """What one user's bookings at one site cost within the period."""

    project_id: str
    unit: str
    user_id: str
    site: str
    used: Ticks
    reserved: Ticks


@dataclass(slots=True)
class Tally:
    used: Ticks = 0
    reserved: Ticks = 0


@dataclass(slots=True)
class Outcome(Tally):
    """Credit that is only held counts as available, since it may yet be released."""

    expired: Ticks = 0
    available: Ticks = 0
    budget: Counter[Span] = field(default_factory=Counter)  # the grants' amounts

    @property
    def granted(self) -> Ticks:
        return self.used + self.reserved + self.expired + self.available

    def pace(self, period: Span, now: Minute) -> float | None:
        even = even_share(self.budget, period.within(Span(period.start, now)))
        return self.used / even if even else None

    def runs_out(self, period: Span, now: Minute) -> Minute | None:
        if not (self.used and self.budget):
            return None
        start = max(period.start, min(span.start for span in self.budget))
        end = min(period.end, max(span.end for span in self.budget))
        left = max(0, self.available + self.reserved)
        when = now + left * (now - start) // self.used
        return when if start < now and when < end else None


@dataclass(slots=True)
class Month(Tally):
    granted: Ticks = 0
    expired: Ticks = 0


@dataclass(frozen=True, slots=True)
class Report:
    """Each key ends with a unit. The minutes before `now` are used, and the rest reserved."""

    period: Span
    now: Minute
    totals: dict[str, Outcome] = field(default_factory=lambda: defaultdict(Outcome))
    projects: dict[tuple[str, str], Outcome] = field(default_factory=lambda: defaultdict(Outcome))
    users: dict[tuple[str, str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))
    sites: dict[tuple[str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))
    months: dict[tuple[Span, str], Month] = field(default_factory=dict)

    def add_grants(self, grants: Iterable[Grant]) -> None:
        for grant in grants:
            left = grant.amount - grant.charged
            if grant.is_debt and not left:
                continue
            has_expired = self._has_expired(grant)
            for outcome in self.totals[grant.unit], self.projects[grant.project_id, grant.unit]:
                outcome.expired += left if has_expired else 0
                outcome.available += 0 if has_expired else left
                if grant.amount:
                    outcome.budget[grant.span] += grant.amount

    def add_spending(self, spendings: Iterable[Spending]) -> None:
        for each in spendings:
            for tally in (
                self.totals[each.unit],
                self.projects[each.project_id, each.unit],
                self.users[each.project_id, each.user_id, each.unit],
                self.sites[each.site, each.unit],
            ):
                tally.used += each.used
                tally.reserved += each.reserved

    def add_months(
        self,
        months: Sequence[Span],
        charged: Mapping[Span, Mapping[str, Ticks]],
        grants: Iterable[Grant],
    ) -> None:
        """`charged` is by month, with the present one in two pieces that meet at `now`."""
        expired: Counter[tuple[str, Minute]] = Counter()
        for grant in filter(self._has_expired, grants):
            expired[grant.unit, grant.span.end - 1] += grant.amount - grant.charged
        for month in months:
            past, ahead = Span(month.start, self.now), Span(self.now, month.end)
            for unit, total in self.totals.items():
                self.months[month, unit] = Month(
                    charged.get(past.within(month), {}).get(unit, 0),
                    charged.get(ahead.within(month), {}).get(unit, 0),
                    even_share(total.budget, month),
                    sum(n for (u, last), n in expired.items() if u == unit and last in month),
                )

    def _has_expired(self, grant: Grant) -> bool:
        return grant.span.end < self.now and grant.span.end <= self.period.end


def even_share(amounts: Mapping[Span, Ticks], period: Span) -> Ticks:
    """What falls in a period if each amount is spread evenly over its span."""
    return sum(n * span.within(period).minutes // span.minutes for span, n in amounts.items())
