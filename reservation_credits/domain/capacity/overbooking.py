"""Checks of the first promise against claims that this service did not place itself."""

from collections.abc import Sequence

import numpy as np

from reservation_credits.domain.capacity.timeline import ANY_CLAIM, MARKERS, WHOLE_CLAIM, Timeline
from reservation_credits.domain.needs import Claim, Kind
from reservation_credits.domain.spans import Minute, Span


def overbooks(after: Timeline, claims: Sequence[Claim], since: Minute) -> bool:
    """Whether any host of the claims is past its capacity, in a timeline that includes them."""
    for claim in claims:
        span = Span(max(claim.span.start, since), claim.span.end)
        if not span.minutes:
            continue
        counts = after.fleet.counts(claim.hosts)
        free = after.real.lowest(span)[:, counts > 0]
        if claim.need.kind is Kind.HOST:
            if (free[ANY_CLAIM] < -1).any():
                return True
        elif free[WHOLE_CLAIM].any() or any(
            (free[row] < 0).any() for row, _ in after.fleet.fit(claim.need).amounts
        ):
            return True
    return False


def overbooked_segments(timeline: Timeline, since: Minute) -> list[tuple[str, Span, list[str]]]:
    """Each host and span in which the claims need more than there is, and of what."""
    profile, fleet = timeline.real, timeline.fleet
    short = profile.free[:-MARKERS] < 0
    shared = (profile.free[WHOLE_CLAIM] < 0) & (profile.free[ANY_CLAIM] < -1)
    found: list[tuple[str, Span, list[str]]] = []
    for column in np.flatnonzero(short.any(axis=0) | shared).tolist():
        host_id = fleet.hosts[profile.host_of[column]].id
        start, end = profile.starts[column : column + 2].tolist()
        classes = [fleet.classes[row] for row in np.flatnonzero(short[:, column])] or ["hosts"]
        if found and (found[-1][0], found[-1][1].end, found[-1][2]) == (host_id, start, classes):
            start = found.pop()[1].start
        found.append((host_id, Span(start, end), classes))
    return [segment for segment in found if segment[1].end > since]
