"""How many of one need could be booked at each start, from one pass over the timeline."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reservation_credits.domain.capacity.profile import Lows
from reservation_credits.domain.capacity.steps import END_OF_TIME, Ints, Mask, Steps, in_order
from reservation_credits.domain.capacity.timeline import (
    MOST_ON_A_HOST,
    VIRTUAL_CLAIM,
    WHOLE_CLAIM,
    Timeline,
)
from reservation_credits.domain.needs import Kind, Need


class Supply:
    """Exact up to `enough`. The stages of the pass are kept, for weighing needs together."""

    def __init__(
        self, timeline: Timeline, need: Need, duration: int, enough: int = MOST_ON_A_HOST
    ) -> None:
        self._timeline = timeline
        self._need = need
        self._duration = duration
        self.enough = enough
        self._seen = timeline.seen if need.kind is not Kind.HOST else None

    @classmethod
    def of_each(cls, timeline: Timeline, needs: Sequence[Need], duration: int) -> list["Supply"]:
        """Needs that differ only in number share one."""
        enough = sum(need.count for need in needs)
        shapes = [(timeline.fleet.fit(n), n.affinity, n.affinity and n.count) for n in needs]
        shared = {
            shape: cls(timeline, need, duration, enough)
            for shape, need in zip(shapes, needs, strict=True)
        }
        return [shared[shape] for shape in shapes]

    @cached_property
    def room(self) -> Ints:
        """In each segment of the profile by which the need is placed."""
        timeline, need, seen = self._timeline, self._need, self._seen
        fit = timeline.fleet.fit(need)
        if not seen:
            return _real_room(fit.suitable, timeline, need, self.enough)
        room = timeline.seen_room(need, seen.free, fit.seen_suitable[seen.host_of])
        return np.minimum(room, self.enough)

    @cached_property
    def by_host(self) -> Lows:
        lows = seen_lows if self._seen else real_lows
        return lows(self._timeline, self.room, self._duration)

    @cached_property
    def total(self) -> Steps:
        return self.by_host.total()

    @cached_property
    def steps(self) -> Steps:
        """The total, less what stock Blazar would refuse or would over-book."""
        timeline, need, steps = self._timeline, self._need, self.total
        if not self._seen:
            return steps
        if self._seen.free[VIRTUAL_CLAIM].any():
            steps = steps.lower(_clear_of_virtual_leases(timeline, need, self._duration))
        if need.unseen or timeline.has_maintenance:
            hosts = timeline.fleet.fit(need).suitable
            steps = steps.lower(supply_on(hosts, timeline, need, self._duration, self.enough))
        return steps


def supply(timeline: Timeline, need: Need, duration: int) -> Steps:
    """For each start, how many of a need can be booked."""
    return Supply(timeline, need, duration).steps


def supply_on(
    hosts: Mask, timeline: Timeline, need: Need, duration: int, enough: int = MOST_ON_A_HOST
) -> Steps:
    """For each start, how many of a need really fit on some of the hosts that suit it."""
    return real_lows(timeline, _real_room(hosts, timeline, need, enough), duration).total()


def real_lows(timeline: Timeline, levels: Ints, duration: int) -> Lows:
    """The lowest level that a booking would meet, with its cleaning on either side."""
    cleaning = timeline.cleaning
    return timeline.real.sliding_lows(levels, duration + 2 * cleaning).shifted(cleaning)


def seen_lows(timeline: Timeline, levels: Ints, duration: int) -> Lows:
    """The same for stock Blazar, which also counts the minute in which the booking ends."""
    assert timeline.seen
    cleaning = timeline.cleaning
    return timeline.seen.sliding_lows(levels, duration + 1 + 2 * cleaning).shifted(cleaning)


def _real_room(hosts: Mask, timeline: Timeline, need: Need, enough: int) -> Ints:
    room = timeline.real_room(need, timeline.real.free, hosts[timeline.real.host_of])
    return (room >= need.count) * need.count if need.affinity else np.minimum(room, enough)


def _clear_of_virtual_leases(timeline: Timeline, need: Need, duration: int) -> Steps:
    """Zero wherever Blazar would meet a virtual lease. It skips hosts with a whole-host lease."""
    assert timeline.seen
    seen = timeline.seen
    shared = timeline.fleet.fit(need).seen_matching[seen.host_of] & (seen.free[WHOLE_CLAIM] == 0)
    looked_at, clear = (
        seen_lows(timeline, hosts.astype(np.int64), duration).total()
        for hosts in (shared, shared & (seen.free[VIRTUAL_CLAIM] == 0))
    )
    times = in_order(looked_at.times, clear.times)
    return Steps(times, (looked_at.at(times) == clear.at(times)) * np.int64(END_OF_TIME))
