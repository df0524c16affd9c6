"""The committee's questions: who used what, why a balance is as it is, and what can be awarded."""

from collections import Counter

from reservation_credits.domain import awards, months, supply
from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.ledger import Entry
from reservation_credits.domain.reporting import Report
from reservation_credits.domain.spans import ALWAYS, Minute, Span, split
from reservation_credits.services.core import Core
from reservation_credits.services.prices import require_unit
from reservation_credits.services.store import Page

_MOST_YEARS = 10


class Reports:
    def __init__(self, core: Core) -> None:
        self._core = core

    def period(self, start: Minute | None, end: Minute | None) -> Span:
        start = months.start_of_year(self._core.minute()) if start is None else start
        period = Span(start, months.months_later(start, 12) if end is None else end)
        if not start < period.end <= months.months_later(start, 12 * _MOST_YEARS):
            raise InvalidInput("end", f"it must be after the start, by at most {_MOST_YEARS} years")
        return period

    def report(
        self, period: Span, project_id: str | None, unit: str | None, *, by_month: bool = True
    ) -> Report:
        # As in a balance, a minute counts as used once it has begun.
        report = Report(period, self._core.minute() + 1)
        filters = {"project_id": project_id, "unit": unit}
        with self._core.store.snapshot() as records:
            if unit is not None:
                require_unit(records, unit)
            grants = records.ledger.grants_during(period, **filters)
            report.add_grants(grants)
            report.add_spending(records.spending.by_user_and_site(period, report.now, **filters))
            if by_month:
                whole = months.calendar_periods(period)
                pieces = (piece for month in whole for piece in split(month, [report.now]))
                charged = {piece: records.spending.by_unit(piece, **filters) for piece in pieces}
                report.add_months(whole, charged, grants)
        return report

    def statement(
        self, page: Page, project_id: str, unit: str | None, at: Minute | None
    ) -> list[tuple[Entry, Ticks]]:
        """The entries of the grants valid at a time, each with its unit's balance after it."""
        at = self._core.minute() if at is None else at
        with self._core.store.snapshot() as records:
            grants = records.ledger.grants_during(
                Span(at, at + 1), project_id=project_id, unit=unit
            )
            ids = [grant.id for grant in grants]
            entries = records.ledger.entries(page, grant_ids=ids, project_id=project_id)
            balances: Counter[str] = Counter()
            if page.marker is not None:
                balances = records.spending.balances_after(int(page.marker), ids)
        lines = []
        for entry in entries:
            balances[entry.unit] += entry.amount
            lines.append((entry, balances[entry.unit]))
        return lines

    def supply(
        self, period: Span, step_months: int | None, unit: str | None, cut: supply.Cut
    ) -> supply.Comparison:
        periods = months.calendar_periods(period, step_months) if step_months else [period]
        supplies: dict[Span, Counter[str]] = {span: Counter() for span in periods}
        with self._core.store.read() as records:
            if unit is not None:
                require_unit(records, unit)
            # An award is cut as a whole, so its parts outside the period are needed too.
            grants = records.ledger.grants_during(ALWAYS, unit=unit)
            sites, windows = self._core.open_sites(records), records.sites.windows()
        for name, site in sites.items():
            own = [window for window in windows if window.site == name]
            for span, total in supplies.items():
                total.update(supply.of_site(site, own, span))
        return supply.compare(awards.gather(grants), cut, supplies, unit)
