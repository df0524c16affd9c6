"""Stock Blazar's choice of hosts, replayed for many starts at once.

Its order of hosts strands room in a way that no total foretells. So for each need that might go
first, the sieve works out which hosts that takes, and whether each other need fits in what is left.
For two needs that is nearly always the whole answer, at a small part of the cost of placing them.
"""

import numpy as np

from reservation_credits.domain.capacity.packing import fill
from reservation_credits.domain.capacity.rivals import Rivals
from reservation_credits.domain.capacity.steps import Ints, Mask, Minutes, in_order
from reservation_credits.domain.capacity.stock import fill_in_order
from reservation_credits.domain.needs import Kind
from reservation_credits.domain.spans import Minute

# Hosts times starts in one batch: enough to repay NumPy's overhead, and few enough for the cache.
_CELLS = 2**14
_FEWEST_STARTS = 24


class Sieve:
    """Cuts the candidates into pieces within which nothing changes, and tests those on demand."""

    def __init__(self, rivals: Rivals, candidates: Minutes) -> None:
        self._rivals = rivals
        self._hosts = int(rivals.hosts.sum())
        self._idle = rivals.idle.on(rivals.hosts)
        self._rooms = {each: each.by_host.on(rivals.hosts) for each in rivals.supplies}
        totals = (each.total.times for each in self._rooms)
        times = in_order(candidates.edges, self._idle.edges, *totals)
        inside = np.flatnonzero(candidates.edges.searchsorted(times, side="right") % 2)
        self._starts, self._ends = times[inside], times[inside + 1]
        self._tested = np.zeros(len(inside), dtype=bool)
        self._hopeful = np.ones(len(inside), dtype=bool)

    @staticmethod
    def suits(rivals: Rivals) -> bool:
        plain = all(need.affinity is None for need in rivals.needs)
        return plain and len(rivals.needs) > 1 and rivals.timeline.seen is not None

    def first(self, first: Minute, last: Minute) -> Minute | None:
        """The earliest start from `first` to `last` that passes."""
        piece = self._first_hopeful(self._pieces(first, last))
        return None if piece is None else max(first, int(self._starts[piece]))

    def last(self, first: Minute, last: Minute) -> Minute | None:
        piece = self._first_hopeful(self._pieces(first, last)[::-1])
        return None if piece is None else min(last, int(self._ends[piece]) - 1)

    def _pieces(self, first: Minute, last: Minute) -> Ints:
        begin = self._ends.searchsorted(first, side="right")
        return np.arange(int(begin), int(self._starts.searchsorted(last, side="right")))

    def _first_hopeful(self, pieces: Ints) -> int | None:
        while len(pieces := pieces[self._hopeful[pieces]]):
            if self._tested[pieces[0]]:
                return int(pieces[0])
            batch = np.sort(pieces[: max(_CELLS // self._hosts, _FEWEST_STARTS)])
            self._tested[batch], self._hopeful[batch] = True, self._passes(self._starts[batch])
        return None

    def _passes(self, starts: Ints) -> Mask:
        needs = self._rivals.needs
        tables = {each: lows.table(self._hosts, starts) for each, lows in self._rooms.items()}
        rooms = [tables[each] for each in self._rivals.supplies]
        busy = self._idle.table(self._hosts, starts) == 0
        passes = np.zeros(len(starts), dtype=bool)
        for n in range(len(needs)):
            taken = self._taken(n, rooms[n], busy)
            others = (other for other in range(len(needs)) if other != n)
            passes |= np.all([self._fits(n, taken, m, rooms[m]) for m in others], axis=0)
        return passes

    def _fits(self, taker: int, taken: Mask, loser: int, room: Ints) -> Mask:
        most = self._rivals.left_by(taker, loser)[self._rivals.hosts, None]
        left = np.where(taken, np.minimum(room, most), room) if most.any() else room * ~taken
        fits: Mask = left.sum(axis=0) >= self._rivals.needs[loser].count
        return fits

    def _taken(self, n: int, room: Ints, busy: Mask) -> Mask:
        """The hosts that a need gets if it goes first."""
        need = self._rivals.needs[n]
        if need.kind is not Kind.HOST:
            return fill_in_order(room, busy, need.count) > 0
        waste = self._rivals.timeline.fleet.fit(need).waste[self._rivals.hosts]
        order = waste.argsort(kind="stable")
        taken = np.empty(room.shape, dtype=bool)
        taken[order] = fill(room[order], need.count) > 0
        return taken
