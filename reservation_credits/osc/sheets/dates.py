"""Dates in figures or in words, with or without a time."""

import calendar
import contextlib
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from reservation_credits.osc import values
from reservation_credits.osc.sheets.cells import Cell
from reservation_credits.osc.sheets.conventions import Convention

_ORDERS = ("dmy", "mdy", "ymd")
_YEARS = range(1970, 9999)
#: A two-digit year is believed only this near to the present.
_NEARBY_YEARS = 10

_CLOCK = re.compile(
    r"(?:t| at | )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)? ?(?P<offset>[-+]\d\d(?::?\d\d)?)?$"
)
_FIGURES = re.compile(r"(\d{4})(\d\d)(\d\d)")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_PART = re.compile(r"[0-9]+|[^-/.,' 0-9]+")
_MONTHS = {"sept": 9} | {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}
_FILLERS = {name.lower() for name in (*calendar.day_name, *calendar.day_abbr, "of", "the")}


def convention(cells: Iterable[Cell], order: str | None) -> Convention[date]:
    """Its values are dates, or datetimes where a cell gives the time."""
    return Convention(
        cells,
        _readings,
        option="--date-order",
        chosen=order,
        expected="a date. Write it like 2027-04-01 or 1 April 2027, or format the cell as a date",
    )


def as_start(when: date) -> datetime:
    if isinstance(when, datetime):
        return when.replace(second=0, microsecond=0)
    return datetime.combine(when, time(), UTC)


def as_end(when: date) -> datetime:
    """Return the first minute outside: a bare date includes its day, and 23:59:59 its minute."""
    start = as_start(when)
    if isinstance(when, datetime):
        return start if start == when else start + values.MINUTE
    return start + timedelta(days=1)


def _readings(cell: Cell) -> dict[str, date]:
    if isinstance(cell, datetime):
        # A date cell cannot tell midnight from no time at all.
        when = cell.date() if cell.time() == time() else cell.replace(tzinfo=UTC)
        return dict.fromkeys(_ORDERS, when) if when.year in _YEARS else {}
    text = str(cell).lower()
    clock = _CLOCK.search(text)
    days = _days(text[: clock.start()] if clock else text)
    try:
        return {order: _at(day, clock) if clock else day for order, day in days.items()}
    except ValueError:
        return {}


def _days(text: str) -> dict[str, date]:
    figures = _FIGURES.fullmatch(text)
    parts = figures.groups() if figures else _PART.findall(_ORDINAL.sub("", text))
    parts = [part for part in parts if part not in _FILLERS]
    is_worded = not "".join(parts).isdecimal()
    days = {}
    for order in _ORDERS:
        with contextlib.suppress(ValueError):
            days[order] = _day(**dict(zip(order, parts, strict=True)))
    # A leading year or a month's name is plain, and says nothing of how other dates are written.
    # Of the readings of 30-Sep-27, spreadsheets write only the first.
    if days and (is_worded or len(parts[0]) == 4):
        return dict.fromkeys(_ORDERS, next(iter(days.values())))
    return days


def _day(d: str, m: str, y: str) -> date:
    year = int(y) + 2000 if len(y) == 2 else int(y)
    is_far = len(y) == 2 and abs(year - values.now().year) > _NEARBY_YEARS
    if is_far or year not in _YEARS or len(d) > 2 or (len(m) > 2 and m not in _MONTHS):
        raise ValueError
    return date(year, _MONTHS.get(m) or int(m), int(d))


def _at(day: date, clock: re.Match[str]) -> datetime:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    if hour > 24:
        raise ValueError
    past_the_hour = datetime.fromisoformat(f"{day}T00{clock['rest']}{clock['offset'] or 'Z'}")
    return (past_the_hour + timedelta(hours=hour)).astimezone(UTC)
