"""Step functions of time, and sets of minutes, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from reservation_credits.domain.spans import Minute, Span

Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

# Times and levels each fit in 31 bits, so that a pair of them sorts as one integer.
END_OF_TIME: Minute = 2**31 - 1
_LOW_BITS = 2**32 - 1
_BIAS = 2**31


def in_order(*times: Ints) -> Ints:
    """Each time once. This is several times faster than `np.unique`, which hashes first."""
    merged = np.sort(np.concatenate(times))
    return np.append(merged[:1], merged[1:][merged[1:] != merged[:-1]])


@dataclass(frozen=True, slots=True)
class Steps:
    """A level that is 0 until the first time, and from each time on is the level beside it."""

    times: Ints
    levels: Ints

    @classmethod
    def adding(cls, starts: Ints, ends: Ints, weights: Ints) -> "Steps":
        """The sum of the weights whose spans hold each minute."""
        events = np.concatenate([starts << 32 | _BIAS + weights, ends << 32 | _BIAS - weights])
        events.sort()
        times, levels = events >> 32, np.cumsum((events & _LOW_BITS) - _BIAS)
        last_at_its_time = np.flatnonzero(np.diff(times, append=-1))
        return cls(times[last_at_its_time], levels[last_at_its_time])

    def at(self, minutes: Ints) -> Ints:
        return np.append(0, self.levels)[np.searchsorted(self.times, minutes, side="right")]

    def shifted(self, minutes: int) -> "Steps":
        return Steps(self.times + minutes, self.levels)

    def lower(self, other: "Steps") -> "Steps":
        times = in_order(self.times, other.times)
        return Steps(times, np.minimum(self.at(times), other.at(times)))

    def at_least(self, level: int) -> "Minutes":
        crossings = np.flatnonzero(np.diff(self.levels >= level, prepend=False))
        return Minutes(self.times[crossings])

    def periods(self, span: Span) -> list[tuple[Span, int]]:
        inside = self.times[(self.times > span.start) & (self.times < span.end)]
        times = np.append(span.start, inside)
        levels = self.at(times)
        changes = np.flatnonzero(np.diff(levels, prepend=levels[0] - 1))
        starts = times[changes].tolist()
        ends = [*starts[1:], span.end]
        spans = map(Span, starts, ends)
        return list(zip(spans, levels[changes].tolist(), strict=True))


@dataclass(frozen=True, slots=True)
class Minutes:
    """A set of minutes, as the edges of its spans: start, end, start, end and so on."""

    edges: Ints

    @classmethod
    def of(cls, spans: Iterable[Span]) -> "Minutes":
        """The spans must be in order, and must not overlap."""
        return cls(np.array([t for span in spans for t in (span.start, span.end)], dtype=np.int64))

    def __and__(self, other: "Minutes") -> "Minutes":
        return self._stacked_on(other).at_least(2)

    def __or__(self, other: "Minutes") -> "Minutes":
        return self._stacked_on(other).at_least(1)

    def __contains__(self, minute: Minute) -> bool:
        return self.first_from(minute) == minute

    def spans(self) -> list[Span]:
        return list(map(Span, self.edges[::2].tolist(), self.edges[1::2].tolist()))

    def first_from(self, minute: Minute) -> Minute | None:
        passed = int(self.edges.searchsorted(minute, side="right"))
        if passed % 2:
            return minute
        return int(self.edges[passed]) if passed < len(self.edges) else None

    def last_until(self, minute: Minute) -> Minute | None:
        passed = int(self.edges.searchsorted(minute, side="right"))
        if passed % 2:
            return minute
        return int(self.edges[passed - 1]) - 1 if passed else None

    def _stacked_on(self, other: "Minutes") -> Steps:
        edges = np.concatenate([self.edges, other.edges])
        starts, ends = edges[::2], edges[1::2]
        return Steps.adding(starts, ends, np.ones_like(starts))
