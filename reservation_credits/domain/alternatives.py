"""Feasible variations of a wish. Each is placed and priced exactly as a booking would be."""

import contextlib
import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reservation_credits.domain import pricing
from reservation_credits.domain.capacity.placing import fits, place
from reservation_credits.domain.capacity.search import Slot
from reservation_credits.domain.capacity.stretch import Stretch
from reservation_credits.domain.errors import Unpriced
from reservation_credits.domain.inventory import ORDINARY_CLASSES, Flavor
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import Offer, OfferKind, Ranking, Verdict
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import FOREVER, HOUR, Minute, Span
from reservation_credits.domain.verdict import Judge

LATER_OFFERS = 3
OTHER_FLAVORS = 2
SHORTEST_OFFER = 10  # minutes
_FLAVORS_TRIED = 12
_PROMISING_STARTS = 8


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
    if verdict.slot:
        # There is room already, so more of it that cannot be paid for is no help.
        offers = [offer for offer in offers if offer.affordable]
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
        # Moving what could be booked as it is by a minute is no alternative.
        self._least_shift = self._apart if verdict.slot and not verdict.shortfall else 1
        self._span_is_allowed = not self._site.rules.objection(self._wish.span, judge.now)

    def later(self) -> list[Offer]:
        judge, kind, start = self._judge, OfferKind.LATER, self._verdict.span.start
        offers = self._soonest(kind, judge, start + self._least_shift)
        while 0 < len(offers) < LATER_OFFERS and offers[-1].affordable:
            if not (offer := self._next(kind, judge, offers[-1].span.start + self._apart)):
                break
            offers.append(offer)
        promising = self._ranking.promising_starts(self._wish, self._site)
        taken = [start] if self._verdict.slot else []
        for first in islice(promising, _PROMISING_STARTS):
            if offer := self._next(kind, judge, max(first, start + 1)):
                others = [*taken, *(other.span.start for other in offers)]
                if all(abs(offer.span.start - other) >= HOUR for other in others):
                    offers.append(offer)
        return offers

    def earlier(self) -> Iterator[Offer]:
        judge = self._judge
        last = min(self._wish.span.start - self._least_shift, judge.last_start)
        if last < judge.now or not (slot := judge.search.latest(judge.now, last)):
            return
        offer = self._offer(OfferKind.EARLIER, slot)
        yield offer
        if not offer.affordable and (slot := judge.latest_affordable(judge.now, last)):
            yield self._offer(OfferKind.EARLIER, slot)

    def shorter(self) -> Iterator[Offer]:
        start, rules = self._wish.span.start, self._site.rules
        if start > rules.last_start(self._judge.now, 1):
            return
        last = min(self._wish.span.end - 1, rules.last_end(self._judge.now, start))

        ends: Sequence[int] = range(start + SHORTEST_OFFER, last + 1)
        if rules.end_times:
            ends = rules.ends_between(start + SHORTEST_OFFER, last)
        elif not self._verdict.slot:
            ends = range(ends[0], self._judge.search.last_end(start, last) + 1) if ends else ends
        if not ends:
            return
        stretch = Stretch(self._site.timeline, self._wish.needs, Span(start, ends[-1]))

        def until(end: int) -> Slot | None:
            return place(stretch.until(end), self._wish.needs)

        def cut_to(slot: Slot, end: int) -> Slot | None:
            # For less time, cheaper whole hosts may be free. Instances cost the same anywhere.
            if any(need.kind is Kind.HOST for need in self._wish.needs):
                return until(end)
            return {n: Claim(c.need, Span(start, end), c.hosts) for n, c in slot.items()}

        yield from self._largest(OfferKind.SHORTER, ends, stretch.fits_until, until, cut_to)

    def fewer(self) -> Iterator[Offer]:
        """Several items shrink in proportion, and none is dropped."""
        needs, window = self._wish.needs, self._judge.window
        most = max(need.count for need in needs)
        if most == 1 or not self._span_is_allowed:
            return

        def scaled(size: int) -> list[Need]:
            return [replace(need, count=-(-need.count * size // most)) for need in needs]

        room = min(self._judge.search.room(window, n) * most // n.count for n in needs)
        sizes = range(1, min(most - 1, room) + 1)
        yield from self._largest(
            OfferKind.FEWER,
            sizes,
            lambda size: fits(window, scaled(size)),
            lambda size: place(window, scaled(size)),
            lambda _, size: place(window, scaled(size)),
        )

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
            yield from self._soonest(OfferKind.OTHER_SITE, there, self._wish.span.start)

    def _soonest(self, kind: OfferKind, judge: Judge, first: Minute) -> list[Offer]:
        """The earliest slot and, if that costs too much, the earliest affordable."""
        if not (offer := self._next(kind, judge, first)):
            return []
        if offer.affordable:
            return [offer]
        slot = judge.earliest_affordable(offer.span.start, judge.last_start)
        return [offer, self._offer(kind, slot, judge.site)] if slot else [offer]

    def _next(self, kind: OfferKind, judge: Judge, first: Minute) -> Offer | None:
        """The earliest slot that has a price."""
        while slot := judge.search.earliest(first, judge.last_start):
            with contextlib.suppress(Unpriced):
                return self._offer(kind, slot, judge.site)
            start, changes = slot[0].span.start, judge.site.tariff.changes
            if (first := next((t for t in changes if t > start), FOREVER)) > judge.last_start:
                break
        return None

    def _largest(
        self,
        kind: OfferKind,
        sizes: Sequence[int],
        has_room: Callable[[int], bool],
        slot_of: Callable[[int], Slot | None],
        cut_to: Callable[[Slot, int], Slot | None],
    ) -> Iterator[Offer]:
        """Offer the largest size that fits and, if that costs too much, the largest affordable."""
        if not sizes:
            return
        if not (slot := slot_of(sizes[-1])):
            sizes = sizes[: bisect_left(sizes, True, key=lambda size: not has_room(size))]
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
