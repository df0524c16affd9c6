"""The snuggest fit first, so that long stretches on idle hosts stay whole for large bookings."""

from collections.abc import Iterator

import numpy as np

from reservation_credits.domain.capacity.steps import Mask
from reservation_credits.domain.capacity.timeline import ANY_CLAIM, MAINTENANCE, Timeline
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.offers import Offer, Wish
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import DAY, Minute, Span
from reservation_credits.rankings.measured import Measured, starts_in_reach

LONGEST_GAP = DAY  # a longer one is as good as an empty host


class LeastFragmenting(Measured):
    def measure(self, offer: Offer, site: Site) -> float:
        """The idle minutes that it takes on its hosts, and those that it leaves on either side."""
        timeline, span = site.timeline, offer.span.widened(site.timeline.cleaning)
        reach = span.widened(LONGEST_GAP)
        columns, offsets = timeline.real.columns(reach)
        busy = _busy(timeline)[columns]
        starts = timeline.real.starts[columns]
        ends = np.roll(starts, -1)
        ends[offsets - 1] = reach.end

        inside = np.clip(ends, span.start, span.end) - np.clip(starts, span.start, span.end)
        before = np.where(busy & (starts < span.start), span.start - ends, LONGEST_GAP)
        after = np.where(busy & (ends > span.end), starts - span.end, LONGEST_GAP)
        idle = np.add.reduceat(inside * ~busy, offsets)
        for gap in (before, after):
            idle += np.minimum.reduceat(gap, offsets).clip(0)
        hosts = {timeline.fleet.index[host] for claim in offer.claims for host in claim.hosts}
        return int(idle[list(hosts)].sum())

    def promising_starts(self, wish: Wish, site: Site) -> Iterator[Minute]:
        """The first chance to share hosts that are in use, to follow a booking, and to lead one."""
        timeline, reach, duration = site.timeline, starts_in_reach(wish), wish.span.minutes
        real, need = timeline.real, max(wish.needs, key=lambda need: need.count)
        suitable, busy = timeline.fleet.fit(need).suitable[real.host_of], _busy(timeline)
        if shared := _first_shared(timeline, need, suitable & busy, duration, reach):
            yield shared
        was_busy = np.roll(busy, 1) & (real.starts > 0)
        for starts in (
            real.starts[suitable & was_busy & ~busy] + timeline.cleaning,
            real.starts[suitable & busy & ~was_busy] - timeline.cleaning - duration,
        ):
            if len(starts := starts[(starts >= reach.start) & (starts < reach.end)]):
                yield int(starts.min())


def _busy(timeline: Timeline) -> Mask:
    busy: Mask = (timeline.real.free[ANY_CLAIM] < 0) | (timeline.real.free[MAINTENANCE] < 0)
    return busy


def _first_shared(
    timeline: Timeline, need: Need, segments: Mask, duration: int, reach: Span
) -> Minute | None:
    if need.kind is Kind.HOST:
        return None
    room = np.minimum(timeline.real_room(need, timeline.real.free, segments), need.count)
    start = timeline.real.sliding_total(room, duration).at_least(need.count).first_from(reach.start)
    return start if start and start in reach else None
