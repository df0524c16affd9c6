"""This service's own choice of hosts: exact, snug, and sparing of scarce hosts."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from reservation_credits.domain.capacity.packing import pack
from reservation_credits.domain.capacity.steps import Ints
from reservation_credits.domain.capacity.timeline import ANY_CLAIM, MARKERS
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.spans import DAY

_MOST_TO_FIT_IN_TIME = 16  # a larger need takes most of what is free, so the choice gains little
_REACH = 4 * DAY
_HOST_SHARES = 2**24  # an instance takes one of these and a whole-host claim takes them all


def place(window: Window, needs: Sequence[Need]) -> list[Ints] | None:
    """How many of each need go on each host, if there is any way for all of them to fit."""
    if len(needs) == 1:
        counts = pick(window, needs[0])
        return None if counts is None else [counts]
    rooms = [window.room(need) for need in needs]
    if any(room.sum() < need.count for need, room in zip(needs, rooms, strict=True)):
        return None
    if any(_crowds_out(*pair) for pair in permutations(zip(needs, rooms, strict=True), 2)):
        return None
    return _greedily(window, needs, rooms) or _exactly(window, needs, rooms)


def pick(window: Window, need: Need) -> Ints | None:
    """Take the least wasteful hosts, and as few as possible, with the last in the snuggest gap.

    Instances that end together then free whole hosts, which is what larger flavors wait for.
    """
    room = window.room(need)
    hosts = (room >= (need.count if need.affinity else 1)).nonzero()[0]
    room, waste = room[hosts], window.fleet.fit(need).waste[hosts]
    if room.sum() < need.count:
        return None
    # Among equals, the host on which it leaves the least idle time to either side.
    slack = np.zeros_like(room)
    if need.kind is not Kind.HOST and need.count <= _MOST_TO_FIT_IN_TIME:
        slack = window.timeline.real.slack(window.span, hosts, _REACH)
    order = np.lexsort((slack, (waste << 32) - room))
    total = room[order].cumsum()
    filled = int(total.searchsorted(need.count))
    full, spare = order[:filled], order[filled:]
    rest = need.count - (total[filled - 1] if filled else 0)
    spare = spare[room[spare] >= rest]
    untouched = window.real[ANY_CLAIM, hosts[spare]] == 0
    last = spare[np.lexsort((slack[spare], room[spare], untouched, waste[spare]))[0]]
    counts = np.zeros(len(window.fleet), dtype=np.int64)
    counts[hosts[full]], counts[hosts[last]] = room[full], rest
    return counts


def _crowds_out(taker: tuple[Need, Ints], loser: tuple[Need, Ints]) -> bool:
    """Whether whole hosts leave too little, even if they are those that another misses least."""
    (takes, hosts), (loses, room) = taker, loser
    if takes.kind is not Kind.HOST:
        return False
    return bool(room.sum() - np.sort(room[hosts > 0])[: takes.count].sum() < loses.count)


def _greedily(window: Window, needs: Sequence[Need], rooms: Sequence[Ints]) -> list[Ints] | None:
    placed = {}
    for n in sorted(range(len(needs)), key=lambda n: int(rooms[n].sum())):
        if (counts := pick(window, needs[n])) is None:
            return None
        placed[n], window = counts, window.after(needs[n], counts)
    return [placed[n] for n in range(len(needs))]


def _exactly(window: Window, needs: Sequence[Need], rooms: Sequence[Ints]) -> list[Ints] | None:
    # Instances that must share a host are packed as one large one.
    bundles = np.array([need.count if need.affinity else 1 for need in needs])[:, None]
    sizes = np.hstack([window.timeline.real_use(need)[:-MARKERS] for need in needs]).T * bundles
    shares = [[_HOST_SHARES if need.kind is Kind.HOST else 1] for need in needs]
    free = np.vstack([window.real[:-MARKERS], np.full(len(window.fleet), _HOST_SHARES)])
    counts = [1 if need.affinity else need.count for need in needs]
    packed = pack(free, np.hstack([sizes, shares]), np.stack(rooms) // bundles, counts)
    return None if packed is None else list(packed * bundles)
