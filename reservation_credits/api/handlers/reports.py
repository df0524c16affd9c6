"""The report, a project's statement, and awards beside supply."""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta

from reservation_credits.api import fields, views
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Paged, Schema, Time, minute
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain import ledger, reporting
from reservation_credits.domain.amounts import Ticks, hours, ticks
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.months import MONTHS_IN
from reservation_credits.domain.spans import Span, moment_of
from reservation_credits.domain.supply import Cut

routes = Routes()

_BREAKDOWNS = ("project", "user", "site", "month")


class PeriodQuery(Schema, kw_only=True):
    start: Time | None = None
    end: Time | None = None
    unit: fields.Name | None = None

    def period(self, call: Call) -> Span:
        return call.use_cases.reports.period(minute(self.start), minute(self.end))


class ReportQuery(PeriodQuery, kw_only=True):
    project_id: fields.Name | None = None
    by: fields.Name = ",".join(_BREAKDOWNS)


class SupplyQuery(PeriodQuery, kw_only=True):
    step: Literal["months", "quarters", "years"] | None = None
    cut_percent: Annotated[float, Meta(ge=0, le=100)] = 0
    floor: fields.Hours = 0


class StatementQuery(Paged, kw_only=True):
    project_id: fields.Name | None = None
    unit: fields.Name | None = None
    at: Time | None = None


class Report(View):
    start: dt.datetime
    end: dt.datetime
    as_of: dt.datetime
    totals: list[dict[str, Any]]
    projects: list[dict[str, Any]]
    users: list[dict[str, Any]]
    sites: list[dict[str, Any]]
    months: list[dict[str, Any]]


class OneReport(View):
    report: Report


class Line(View):
    id: int
    created_at: dt.datetime
    unit: str
    kind: ledger.EntryKind
    amount: float
    balance: float
    reason: str
    actor: str
    grant_id: str
    booking_id: str | None


class Statement(View):
    lines: list[Line]
    links: list[Link]


class SupplyPeriod(View):
    unit: str
    start: dt.datetime
    end: dt.datetime
    supply: float
    granted: float
    granted_percent: float | None
    after_cut: float
    after_cut_percent: float | None


class CutAward(View):
    project_id: str
    project_name: str | None
    unit: str
    reference: str
    start: dt.datetime
    end: dt.datetime
    amount: float
    after_cut: float


class Supply(View):
    periods: list[SupplyPeriod]
    awards: list[CutAward]


class OneSupply(View):
    supply: Supply


@routes("GET", "/v1/report", "report:get")
def show_report(call: Call, query: ReportQuery) -> OneReport:
    by = set(query.by.split(","))
    if not by.issubset(_BREAKDOWNS):
        raise InvalidInput("by", f"expected some of {','.join(_BREAKDOWNS)}")
    project_id, period = call.project_or_widest(query.project_id), query.period(call)
    report = call.use_cases.reports.report(period, project_id, query.unit, by_month="month" in by)
    names = call.project_names({project_id for project_id, _ in report.projects})
    totals = [_outcome(unit, each, report) for unit, each in sorted(report.totals.items())]
    projects = [
        _project(id_, names) | _outcome(unit, each, report)
        for (id_, unit), each in (report.projects.items() if "project" in by else ())
    ]
    users = [
        _project(id_, names) | {"user_id": user_id} | _tally(unit, each)
        for (id_, user_id, unit), each in sorted(report.users.items() if "user" in by else ())
    ]
    sites = [
        {"site": site} | _tally(unit, each)
        for (site, unit), each in sorted(report.sites.items() if "site" in by else ())
    ]
    months = [
        {"month": f"{moment_of(span.start):%Y-%m}", "granted": hours(each.granted)}
        | _tally(unit, each)
        | {"expired": hours(each.expired)}
        for (span, unit), each in sorted(report.months.items())
    ]
    projects.sort(key=lambda line: (line["project_name"] or "", line["project_id"], line["unit"]))
    users.sort(key=lambda line: line["project_name"] or "")
    start, end, as_of = map(moment_of, (period.start, period.end, report.now - 1))
    return OneReport(Report(start, end, as_of, totals, projects, users, sites, months))


@routes("GET", "/v1/statement", "report:get")
def show_statement(call: Call, query: StatementQuery) -> Statement:
    project_id, at = call.project(query.project_id), minute(query.at)
    lines, links = call.page(
        query,
        lambda page: call.use_cases.reports.statement(page, project_id, query.unit, at),
        lambda line: line[0].id,
    )
    return Statement([_line(entry, balance) for entry, balance in lines], links)


@routes("GET", "/v1/supply", "supply:get")
def show_supply(call: Call, query: SupplyQuery) -> OneSupply:
    call.require(None)
    comparison = call.use_cases.reports.supply(
        query.period(call),
        MONTHS_IN[query.step] if query.step else None,
        query.unit,
        Cut(query.cut_percent, ticks(query.floor)),
    )
    names = call.project_names({terms.project_id for terms, _ in comparison.awards})
    periods = [
        SupplyPeriod(
            each.unit,
            moment_of(each.span.start),
            moment_of(each.span.end),
            hours(each.supply),
            hours(each.granted),
            _percent(each.granted, each.supply),
            hours(each.after_cut),
            _percent(each.after_cut, each.supply),
        )
        for each in comparison.periods
    ]
    awards = [
        CutAward(
            terms.project_id,
            names.get(terms.project_id),
            terms.unit,
            terms.reference,
            moment_of(terms.span.start),
            moment_of(terms.span.end),
            hours(terms.amount),
            hours(after_cut),
        )
        for terms, after_cut in comparison.awards
    ]
    return OneSupply(Supply(periods, awards))


def _project(project_id: str, names: Mapping[str, str]) -> dict[str, Any]:
    return {"project_id": project_id, "project_name": names.get(project_id)}


def _tally(unit: str, tally: reporting.Tally) -> dict[str, Any]:
    return {"unit": unit, "used": hours(tally.used), "reserved": hours(tally.reserved)}


def _outcome(unit: str, outcome: reporting.Outcome, report: reporting.Report) -> dict[str, Any]:
    pace = outcome.pace(report.period, report.now)
    runs_out = outcome.runs_out(report.period, report.now)
    return _tally(unit, outcome) | {
        "granted": hours(outcome.granted),
        "expired": hours(outcome.expired),
        "available": hours(outcome.available),
        "pace": None if pace is None else round(pace, 3),
        "runs_out": None if runs_out is None else moment_of(runs_out),
    }


def _line(entry: ledger.Entry, balance: Ticks) -> Line:
    return Line(
        entry.id,
        views.timestamp(entry.created_at),
        entry.unit,
        entry.kind,
        hours(entry.amount),
        hours(balance),
        entry.reason,
        entry.actor,
        entry.grant_id,
        entry.booking_id,
    )


def _percent(part: Ticks, whole: Ticks) -> float | None:
    return round(100 * part / whole, 1) if whole else None
