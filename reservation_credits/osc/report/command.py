"""`openstack credit report show`"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast

from osc_lib.exceptions import CommandError

from reservation_credits.client import committee_models as models
from reservation_credits.client.models import Model
from reservation_credits.osc import base, options
from reservation_credits.osc.report.statement import Line, statement

#: For each choice of --by, the report's list and its records.
_LISTS: dict[str, tuple[str, type[Model]]] = {
    "project": ("projects", models.ProjectOutcome),
    "user": ("users", models.UserSpending),
    "site": ("sites", models.SiteSpending),
    "month": ("months", models.MonthSpending),
    "unit": ("totals", models.Outcome),
}


class ShowReport(base.Lister):
    """Show what was granted, used, reserved and left to expire, in hours"""

    long_fields = ("project_id", "booking_id")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "Only this project (default: all that you may see)")
        parser.add_argument("--unit", metavar="<unit>", help="Only this unit")
        options.add_time(parser, "--start", "Start of the period, by default of this year")
        options.add_time(parser, "--end", "End of the period, by default a year after its start")
        rows = parser.add_mutually_exclusive_group()
        rows.add_argument(
            "--by", choices=_LISTS, help="What each row is for (default: project; unit for --html)"
        )
        rows.add_argument(
            "--statement", action="store_true", help="Explain a project's balance line by line"
        )
        parser.add_argument(
            "--html",
            metavar="<file>",
            type=Path,
            help="Also write the whole report to this file, as one page with charts",
        )

    def fields(self, args: argparse.Namespace) -> Sequence[str]:
        model = Line if args.statement else _LISTS[_by(args)][1]
        return sorted(model.__struct_fields__, key=lambda name: not name.startswith("project_"))

    def records(self, args: argparse.Namespace) -> Iterable[Model]:
        project, by = options.project(args), _by(args)
        # The totals come with any breakdown, and a statement needs to know its project.
        needed = "project" if by == "unit" else by
        report = self.client.reports.get(
            project_id=project,
            unit=args.unit,
            start=args.start,
            end=args.end,
            by=() if args.html else [cast("models.Breakdown", needed)],
        )
        projects = {row.project_id for row in report.projects}
        if args.statement and len(projects) > 1:
            raise CommandError("A statement is of one project. Name it with --project.")
        lines = []
        if len(projects) == 1 and (args.statement or args.html):
            lines = self._statement(report, projects.pop(), args.unit)
        if args.html:
            _write_page(args.html, report, lines)
        if not report.totals and args.formatter == "table":
            self.log.warning("No credit was granted or used in that period.")
        rows: Iterable[Model] = lines if args.statement else getattr(report, _LISTS[by][0])
        return rows

    def _statement(self, report: models.Report, project_id: str, unit: str | None) -> list[Line]:
        return statement(
            self.client.entries.list(project_id=project_id, unit=unit),
            self.client.grants.list(project_id=project_id, unit=unit),
            report.start,
            report.end,
        )


def _by(args: argparse.Namespace) -> str:
    return args.by or ("unit" if args.html else "project")


def _write_page(path: Path, report: models.Report, lines: Sequence[Line]) -> None:
    # `openstack help` loads every command, and should not wait for a template library.
    from reservation_credits.osc.report import page

    try:
        path.write_text(page.render(report, lines), encoding="utf-8")
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
