"""Finding the times at which needs fit.

One pass over the timeline gives the starts at which each need would fit alone. For a single need
those are the answer. For several they are candidates, and each is tried by really placing them.
A miss brings in dearer ways of ruling candidates out, and the last resort is to try every change.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np

from reservation_credits.domain.capacity import stock
from reservation_credits.domain.capacity.placing import fits, place
from reservation_credits.domain.capacity.rivals import Rivals
from reservation_credits.domain.capacity.sieve import Sieve
from reservation_credits.domain.capacity.steps import Ints, Minutes
from reservation_credits.domain.capacity.supply import supply_on
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import Minute, Span

Slot: TypeAlias = dict[int, Claim]


class Search:
    def __init__(
        self, timeline: Timeline, rules: SiteRules, needs: Sequence[Need], duration: int
    ) -> None:
        self._timeline = timeline
        self._rules = rules
        self._needs = needs
        self._duration = duration
        self._weighed_by_class = False
        self._sieve: Sieve | None = None

    @cached_property
    def could_ever_fit(self) -> bool:
        return fits(self._rivals.vacant, self._needs)

    def at(self, start: Minute) -> Slot | None:
        return place(Window(self._timeline, Span(start, start + self._duration)), self._needs)

    def earliest(self, first: Minute, last: Minute) -> Slot | None:
        """The earliest slot that starts from `first` to `last`, both included."""
        start: Minute | None = first
        while start is not None and (start := self._candidates.first_from(start)) is not None:
            allowed = self._rules.end_from(start + self._duration) - self._duration
            if allowed > last:
                break
            if allowed != start:
                start = allowed
            elif slot := self.at(start):
                return slot
            else:
                start = self._hope_after(start, last)
        return None

    def latest(self, first: Minute, last: Minute) -> Slot | None:
        start: Minute | None = last
        while start is not None and (start := self._candidates.last_until(start)) is not None:
            allowed = self._rules.end_until(start + self._duration) - self._duration
            if allowed < first:
                break
            if allowed != start:
                start = allowed
            elif slot := self.at(start):
                return slot
            else:
                start = self._hope_before(start, first)
        return None

    def room(self, window: Window, need: Need) -> int:
        """How many of one need would fit in a window, were it alone."""
        room = int(window.room(need).sum())
        if self._timeline.seen and need.kind is Kind.FLAVOR:
            return min(room, int(stock.flavor_room(window, need).sum()))
        return room

    def last_end(self, start: Minute, limit: Minute) -> Minute:
        """The latest end, up to a limit, at which each need would still fit alone from a start."""
        timeline = self._timeline
        for need in self._needs:
            fit = timeline.fleet.fit(need)
            profile, room_in, suitable, margin = timeline.real, timeline.real_room, fit.suitable, 0
            if timeline.seen and need.kind is Kind.FLAVOR:
                profile, room_in, suitable = timeline.seen, timeline.seen_room, fit.seen_suitable
                margin = 1
            margin += timeline.cleaning
            columns = profile.columns(Span(start - timeline.cleaning, limit + margin))[0]
            hosts = profile.host_of[columns]
            room = room_in(need, profile.free.take(columns, axis=1), suitable[hosts])
            if (short := profile.first_below(columns, room, need.count)) is not None:
                limit = min(limit, short - margin)
            if limit <= start:
                break
        return limit

    def with_lesser_hosts(self, slot: Slot) -> Minutes:
        """The starts at which a slot might get less wasteful whole hosts than it has."""
        timeline, starts = self._timeline, Minutes.of(())
        for claim in (claim for claim in slot.values() if claim.need.kind is Kind.HOST):
            fit = timeline.fleet.fit(claim.need)
            has = fit.waste[timeline.fleet.counts(claim.hosts) > 0]
            for waste in np.unique(fit.waste[fit.suitable & (fit.waste < has.max())]):
                lesser = fit.suitable & (fit.waste <= waste)
                free = supply_on(lesser, timeline, claim.need, self._duration)
                starts |= free.at_least(int((has <= waste).sum()) + 1)
        return starts

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self._timeline, self._needs, self._duration)

    @cached_property
    def _candidates(self) -> Minutes:
        bounds = [*self._rivals.each_alone()]
        if len(bounds) > 1 and self.could_ever_fit:
            bounds += self._rivals.by_displacement()
        return reduce(Minutes.__and__, bounds)

    def _hope_after(self, miss: Minute, last: Minute) -> Minute | None:
        """Where to look on from. That is the miss itself if it is no longer a candidate."""
        while miss in self._candidates:
            if self._sieve and (hope := self._sieve.first(miss, last)) != miss:
                return hope
            if not self._narrow():
                later = self._turning_points.searchsorted(miss, side="right")
                return next(iter(self._turning_points[later : later + 1].tolist()), None)
        return miss

    def _hope_before(self, miss: Minute, first: Minute) -> Minute | None:
        while miss in self._candidates:
            if self._sieve and (hope := self._sieve.last(first, miss)) != miss:
                return hope
            if not self._narrow():
                earlier = self._turning_points.searchsorted(miss, side="right")
                return int(self._turning_points[earlier - 1]) - 1 if earlier else None
        return miss

    def _narrow(self) -> bool:
        """Bring in the next way of ruling candidates out, if any is left."""
        if not self.could_ever_fit:
            self._candidates = Minutes.of(())
        elif not self._sieve and Sieve.suits(self._rivals):
            self._sieve = Sieve(self._rivals, self._candidates)
        elif not self._weighed_by_class:
            self._weighed_by_class = True
            self._candidates = reduce(Minutes.__and__, self._rivals.by_class(), self._candidates)
        else:
            return False
        return True

    @cached_property
    def _turning_points(self) -> Ints:
        """The starts at which some claim comes into the window or leaves it."""
        timeline, fleet = self._timeline, self._timeline.fleet
        suits = [fleet.fit(need) for need in self._needs]
        points = []
        for profile, hosts, reach in (
            (timeline.real, [fit.suitable for fit in suits], self._duration - 1),
            (timeline.seen, [fit.seen_matching for fit in suits], self._duration),
        ):
            if profile:
                edges = profile.starts[np.any(hosts, axis=0)[profile.host_of]]
                points += [edges + timeline.cleaning, edges - reach - timeline.cleaning]
        return np.sort(np.concatenate(points))
