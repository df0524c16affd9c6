"""Exact packing of several kinds of instance on the same hosts, for when a greedy pass fails."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from reservation_credits.domain.capacity.steps import Ints, Mask

# The problem is NP-hard. Past this many table cells, a request counts as not fitting.
WORK_LIMIT = 20_000_000
_SMALLEST_TABLE = 2_000  # a table costs at least this much, however few cells it has
_IMPOSSIBLE = -(2**40)


def pack(free: Ints, sizes: Ints, rooms: Ints, counts: Sequence[int]) -> Ints | None:
    """Find how many of each kind to put on each host, or None if there is no way.

    `free` is rows by hosts, `sizes` kinds by rows, and `rooms`, like the result, kinds by hosts.
    """
    wanted = np.array(counts)
    useful = rooms > 0
    if _too_much(free, sizes, useful, wanted):
        return None

    # A host with room for only one kind loses nothing by taking all it can of that kind.
    contested = useful.sum(axis=0) > 1
    placed = np.stack([fill(room * ~contested, n) for room, n in zip(rooms, counts, strict=True)])
    wanted = wanted - placed.sum(axis=1)
    rooms = np.minimum(rooms, wanted[:, None]) * contested
    hosts = np.flatnonzero(rooms.any(axis=0))
    kinds = np.argsort(wanted, kind="stable")
    shares = _share_out(free[:, hosts].T, sizes[kinds], rooms[kinds][:, hosts].T, wanted[kinds])
    if shares is None:
        return None
    for kind, share in zip(kinds, shares.T, strict=True):
        placed[kind, hosts] += fill(share, wanted[kind])
    return placed


def fill(room: Ints, count: int | Ints) -> Ints:
    """Take up to `count` from the room, in the order given."""
    taken: Ints = np.minimum(room, np.maximum(count - room.cumsum(axis=0) + room, 0))
    return taken


def _too_much(free: Ints, sizes: Ints, useful: Mask, wanted: Ints) -> bool:
    """Cheap proofs that there is no way. Without one, every host must be tried to find that out."""
    for row in np.flatnonzero(sizes.any(axis=0)):
        able = useful[sizes[:, row] > 0].any(axis=0)
        grain = np.gcd.reduce(sizes[:, row])
        if (free[row, able] // grain).sum() < sizes[:, row] // grain @ wanted:
            return True
    # Measured in one kind, another takes at least as many as would fit inside it.
    for size in sizes:
        if len(rows := np.flatnonzero(size)):
            worth = (sizes[:, rows] // size[rows]).min(axis=1)
            able = useful[worth > 0].any(axis=0)
            if (free[rows] // size[rows, None]).min(axis=0)[able].sum() < worth @ wanted:
                return True
    return False


def _share_out(free: Ints, sizes: Ints, rooms: Ints, wanted: Ints) -> Ints | None:
    """Dynamic programming over hosts.

    A table has an axis for each kind but the last. A cell holds the most of the last kind that
    the hosts so far can take beside at least that many of the others.
    """
    shape = tuple(wanted[:-1] + 1)
    cells = max(math.prod(map(int, shape)), _SMALLEST_TABLE)
    if cells > WORK_LIMIT:
        return None
    tables = [np.full(shape, _IMPOSSIBLE)]
    tables[0].flat[0] = 0
    menus: list[list[tuple[int, ...]]] = []
    work = 0
    while tables[-1].flat[-1] < wanted[-1]:
        host = len(menus)
        if host == len(free):
            return None
        table = tables[-1].copy()
        menus.append([])
        for mix in _mixes(free[host].tolist(), sizes.tolist(), rooms[host].tolist()):
            if (work := work + cells) > WORK_LIMIT:
                return None
            axes = (np.maximum(np.arange(n) - k, 0) for n, k in zip(shape, mix, strict=False))
            np.maximum(table, tables[-1][np.ix_(*axes)] + mix[-1], out=table)
            menus[-1].append(mix)
        tables.append(table)

    shares = np.zeros_like(rooms)
    cell = wanted[:-1]
    for host in reversed(range(len(menus))):
        for mix in menus[host]:
            earlier = np.maximum(cell - mix[:-1], 0)
            if tables[host][tuple(earlier)] + mix[-1] == tables[host + 1][tuple(cell)]:
                shares[host], cell = mix, earlier
                break
    return shares


def _mixes(free: list[int], sizes: list[list[int]], rooms: list[int]) -> Iterator[tuple[int, ...]]:
    """Every mix of the kinds that one host can take, with as many of the last as fit."""
    size = sizes[0]
    most = min([rooms[0], *(max(f, 0) // s for f, s in zip(free, size, strict=True) if s)])
    if len(sizes) == 1:
        yield (most,)
        return
    for n in range(most + 1):
        left = [f - n * s for f, s in zip(free, size, strict=True)]
        for rest in _mixes(left, sizes[1:], rooms[1:]):
            yield (n, *rest)
