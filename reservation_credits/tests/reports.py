"""Made-up reports, for testing how they are shown."""

import random
from datetime import UTC, datetime, timedelta

from reservation_credits.client import committee_models as models

START, AS_OF, END = (
    datetime(*day, tzinfo=UTC) for day in ((2027, 1, 1), (2027, 8, 1), (2028, 1, 1))
)
_AMOUNTS = ("granted", "used", "reserved", "expired", "available")
_SHARE_GONE = 7 / 12


def report(names, units=("cpu-hours", "gpu-hours")):
    """Return a year's report in its eighth month, with a project and a user of each name."""
    dice = random.Random(1)
    projects = [_project(name, unit, dice) for name in names for unit in units]
    totals = [_total(unit, projects) for unit in units if names]
    return models.Report(
        start=START,
        end=END,
        as_of=AS_OF,
        totals=totals,
        projects=projects,
        users=[
            models.UserSpending(
                each.project_id, each.project_name, each.project_name, each.unit, each.used, 0
            )
            for each in projects
        ],
        sites=[
            models.SiteSpending("north", each.unit, each.used, each.reserved) for each in totals
        ],
        months=[_month(number, total) for total in totals for number in range(1, 13)],
    )


def _project(name, unit, dice):
    granted = dice.randrange(1, 200) * (10_000 if unit == "cpu-hours" else 100)
    used, reserved, expired = (granted * dice.uniform(0, most) for most in (0.8, 0.1, 0.1))
    available, pace = granted - used - reserved - expired, used / granted / _SHARE_GONE
    runs_out = AS_OF + timedelta(days=212 * available / used) if pace > 1 else None
    return models.ProjectOutcome(
        unit, granted, used, reserved, expired, available, pace, runs_out, f"id-{name}", name
    )


def _total(unit, projects):
    sums = {
        name: sum(getattr(each, name) for each in projects if each.unit == unit)
        for name in _AMOUNTS
    }
    pace = sums["used"] / sums["granted"] / _SHARE_GONE
    return models.Outcome(unit=unit, pace=pace, runs_out=None, **sums)


def _month(number, total):
    return models.MonthSpending(
        month=f"2027-{number:02}",
        unit=total.unit,
        granted=total.granted / 12,
        used=total.used * number / 28 if number < 8 else 0,
        reserved=total.reserved / 2 if number in (8, 9) else 0,
        expired=total.expired / 2 if number in (3, 6) else 0,
    )
