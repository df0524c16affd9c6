"""A site's own limits on when bookings may lie."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from reservation_credits.domain.errors import AgainstSiteRule
from reservation_credits.domain.spans import (
    DAY,
    Minute,
    Span,
    minute_of,
    moment_of,
    spoken,
    spoken_length,
)

HORIZON = 5 * 366 * DAY  # no booking ends further ahead than this


@dataclass(frozen=True, slots=True)
class SiteRules:
    max_duration: int | None = None
    max_lead: int | None = None
    end_times: tuple[dt.time, ...] = ()
    time_zone: str = "UTC"

    def last_start(self, now: Minute, duration: int) -> Minute:
        if self.max_duration and duration > self.max_duration:
            return now - 1
        return now + min(HORIZON - duration, self.max_lead or HORIZON)

    def last_end(self, now: Minute, start: Minute) -> Minute:
        return self.end_until(min(now + HORIZON, start + (self.max_duration or 2 * HORIZON)))

    def end_from(self, minute: Minute) -> Minute:
        """The first allowed end at or after a minute."""
        return min(end for end in self._ends_around(minute, minute) if end >= minute)

    def end_until(self, minute: Minute) -> Minute:
        """The last allowed end at or before a minute."""
        return max(end for end in self._ends_around(minute, minute) if end <= minute)

    def ends_between(self, first: Minute, last: Minute) -> list[Minute]:
        """The allowed ends from `first` to `last`, at a site that has end times."""
        return sorted({end for end in self._ends_around(first, last) if first <= end <= last})

    def objection(
        self, span: Span, now: Minute, before: Span | None = None
    ) -> AgainstSiteRule | None:
        """What is wrong with a span. A booking that is changing may keep what it had `before`."""
        longest = max(self.max_duration or span.minutes, before.minutes if before else 0)
        if span.minutes > longest:
            return AgainstSiteRule(
                f"A booking here lasts at most {spoken_length(self.max_duration or 0)}.",
                ["max_duration"],
            )
        furthest = max(now + (self.max_lead or span.start), before.start if before else 0)
        if span.start > furthest:
            return AgainstSiteRule(
                f"A booking here starts at most {spoken_length(self.max_lead or 0)} ahead.",
                ["max_lead"],
            )
        if (end := self.end_from(span.end)) != span.end and not (before and before.end == span.end):
            times = " or ".join(f"{time:%H:%M}" for time in self.end_times)
            return AgainstSiteRule(
                f"A booking here ends at {times} {self.time_zone}, such as {spoken(end)}.",
                ["allowed_end_times"],
            )
        return None

    def _ends_around(self, first: Minute, last: Minute) -> Iterator[Minute]:
        """A time that the clocks skip lies that much later, and one that they repeat comes once."""
        if not self.end_times:
            yield first
            return
        zone = ZoneInfo(self.time_zone)
        today, last_day = (moment_of(t).astimezone(zone).date() for t in (first, last))
        # Yesterday's only end may have been skipped into today.
        for days in range(-2, (last_day - today).days + 2):
            for time in self.end_times:
                yield minute_of(dt.datetime.combine(today + dt.timedelta(days), time, zone))
