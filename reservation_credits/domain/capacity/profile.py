"""What is free on every host at every time: one step function a host, in flat arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reservation_credits.domain.capacity.steps import END_OF_TIME, Ints, Mask, Steps
from reservation_credits.domain.spans import Minute, Span


class Use(NamedTuple):
    host: int
    start: Minute
    end: Minute
    amounts: Ints  # a column, with one amount a row


class Lows(NamedTuple):
    """A level on each host for each start: spans in order of host and time, with 0 between."""

    hosts: Ints
    starts: Ints
    ends: Ints
    levels: Ints

    @property
    def edges(self) -> Ints:
        return np.append(self.starts, self.ends)

    def total(self) -> Steps:
        return Steps.adding(self.starts, self.ends, self.levels)

    def shifted(self, minutes: int) -> "Lows":
        return self._replace(starts=self.starts + minutes, ends=self.ends + minutes)

    def on(self, hosts: Mask) -> "Lows":
        """For just some hosts, which are numbered afresh."""
        if hosts.all():
            return self
        kept = np.flatnonzero(hosts[self.hosts])
        numbers = (hosts.cumsum() - 1)[self.hosts[kept]]
        return Lows(numbers, self.starts[kept], self.ends[kept], self.levels[kept])

    def table(self, hosts: int, minutes: Ints) -> Ints:
        """A row for each host and a column for each of some minutes, which must be in order."""
        near = np.flatnonzero((self.starts <= minutes[-1]) & (self.ends > minutes[0]))
        rows = self.hosts[near] * len(minutes)
        edges = np.zeros(2 * len(near) + 2, dtype=np.int64)
        edges[1:-1:2] = rows + minutes.searchsorted(self.starts[near])
        edges[2::2] = rows + minutes.searchsorted(self.ends[near])
        edges[-1] = hosts * len(minutes)
        levels = np.zeros(len(edges) - 1, dtype=np.int64)
        levels[1::2] = self.levels[near]
        return levels.repeat(np.diff(edges)).reshape(hosts, len(minutes))


class Profile:
    """Immutable. A column of `free` is a segment: one host, from one time until its next.

    Segments are sorted by host and then time. Each host opens with a segment for minute 0 that
    nothing uses, which keeps a scan along the arrays from running on into a neighbour.
    """

    def __init__(self, keys: Ints, free: Ints, hosts: int, edits: int = 0) -> None:
        self._keys = keys
        self.free = free
        self._host_keys = np.arange(hosts, dtype=np.int64) << 32
        self._edits = edits

    @classmethod
    def empty(cls, capacity: Ints) -> "Profile":
        hosts = capacity.shape[1]
        keys = (np.arange(hosts, dtype=np.int64)[:, None] << 32 | np.arange(2)).ravel()
        return cls(keys, np.repeat(capacity, 2, axis=1), hosts)

    @cached_property
    def host_of(self) -> Ints:
        return self._keys >> 32

    @cached_property
    def starts(self) -> Ints:
        return self._keys & END_OF_TIME

    def less(self, uses: Sequence[Use]) -> "Profile":
        """A copy with the uses taken out of what is free. Negative amounts give back."""
        if not uses:
            return self
        bounds = [_key(use.host, time) for use in uses for time in (use.start, use.end)]
        keys, free = self._cut_at(np.array(sorted(set(bounds))))
        columns = iter(keys.searchsorted(bounds).tolist())
        for use, first, last in zip(uses, columns, columns, strict=True):
            free[:, first:last] -= use.amounts
        edits = self._edits + len(uses)
        if edits * 4 > len(keys):
            # Claims that came and went leave cuts that no longer separate anything.
            needed = np.flatnonzero(np.diff(free, prepend=0).any(axis=0) | (keys & END_OF_TIME < 2))
            keys, free, edits = keys[needed], free.take(needed, axis=1), 0
        return Profile(keys, free, len(self._host_keys), edits)

    def _cut_at(self, cuts: Ints) -> tuple[Ints, Ints]:
        before = self._keys.searchsorted(cuts, side="right") - 1
        new = self._keys[before] != cuts
        cuts, before = cuts[new], before[new]
        if len(cuts) > 64:
            keys = np.insert(self._keys, before + 1, cuts)
            return keys, self.free.take(self._keys.searchsorted(keys, side="right") - 1, axis=1)
        # Overlapping slices repeat the segment that each cut splits, at the speed of a plain copy.
        marks = before.tolist()
        ends = [*(mark + 1 for mark in marks), None]
        parts = list(map(slice, [0, *marks], ends))
        keys = np.concatenate([self._keys[part] for part in parts])
        keys[before + np.arange(1, len(cuts) + 1)] = cuts
        return keys, np.concatenate([self.free[:, part] for part in parts], axis=1)

    def columns(self, span: Span) -> tuple[Ints, Ints]:
        """The segments that a span touches, and where among them each host's begin."""
        start = min(max(span.start, 1), END_OF_TIME - 2)
        end = min(max(span.end, start + 1), END_OF_TIME)
        first = self._keys.searchsorted(self._host_keys | start, side="right") - 1
        counts = self._keys.searchsorted(self._host_keys | end) - first
        offsets = counts.cumsum() - counts
        columns = (first - offsets).repeat(counts)
        columns += np.arange(len(columns))
        return columns, offsets

    def lowest(self, span: Span) -> Ints:
        """What is free throughout a span, with a column for each host."""
        columns, offsets = self.columns(span)
        free = self.free.take(columns, axis=1)
        return free if len(columns) == len(offsets) else np.minimum.reduceat(free, offsets, axis=1)

    def running_lowest(self, span: Span) -> "Profile":
        """What has been free ever since the start of a span. It answers `at` within that span."""
        columns = self.columns(span)[0]
        free = self.free.take(columns, axis=1)
        # Each host lies below the last, so that one running minimum serves them all.
        depth = self.host_of[columns] * (np.ptp(free) if free.size else 0)
        free = np.minimum.accumulate(free - depth, axis=1) + depth
        return Profile(self._keys[columns], free, len(self._host_keys))

    def at(self, minute: Minute) -> Ints:
        keys = self._host_keys | _key(0, minute)
        return self.free.take(self._keys.searchsorted(keys, side="right") - 1, axis=1)

    def slack(self, span: Span, hosts: Ints, reach: int) -> Ints:
        """On each host, the minutes from a span back to the last change and on to the next."""
        last = self._keys.searchsorted(hosts << 32 | _key(0, span.start), side="right") - 1
        following = self.starts.take(
            self._keys.searchsorted(hosts << 32 | _key(0, span.end)), mode="wrap"
        )
        after = np.where(following, following - span.end, reach)
        slack: Ints = np.minimum(span.start - self.starts[last], reach) + np.minimum(after, reach)
        return slack

    def of_host(self, host: int, span: Span) -> list[tuple[Span, list[int]]]:
        """One host's segments within a span, each with what is free."""
        first = self._keys.searchsorted(_key(host, span.start), side="right") - 1
        last = self._keys.searchsorted(_key(host, span.end))
        starts = [span.start, *self.starts[first + 1 : last].tolist()]
        spans = map(Span, starts, [*starts[1:], span.end])
        return list(zip(spans, self.free[:, first:last].T.tolist(), strict=False))

    def first_below(self, columns: Ints, levels: Ints, wanted: int) -> Minute | None:
        """When the sum over hosts of the lowest level so far first falls below what is wanted."""
        hosts = self.host_of[columns]
        # Each host lies below the last, so that one running minimum serves them all.
        lowest = np.minimum.accumulate(levels - (hosts << 32))
        opening = np.diff(hosts, prepend=-1) > 0
        drops = np.where(opening, 0, -np.diff(lowest, prepend=0))
        spare = int(levels[opening].sum()) - wanted
        if spare < 0:
            return 0
        falls = np.sort(self.starts[columns[drops > 0]] << 32 | drops[drops > 0])
        fatal = int((falls & END_OF_TIME).cumsum().searchsorted(spare, side="right"))
        return int(falls[fatal] >> 32) if fatal < len(falls) else None

    def sliding_total(self, levels: Ints, length: int) -> Steps:
        """For each start, the sum over hosts of the lowest level in the next `length` minutes."""
        return self.sliding_lows(levels, length).total()

    def sliding_lows(self, levels: Ints, length: int) -> Lows:
        """For each host and start, the lowest level in the next `length` minutes.

        `levels` has one entry a segment. A segment sets a host's minimum for just those windows
        that touch it and reach no lower segment on either side, so each adds one weighted span.
        """
        levels = np.append(np.where(self.starts, levels, -1), -1)
        kept = np.flatnonzero(np.diff(levels, prepend=0))
        levels, starts = levels[kept], np.append(self.starts, 0)[kept]
        ends = np.append(np.where(starts[1:], starts[1:], END_OF_TIME), END_OF_TIME)
        positive = np.flatnonzero(levels > 0)
        left = _nearest(levels, positive, -1, np.greater)
        right = _nearest(levels, positive, 1, np.greater_equal)
        first = np.maximum(ends[left], starts[positive] - length + 1)
        last = np.minimum(ends[right - 1] - length + 1, ends[positive])
        real = np.flatnonzero(first < last)
        setting = positive[real]
        return Lows(self.host_of[kept[setting]], first[real], last[real], levels[setting])


def _key(host: int, time: Minute) -> int:
    return host << 32 | min(max(time, 1), END_OF_TIME - 1)


def _nearest(levels: Ints, origins: Ints, direction: int, passes: np.ufunc) -> Ints:
    """From each origin, the nearest index in a direction whose level it does not pass over."""
    pointer = np.arange(direction, len(levels) + direction)
    moving, own, reached = origins, levels[origins], origins + direction
    # Indexing by a mask this irregular is several times slower than by positions.
    while len(onward := passes(levels[reached], own).nonzero()[0]):
        # Whatever the neighbour has passed over can be passed over too.
        moving, own, reached = moving[onward], own[onward], pointer[reached[onward]]
        pointer[moving] = reached
    return pointer[origins]
