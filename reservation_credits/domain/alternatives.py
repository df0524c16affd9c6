"""Feasible variations of a wish. Each is placed and priced exactly as a booking would be."""

import contextlib
import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reservation_credits.domain import pricing
from reservation_credits.domain.capacity.placing import place
from reservation_credits.domain.capacity.search import Slot
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.errors import Unpriced
from reservation_credits.domain.inventory import ORDINARY_CLASSES, Flavor
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import Offer, OfferKind, Ranking, Verdict
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import HOUR, Span
from reservation_credits.domain.verdict import Judge

LATER_OFFERS = 3
OTHER_FLAVORS = 2
SHORTEST_OFFER = 10  # minutes
_FLAVORS_TRIED = 12


def find(
    judge: Judge,
    verdict: Verdict,
    kinds: Collection[OfferKind],
    ranking: Ranking,
    other_sites: Sequence[Site] = (),
) -> list[Offer]:
    finder = _Finder(judge, verdict, ranking, other_sites)
    offers: list[Offer] = []
    for kind in (kind for kind in OfferKind if kind in kinds):
        # A rate may run out, and what has no price cannot be offered.
        with contextlib.suppress(Unpriced):
            offers.extend(getattr(finder, kind)())
    sites = {site.name: site for site in (judge.site, *other_sites)}
    return sorted(
        offers, key=lambda o: (ranking.badness(o, judge.wish, sites[o.site]), not o.affordable)
    )


class _Finder:
    """Has a method for each kind of offer."""

    def __init__(
        self, judge: Judge, verdict: Verdict, ranking: Ranking, other_sites: Sequence[Site]
    ) -> None:
        self._judge = judge
        self._verdict = verdict
        self._ranking = ranking
        self._other_sites = other_sites
        self._site, self._wish = judge.site, judge.wish
        self._apart = max(self._wish.span.minutes, HOUR)
        self._span_is_allowed = not self._site.rules.objection(self._wish.span, judge.now)

    def later(self) -> list[Offer]:
        judge, start = self._judge, self._verdict.span.start
        first = start + (self._apart if self._verdict.slot else 1)
        offers: list[Offer] = []
        while len(offers) < LATER_OFFERS and (
            slot := judge.search.earliest(first, judge.last_start)
        ):
            offers.append(self._offer(OfferKind.LATER, slot))
            first = offers[-1].span.start + self._apart
            if not offers[-1].affordable:
                break
        if (offers and not offers[0].affordable) or (
            self._verdict.slot and self._verdict.shortfall
        ):
            slot = judge.earliest_affordable(start + 1, judge.last_start)
            # A slot that is free but no more affordable than the one asked for is no help.
            offers = [] if self._verdict.slot else offers
            offers += [self._offer(OfferKind.LATER, slot)] if slot else []
        for first in self._ranking.promising_starts(self._wish, self._site):
            slot = judge.search.earliest(max(first, start + 1), judge.last_start)
            if slot and all(abs(slot[0].span.start - o.span.start) >= HOUR for o in offers):
                offers.append(self._offer(OfferKind.LATER, slot))
        return offers

    def earlier(self) -> Iterator[Offer]:
        judge = self._judge
        last = self._wish.span.start - (self._apart if self._verdict.slot else 1)
        last = min(last, judge.last_start)
        if last >= judge.now and (slot := judge.search.latest(judge.now, last)):
            yield self._offer(OfferKind.EARLIER, slot)

    def shorter(self) -> Iterator[Offer]:
        start, rules = self._wish.span.start, self._site.rules
        if start > rules.last_start(self._judge.now, 1):
            return
        last = min(self._wish.span.end - 1, rules.last_end(self._judge.now, start))

        def until(end: int) -> Slot | None:
            return place(Window(self._site.timeline, Span(start, end)), self._wish.needs)

        ends: Sequence[int] = range(start + SHORTEST_OFFER, last + 1)
        if rules.end_times:
            ends = list(rules.ends_between(start + SHORTEST_OFFER, last))
        elif not self._verdict.slot:
            ends = range(ends[0], self._judge.search.last_end(start, last) + 1) if ends else ends
        yield from self._largest(OfferKind.SHORTER, ends, until, _cut_off)

    def fewer(self) -> Iterator[Offer]:
        """Several items shrink in proportion, and none is dropped."""
        needs, window = self._wish.needs, self._judge.window
        most = max(need.count for need in needs)
        if most == 1 or not self._span_is_allowed:
            return

        def scaled(size: int) -> Slot | None:
            return place(window, [replace(n, count=-(-n.count * size // most)) for n in needs])

        room = min(self._judge.search.room(window, n) * most // n.count for n in needs)
        sizes = range(1, min(most - 1, room) + 1)
        yield from self._largest(OfferKind.FEWER, sizes, scaled, lambda _, size: scaled(size))

    def other_flavor(self) -> Iterator[Offer]:
        """Swap one item, the one that is short of room if any is, for the most similar flavors."""
        needs, window = self._wish.needs, self._judge.window
        flavored = [n for n, need in enumerate(needs) if need.kind is Kind.FLAVOR]
        if not flavored or not self._span_is_allowed:
            return
        at = min(flavored, key=lambda n: self._judge.search.room(window, needs[n]) / needs[n].count)
        similar = _similar(needs[at], self._site.flavors_for(self._judge.buyer.project_id))

        def offers() -> Iterator[Offer]:
            for flavor in similar[:_FLAVORS_TRIED]:
                swapped = Need.of(flavor, needs[at].count, needs[at].affinity)
                if slot := place(window, [*needs[:at], swapped, *needs[at + 1 :]]):
                    with contextlib.suppress(Unpriced):
                        yield self._offer(OfferKind.OTHER_FLAVOR, slot)

        useful = (o for o in offers() if o.affordable or not self._verdict.slot)
        yield from islice(useful, OTHER_FLAVORS)

    def other_site(self) -> Iterator[Offer]:
        """Flavors correspond by name."""
        for site in self._other_sites:
            flavors = {f.name: f for f in site.flavors_for(self._judge.buyer.project_id)}
            if any(need.flavor and need.flavor not in flavors for need in self._wish.needs):
                continue
            needs = tuple(
                Need.of(flavors[need.flavor], need.count, need.affinity) if need.flavor else need
                for need in self._wish.needs
            )
            there = Judge(
                site, self._judge.buyer, replace(self._wish, needs=needs), self._judge.now
            )
            if slot := there.search.earliest(self._wish.span.start, there.last_start):
                with contextlib.suppress(Unpriced):
                    yield self._offer(OfferKind.OTHER_SITE, slot, site)

    def _largest(
        self,
        kind: OfferKind,
        sizes: Sequence[int],
        slot_of: Callable[[int], Slot | None],
        cut_to: Callable[[Slot, int], Slot | None],
    ) -> Iterator[Offer]:
        """Offer the largest size that fits and, if that costs too much, the largest affordable."""
        if not sizes:
            return
        if not (slot := slot_of(sizes[-1])):
            sizes = sizes[: bisect_left(sizes, True, key=lambda size: not slot_of(size))]
            if not sizes or not (slot := slot_of(sizes[-1])):
                return
        largest = self._offer(kind, slot)
        # If the wish itself fits, a hair less of it is no alternative unless it solves the price.
        if not self._verdict.slot or (largest.affordable and self._verdict.shortfall):
            yield largest
        if not largest.affordable:
            whole = slot

            def too_dear(size: int) -> bool:
                return not ((cut := cut_to(whole, size)) and self._judge.can_pay_for(cut))

            if not too_dear(sizes[0]):
                size = sizes[bisect_left(sizes, True, key=too_dear) - 1]
                if (slot := slot_of(size)) and (offer := self._offer(kind, slot)).affordable:
                    yield offer

    def _offer(self, kind: OfferKind, slot: Slot, site: Site | None = None) -> Offer:
        site, buyer = site or self._site, self._judge.buyer
        claims = tuple(slot[n] for n in range(len(slot)))
        price = buyer.price(site, claims)
        return Offer(kind, site.name, claims, pricing.total(price), not buyer.payment(price).unpaid)


def _cut_off(slot: Slot, end: int) -> Slot:
    return {n: Claim(c.need, Span(c.span.start, end), c.hosts) for n, c in slot.items()}


def _similar(need: Need, flavors: Sequence[Flavor]) -> list[Flavor]:
    """Flavors with devices if the need has any, and without if it has none, nearest first."""
    size = _size(need)

    def distance(flavor: Flavor) -> tuple[float, str]:
        ratios = [math.log((b + 1) / (a + 1)) for a, b in zip(size, _size(flavor), strict=True)]
        # Work that needs a size is better off with more than with less.
        return sum(max(ratio, -2 * ratio) for ratio in ratios), flavor.name

    alike = [f for f in flavors if f.id != need.flavor_id and bool(_size(f)[0]) == bool(size[0])]
    return sorted(alike, key=distance)


def _size(shape: Need | Flavor) -> tuple[int, int, int]:
    has = shape.resources
    devices = sum(amount for name, amount in has.items() if name not in ORDINARY_CLASSES)
    return devices, has.get("VCPU", 0) + has.get("PCPU", 0), has.get("MEMORY_MB", 0)
