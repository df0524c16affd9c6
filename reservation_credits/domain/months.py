"""Months and quarters, in UTC."""

import calendar
import datetime as dt
from collections.abc import Iterator
from itertools import count

from reservation_credits.domain.spans import FOREVER, Minute, Span, minute_of, moment_of

MONTHS_IN = {"months": 1, "quarters": 3, "years": 12}


def months_later(minute: Minute, months: int) -> Minute:
    """The same day and time, or the last day of a month that is too short for it."""
    moment = moment_of(minute)
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    if year > dt.MAXYEAR:
        return FOREVER
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return minute_of(moment.replace(year=year, month=month + 1, day=day))


def steps(span: Span, months: int) -> Iterator[Span]:
    """Whole steps from the span's start, the last of which may run past its end."""
    start = span.start
    for n in count(1):
        if start >= span.end:
            return
        end = months_later(span.start, n * months)
        yield Span(start, end)
        start = end


def calendar_periods(span: Span, months: int = 1) -> list[Span]:
    """The span, cut where the calendar's months, quarters or years begin."""
    whole = steps(Span(start_of_year(span.start), span.end), months)
    return [step.within(span) for step in whole if step.overlaps(span)]


def start_of_year(minute: Minute) -> Minute:
    return minute_of(dt.datetime(moment_of(minute).year, 1, 1, tzinfo=dt.UTC))
