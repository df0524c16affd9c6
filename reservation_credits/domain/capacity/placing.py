"""Whether needs fit in one span, and on which hosts, under a site's own way of placing."""

from collections.abc import Sequence
from dataclasses import replace

from reservation_credits.domain.capacity import stock, tight
from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.packing import fill
from reservation_credits.domain.capacity.steps import END_OF_TIME, Ints
from reservation_credits.domain.capacity.timeline import (
    WHOLE_CLAIM,
    Placer,
    Timeline,
)
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.inventory import ORDINARY_CLASSES
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.spans import Minute, Span


def place(window: Window, needs: Sequence[Need]) -> dict[int, Claim] | None:
    """Claims by the position of their need, in the order in which their leases must be made."""
    if not (placed := _counts(window, needs)):
        return None
    return {
        n: Claim(needs[n], window.span, window.fleet.placement(counts))
        for n, counts in placed.items()
    }


def fits(window: Window, needs: Sequence[Need]) -> bool:
    return bool(_counts(window, needs))


def _counts(window: Window, needs: Sequence[Need]) -> dict[int, Ints] | None:
    if window.timeline.placer is Placer.BLAZAR:
        return stock.place_in_turn(window, needs)
    return dict(enumerate(tight.place(window, needs) or ()))


def typical_claim(fleet: Fleet, need: Need, span: Span) -> Claim:
    """A claim to put a price on when there is no real slot: what an empty cloud would give."""
    if need.kind is not Kind.HOST:
        return Claim(need, span, {"": need.count})
    fit = fleet.fit(need)
    suitable = fit.suitable.nonzero()[0]
    least = suitable[fit.waste[suitable].argsort(kind="stable")[: need.count]]
    return Claim(need, span, {fleet.hosts[n].id: 1 for n in least.tolist()})


def keep_in_place(
    timeline: Timeline, claim: Claim, need: Need, span: Span, now: Minute
) -> Claim | None:
    """Change a claim without moving what it keeps. The timeline must not contain the claim."""
    kept = fill(timeline.fleet.counts(claim.hosts), need.at_most or need.count)
    ahead = Window(timeline, span.within(Span(now, END_OF_TIME)))
    if any((kept > Window(timeline, part).room(need)).any() for part in span.outside(claim.span)):
        return None
    # Blazar looks at the whole lease again, even to shorten it.
    if timeline.seen and need.kind is Kind.FLAVOR and (kept > stock.flavor_room(ahead, need)).any():
        return None
    if need.count > claim.need.count and (lacking := need.count - int(kept.sum())) > 0:
        others = ahead.after(need, kept)
        if need.affinity is not None:
            others.real[WHOLE_CLAIM] -= (kept > 0) != need.affinity
        if (added := tight.pick(others, replace(need, count=lacking))) is None:
            return None
        kept += added
    return Claim(need, span, timeline.fleet.placement(kept))


def shortages(window: Window, needs: Sequence[Need]) -> list[str]:
    """What there is too little of: resource classes, or "hosts" for whole ones."""
    fleet = window.fleet
    lacking = [need for need in needs if window.room(need).sum() < need.count]
    pressure: dict[str, float] = {}
    for need in lacking or needs:
        if need.kind is Kind.HOST:
            pressure["hosts"] = need.count / max(int(window.room(need).sum()), 0.5)
            continue
        for name, amount in need.resources.items():
            if name in fleet.row or name not in need.unseen:
                alone = replace(need, resources={name: amount})
                hosts = fleet.fit(need).suitable
                hosts = hosts if hosts.any() else fleet.fit(alone).suitable
                room = int(window.timeline.real_room(alone, window.real, hosts).sum())
                pressure[name] = pressure.get(name, 0) + need.count / max(room, 0.5)
    worst = max(pressure.values(), default=0)
    short = sorted(name for name, load in pressure.items() if load > 1 or load == worst)
    # A host that is out of GPUs is often out of cores too, but it is the GPUs that are wanted.
    return [name for name in short if name not in ORDINARY_CLASSES] or short
