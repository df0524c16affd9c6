"""The report as one HTML page that needs no script and no other file."""

import dataclasses
from collections.abc import Sequence
from datetime import datetime
from importlib import resources

from mako.template import Template  # type: ignore[import-untyped]

from reservation_credits.client.committee_models import (
    MonthSpending,
    Outcome,
    ProjectOutcome,
    Report,
    SiteSpending,
    UserSpending,
)
from reservation_credits.osc import text, values
from reservation_credits.osc.report import charts
from reservation_credits.osc.report.statement import Line

#: A project is behind if what it has used is under this share of an even burn.
SLOW_PACE = 0.5
#: The length of lists that single out a few projects or users.
SHORTLIST = 10
#: More projects than this go to the end of the page, so as not to bury the rest.
MOST_IN_PLACE = 25


@dataclasses.dataclass(frozen=True)
class Section:
    """All that the page says of one unit."""

    total: Outcome
    projects: list[ProjectOutcome]
    users: list[UserSpending]
    sites: list[SiteSpending]
    months: list[MonthSpending]
    statement: list[Line]

    @property
    def is_long(self) -> bool:
        return len(self.projects) > MOST_IN_PLACE

    @property
    def running_out(self) -> list[ProjectOutcome]:
        ending = [project for project in self.projects if project.runs_out]
        return sorted(ending, key=lambda project: project.runs_out or 0)

    @property
    def behind(self) -> list[ProjectOutcome]:
        slow = [each for each in self.projects if each.pace is not None and each.pace < SLOW_PACE]
        return sorted(slow, key=lambda project: -(project.available + project.expired))


def render(report: Report, statement: Sequence[Line] = ()) -> str:
    source = resources.files(__package__).joinpath("page.html.mako").read_text(encoding="utf-8")
    # Every expression is escaped, so no name can become markup by an oversight.
    template = Template(
        source,
        default_filters=["str", "printable", "h"],
        imports=["from reservation_credits.osc.text import printable"],
        strict_undefined=True,
    )
    names = {project.project_id: _name(project) for project in report.projects}
    page: str = template.render(
        sections=[_section(report, total, statement) for total in report.totals],
        only_project=next(iter(names.values())) if len(names) == 1 else None,
        period=f"{_day(report.start)} to {_day(report.end - values.MINUTE)}",
        as_of=text.time(report.as_of),
        charts=charts,
        name=_name,
        hours=_hours,
        day=_day,
        exact=lambda amount: f"{amount:,.2f}",
        percent=lambda share: "" if share is None else f"{share:.0%}",
        slow_pace=SLOW_PACE,
        shortlist=SHORTLIST,
    )
    return page


def _section(report: Report, total: Outcome, statement: Sequence[Line]) -> Section:
    unit = total.unit
    projects = [row for row in report.projects if row.unit == unit]
    return Section(
        total=total,
        projects=sorted(projects, key=lambda project: _name(project).casefold()),
        users=sorted((row for row in report.users if row.unit == unit), key=_most_booked),
        sites=sorted((row for row in report.sites if row.unit == unit), key=_most_booked),
        months=[row for row in report.months if row.unit == unit],
        statement=[line for line in statement if line.unit == unit],
    )


def _most_booked(row: UserSpending | SiteSpending) -> float:
    return -(row.used + row.reserved)


def _name(row: ProjectOutcome | UserSpending) -> str:
    return row.project_name or row.project_id


def _hours(amount: float) -> str:
    """Fractions of an hour matter only in small amounts."""
    return f"{text.rounded(amount, 0 if abs(amount) >= 10 else text.AMOUNT_PLACES):,}"


def _day(moment: datetime | None) -> str:
    return f"{moment.day} {moment:%b %Y}" if moment else ""
