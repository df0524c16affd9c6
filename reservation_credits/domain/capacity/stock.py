"""The hosts that stock Blazar would choose, right or wrong.

It takes hosts in database order, those with a reservation in the window first. Whether its choice
really fits is for the caller to check.
"""

from collections.abc import Sequence
from itertools import islice, permutations

import numpy as np

from reservation_credits.domain.capacity import tight
from reservation_credits.domain.capacity.packing import fill
from reservation_credits.domain.capacity.steps import Ints, Mask
from reservation_credits.domain.capacity.timeline import (
    ANY_CLAIM,
    MAINTENANCE,
    VIRTUAL_CLAIM,
    WHOLE_CLAIM,
)
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.spans import ALWAYS

_ORDERS_TRIED = 6


def place_in_turn(window: Window, needs: Sequence[Need]) -> dict[int, Ints] | None:
    """Place each need as a lease of its own. The result is in the order in which to make them.

    Whole hosts go first, since their leases can be steered.
    """
    steered = [n for n, need in enumerate(needs) if need.kind is Kind.HOST]
    flavors = [n for n in range(len(needs)) if n not in steered]
    if len(flavors) > 1:
        room = {n: int(flavor_room(window, needs[n]).sum()) for n in flavors}
        if any(room[n] < needs[n].count for n in flavors):
            return None
        flavors.sort(key=room.__getitem__)
    orders = [[*steered, *order] for order in islice(permutations(flavors), _ORDERS_TRIED)]
    if steered and flavors:
        orders.append([*flavors, *steered])
    return next(filter(None, (_in_turn(window, needs, order) for order in orders)), None)


def _in_turn(window: Window, needs: Sequence[Need], order: list[int]) -> dict[int, Ints] | None:
    placed, windows = {}, {}
    for n in order:
        need = needs[n]
        counts = tight.pick(window, need) if need.kind is Kind.HOST else pick_flavor(window, need)
        if counts is None:
            return None
        placed[n], windows[n], window = counts, window, window.after(need, counts)
    # This comes last since it is dear and seldom fails. Steered leases pass by construction.
    chosen = (n for n in order if needs[n].kind is not Kind.HOST)
    return None if any((placed[n] > windows[n].room(needs[n])).any() for n in chosen) else placed


def flavor_room(window: Window, need: Need) -> Ints:
    room = window.seen_room(need)
    return room * 0 if meets_virtual_lease(window, need) else room


def meets_virtual_lease(window: Window, need: Need) -> bool:
    """One such lease on any host that Blazar looks at makes it refuse every flavor lease."""
    seen = window.seen
    if not seen[VIRTUAL_CLAIM].any():
        return False
    looked_at = window.fleet.fit(need).seen_matching & (seen[WHOLE_CLAIM] == 0)
    return bool(seen[VIRTUAL_CLAIM, looked_at].any())


def pick_flavor(window: Window, need: Need) -> Ints | None:
    if need.affinity is not None:
        return None
    return pick_in_order(flavor_room(window, need), window.seen[ANY_CLAIM] < 0, need.count)


def pick_in_order(room: Ints, preferred: Mask, count: int) -> Ints | None:
    return None if room.sum() < count else fill_in_order(room, preferred, count)


def fill_in_order(room: Ints, preferred: Mask, count: int) -> Ints:
    """There is a row for each host. Any columns are separate cases."""
    first = fill(room * preferred, count)
    rest = count - first.sum(axis=0)
    return first + fill(room * ~preferred, rest) if rest.any() else first


def pick_hosts(window: Window, need: Need, at_least: int, at_most: int) -> Ints | None:
    """Hosts that have no reservation at any time are used alone if there are enough of them."""
    free = window.fleet.fit(need).seen_matching & (window.real[ANY_CLAIM] == 0)
    unused = free & (window.timeline.real.lowest(ALWAYS)[ANY_CLAIM] == 0)
    room = (unused if unused.sum() >= at_least else free).astype(np.int64)
    return pick_in_order(room, ~unused, max(at_least, min(at_most, int(room.sum()))))


def steering(window: Window, claim: Claim, *, exactly: bool) -> tuple[Condition, ...]:
    """Conditions that keep a host lease to the hosts chosen for it, or to their equals.

    Equals cost the same, and leave Blazar some host to heal the lease with.
    """
    fleet = window.fleet
    allowed = fleet.counts(claim.hosts) > 0
    sizes = np.unique(fleet.totals[:, allowed], axis=1)
    if not exactly and sizes.shape[1] == 1:
        equal = (fleet.totals == sizes).all(axis=0) & (window.real[MAINTENANCE] == 0)
        allowed |= equal & fleet.fit(claim.need).suitable
    return tuple(Condition("id", "!=", host_id) for host_id in fleet.placement(~allowed * 1))
