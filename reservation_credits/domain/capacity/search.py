"""Finding the times at which needs fit.

One pass over the timeline gives the starts at which each need would fit alone. For a single need
those are the answer. For several they are candidates, and each is tried by really placing them.
"""

import math
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np

from reservation_credits.domain.capacity import stock
from reservation_credits.domain.capacity.placing import place
from reservation_credits.domain.capacity.steps import END_OF_TIME, Ints, Mask, Minutes, Steps
from reservation_credits.domain.capacity.timeline import (
    MOST_ON_A_HOST,
    VIRTUAL_CLAIM,
    WHOLE_CLAIM,
    Timeline,
)
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.spans import Minute, Span

Slot: TypeAlias = dict[int, Claim]


def supply(timeline: Timeline, need: Need, duration: int, enough: int = MOST_ON_A_HOST) -> Steps:
    """For each start, how many of a need can be booked. Exact up to `enough`."""
    seen, fit = timeline.seen, timeline.fleet.fit(need)
    if not seen or need.kind is Kind.HOST:
        return supply_on(fit.suitable, timeline, need, duration, enough)
    length = duration + 1 + 2 * timeline.cleaning
    room = timeline.seen_room(need, seen.free, fit.seen_suitable[seen.host_of])
    steps = seen.sliding_total(np.minimum(room, enough), length)
    if seen.free[VIRTUAL_CLAIM].any():
        steps = steps.lower(_clear_of_virtual_leases(timeline, need, length))
    steps = steps.shifted(timeline.cleaning)
    if need.unseen or timeline.has_maintenance:
        steps = steps.lower(supply_on(fit.suitable, timeline, need, duration, enough))
    return steps


def supply_on(
    hosts: Mask, timeline: Timeline, need: Need, duration: int, enough: int = MOST_ON_A_HOST
) -> Steps:
    """For each start, how many of a need really fit on some of the hosts that suit it."""
    real = timeline.real
    room = timeline.real_room(need, real.free, hosts[real.host_of])
    room = (room >= need.count) * need.count if need.affinity else np.minimum(room, enough)
    return real.sliding_total(room, duration + 2 * timeline.cleaning).shifted(timeline.cleaning)


def _clear_of_virtual_leases(timeline: Timeline, need: Need, length: int) -> Steps:
    """Zero wherever Blazar would meet a virtual lease. It skips hosts with a whole-host lease."""
    assert timeline.seen
    seen = timeline.seen
    shared = timeline.fleet.fit(need).seen_matching[seen.host_of] & (seen.free[WHOLE_CLAIM] == 0)
    looked_at = seen.sliding_total(shared.astype(np.int64), length)
    clear = seen.sliding_total((shared & (seen.free[VIRTUAL_CLAIM] == 0)).astype(np.int64), length)
    times = np.union1d(looked_at.times, clear.times)
    return Steps(times, (looked_at.at(times) == clear.at(times)) * np.int64(END_OF_TIME))


class Search:
    def __init__(
        self, timeline: Timeline, rules: SiteRules, needs: Sequence[Need], duration: int
    ) -> None:
        self._timeline = timeline
        self._rules = rules
        self._needs = needs
        self._duration = duration
        self._narrowed = False

    @cached_property
    def could_ever_fit(self) -> bool:
        return place(Window(self._timeline.emptied(), Span(1, 2)), self._needs) is not None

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
                self._narrow()
                later = self._turning_points.searchsorted(start, side="right")
                start = next(iter(self._turning_points[later : later + 1].tolist()), None)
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
                self._narrow()
                earlier = self._turning_points.searchsorted(start, side="right")
                start = int(self._turning_points[earlier - 1]) - 1 if earlier else None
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
    def _candidates(self) -> Minutes:
        each = (
            supply(self._timeline, need, self._duration, need.count).at_least(need.count)
            for need in self._needs
        )
        return reduce(Minutes.__and__, each)

    def _narrow(self) -> None:
        """After a miss, drop the starts at which the needs together want more than is free."""
        if self._narrowed:
            return
        self._narrowed = True
        if not self.could_ever_fit:
            self._candidates = Minutes.of(())
            return
        timeline, fleet = self._timeline, self._timeline.fleet
        for name in fleet.classes:
            users = [n for n in self._needs if n.kind is not Kind.HOST and name in n.resources]
            if len(users) < 2:
                continue
            grain = math.gcd(*(need.resources[name] for need in users))
            wanted = sum(need.resources[name] * need.count for need in users) // grain
            hosts = np.any([fleet.fit(need).suitable for need in users], axis=0)
            unit = Need(Kind.FLAVOR, 1, {name: grain})
            room = timeline.real_room(unit, timeline.real.free, hosts[timeline.real.host_of])
            if room.max() < MOST_ON_A_HOST:
                length = self._duration + 2 * timeline.cleaning
                steps = timeline.real.sliding_total(room, length).shifted(timeline.cleaning)
                self._candidates &= steps.at_least(wanted)

    @cached_property
    def _turning_points(self) -> Ints:
        """The starts at which some claim comes into the window or leaves it."""
        timeline, fleet = self._timeline, self._timeline.fleet
        fits = [fleet.fit(need) for need in self._needs]
        points = []
        for profile, hosts, reach in (
            (timeline.real, [fit.suitable for fit in fits], self._duration - 1),
            (timeline.seen, [fit.seen_matching for fit in fits], self._duration),
        ):
            if profile:
                edges = profile.starts[np.any(hosts, axis=0)[profile.host_of]]
                points += [edges + timeline.cleaning, edges - reach - timeline.cleaning]
        return np.sort(np.concatenate(points))
