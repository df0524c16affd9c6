"""Time: whole UTC minutes since the epoch, in half-open spans."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

Minute: TypeAlias = int

HOUR = 60
DAY = 24 * HOUR
EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
FOREVER: Minute = (dt.datetime.max.replace(tzinfo=dt.UTC) - EPOCH) // dt.timedelta(minutes=1)


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start: Minute
    end: Minute

    @property
    def minutes(self) -> int:
        return max(0, self.end - self.start)

    def __contains__(self, minute: Minute) -> bool:
        return self.start <= minute < self.end

    def __str__(self) -> str:
        return f"{spoken(self.start)} to {spoken(self.end)}"

    def overlaps(self, other: "Span") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def within(self, other: "Span") -> "Span":
        """The part shared with the other span, which may have no minutes."""
        return Span(max(self.start, other.start), min(self.end, other.end))

    def outside(self, other: "Span") -> list["Span"]:
        before = Span(self.start, min(self.end, other.start))
        after = Span(max(self.start, other.end), self.end)
        return [part for part in (before, after) if part.minutes]

    def widened(self, margin: int) -> "Span":
        return Span(self.start - margin, self.end + margin)


ALWAYS = Span(0, FOREVER)


def hull(spans: Iterable[Span]) -> Span:
    spans = list(spans)
    return Span(min(s.start for s in spans), max(s.end for s in spans))


def split(span: Span, cuts: Iterable[Minute]) -> list[Span]:
    if not span.minutes:
        return []
    edges = sorted({span.start, span.end, *(cut for cut in cuts if cut in span)})
    return [Span(start, end) for start, end in pairwise(edges)]


def stack(layers: Iterable[tuple[Span, int]]) -> list[tuple[Span, int]]:
    """Add up overlapping levels into consecutive ones, leaving out the stretches at zero."""
    steps: dict[Minute, int] = defaultdict(int)
    for span, level in layers:
        if span.minutes:
            steps[span.start] += level
            steps[span.end] -= level
    stacked, level = [], 0
    for start, end in pairwise(sorted(minute for minute, step in steps.items() if step)):
        level += steps[start]
        if level:
            stacked.append((Span(start, end), level))
    return stacked


def minute_of(moment: dt.datetime) -> Minute:
    """The minute that holds a moment, which is in UTC unless it has an offset."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=dt.UTC)
    return (aware - EPOCH) // dt.timedelta(minutes=1)


def moment_of(minute: Minute) -> dt.datetime:
    return EPOCH + dt.timedelta(minutes=minute)


def spoken(minute: Minute) -> str:
    """A time as it stands in a sentence."""
    return f"{moment_of(minute):%Y-%m-%d %H:%M} UTC"


def spoken_length(minutes: int) -> str:
    days, hours = divmod(minutes // HOUR, 24)
    parts = ((days, "d"), (hours, "h"), (minutes % HOUR, "m"))
    return "".join(f"{n}{unit}" for n, unit in parts if n) or "0m"
