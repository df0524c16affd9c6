"""Moving, extending and resizing a booking."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain import pricing
from reservation_credits.domain.amounts import Cost
from reservation_credits.domain.bookings import Booking, Item, Status
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.capacity.placing import keep_in_place, place
from reservation_credits.domain.capacity.timeline import Placer, Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.errors import Busy, Conflict, Unpriced
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span, spoken

# Stock Blazar re-dates a waiting flavor lease only with help that must be over before it starts.
_CLEARANCE = 2


@dataclass(frozen=True, slots=True)
class Extension:
    end: Minute
    fits_until: Minute
    latest_end: Minute
    cost: Cost
    limited_by: str


class Changer:
    """Plans changes to one booking. The site's timeline must hold just its firm claims."""

    def __init__(self, site: Site, buyer: Buyer, booking: Booking, now: Minute) -> None:
        self._site = site
        self._buyer = buyer
        self._booking = booking
        self._now = now
        self._running = {n: i for n, i in enumerate(booking.items) if i.status.is_running}
        placer, kinds = site.timeline.placer, {i.claim.need.kind for i in self._running.values()}
        self._can_swap_hosts = placer is Placer.SERVICE or (placer, kinds) == (
            Placer.PLUGIN,
            {Kind.FLAVOR},
        )
        self.started = any(item.status is Status.ACTIVE for item in self._running.values())

    @property
    def timeline_for_moves(self) -> Timeline:
        """A lease that is replaced stays until the new one exists, so a failure loses nothing."""
        timeline = self._site.timeline
        if self.started or not self._can_swap_hosts:
            return timeline
        return timeline.changed(removed=[item.claim for item in self._running.values()])

    def plan(self, span: Span, counts: Sequence[int]) -> dict[int, Item] | None:
        """The changed items by position, in the order in which to send them, if there is room."""
        needs = {n: _resized(item.claim.need, counts[n]) for n, item in self._running.items()}
        if self.started and (reason := self._cannot_resize(needs)):
            raise Conflict(reason)
        in_place = self._in_place(span, needs)
        if not (in_place and self._too_close_to_its_start(span)):
            return in_place or self._elsewhere(span, needs)
        if elsewhere := self._elsewhere(span, needs):
            return elsewhere
        if self._booking.span.start < self._now + _CLEARANCE:
            raise Busy("The booking is about to start; change it once it has.")
        raise Conflict(f"Blazar can move it no earlier than {spoken(self._now + _CLEARANCE)}.")

    def price(self, planned: dict[int, Item]) -> list[pricing.Tranche]:
        items = (planned.get(n, item) for n, item in enumerate(self._booking.items))
        return [tranche for item in items for tranche in item.price]

    def extension(self) -> Extension:
        span = self._booking.span
        needs = {n: item.claim.need for n, item in self._running.items()}
        rules, last = self._site.rules, self._site.rules.last_end(self._now, span.start)
        ends = list(rules.ends_between(span.end + 1, last)) if rules.end_times else None
        allowed: Sequence[int] = range(span.end + 1, last + 1) if ends is None else ends

        def price_until(end: Minute) -> list[pricing.Tranche]:
            changed = {
                n: self._repriced(item, replace(item.claim, span=Span(item.claim.span.start, end)))
                for n, item in self._running.items()
            }
            return self.price(changed)

        def no_room(end: Minute) -> bool:
            return not self._kept(Span(span.start, end), needs)

        def too_dear(end: Minute) -> bool:
            try:
                return bool(self._buyer.payment(price_until(end)).unpaid)
            except Unpriced:
                return True

        fitting = allowed[: bisect_left(allowed, True, key=no_room)]
        payable = fitting[: bisect_left(fitting, True, key=too_dear)]
        limit = "capacity" if len(fitting) < len(allowed) else "site_rule"
        latest = payable[-1] if payable else span.end
        before = pricing.total(self._booking.price)
        after = pricing.total(price_until(latest)) if payable else before
        return Extension(
            span.end,
            fitting[-1] if fitting else span.end,
            latest,
            {unit: more for unit in after if (more := after[unit] - before.get(unit, 0))},
            "credit" if len(payable) < len(fitting) else limit,
        )

    def _too_close_to_its_start(self, span: Span) -> bool:
        return self._site.timeline.placer is Placer.BLAZAR and any(
            item.status is Status.SCHEDULED
            and item.claim.need.kind is Kind.FLAVOR
            and min(span.start, item.claim.span.start) < self._now + _CLEARANCE
            for item in self._running.values()
        )

    def _cannot_resize(self, needs: dict[int, Need]) -> str | None:
        if self._site.timeline.placer is Placer.SERVICE:
            return None
        for n, need in needs.items():
            before = self._running[n].claim.need
            if need.kind is Kind.FLAVOR and self._site.timeline.placer is Placer.PLUGIN:
                if need.count < before.count and self.started:
                    return "Blazar cannot take instances out of a lease that has started."
                continue
            if need.count != before.count and need.kind is not Kind.HOST:
                return "Blazar cannot change the number of instances here; make another booking."
            if need != before and self._shares_its_lease(self._running[n]):
                return "Blazar cannot resize one of a lease's reservations; make another booking."
            if need.count < before.count and self.started:
                return "Blazar cannot take hosts out of a lease that has started."
        return None

    def _in_place(self, span: Span, needs: dict[int, Need]) -> dict[int, Item] | None:
        if self._cannot_resize(needs) or not (claims := self._kept(span, needs)):
            return None
        return {n: self._repriced(self._running[n], claim) for n, claim in claims.items()}

    def _kept(self, span: Span, needs: dict[int, Need]) -> dict[int, Claim] | None:
        timeline, claims = self._site.timeline, {}
        for n, item in self._running.items():
            start = item.claim.span.start if span.start == self._booking.span.start else span.start
            timeline = timeline.changed(removed=[item.claim])
            if self._could_be_misplaced(timeline, item, Span(start, span.end)):
                return None
            claim = keep_in_place(timeline, item.claim, needs[n], Span(start, span.end), self._now)
            # Blazar would choose the hosts of a virtual reservation anew.
            if claim is None or (needs[n].kind is Kind.VIRTUAL and claim.hosts != item.claim.hosts):
                return None
            timeline, claims[n] = timeline.changed(added=[claim]), claim
        return claims

    def _could_be_misplaced(self, timeline: Timeline, item: Item, span: Span) -> bool:
        """Given new time, Blazar may look for other hosts by itself, and count wrongly there."""
        need = item.claim.need
        if not span.outside(item.claim.span):
            return False
        if need.kind is Kind.VIRTUAL:
            # To Blazar, leases that only touch are in each other's way.
            ahead = Window(timeline, Span(max(span.start, self._now), span.end).widened(1))
            return bool((timeline.fleet.counts(item.claim.hosts) > ahead.room(need)).any())
        return need.at_most is not None and self._shares_its_lease(item)

    def _shares_its_lease(self, item: Item) -> bool:
        return sum(other.lease_id == item.lease_id for other in self._running.values()) > 1

    def _elsewhere(self, span: Span, needs: dict[int, Need]) -> dict[int, Item] | None:
        if self.started or any(need.kind is Kind.VIRTUAL for need in needs.values()):
            return None
        if self._booking.has_extras:
            raise Conflict("Its lease also reserves other things, and cannot move to other hosts.")
        positions, wanted = list(needs), [replace(need, at_most=None) for need in needs.values()]
        window = Window(self.timeline_for_moves, Span(max(span.start, self._now), span.end))
        if not (slot := place(window, wanted)):
            return None
        moved = {
            positions[k]: self._repriced(self._running[positions[k]], c) for k, c in slot.items()
        }
        if self._can_swap_hosts:
            return moved
        return {n: replace(item, lease_id=None, reservation_id=None) for n, item in moved.items()}

    def _repriced(self, item: Item, claim: Claim) -> Item:
        return item.with_claim(claim, self._now, self._site.hosts, self._buyer.tariff(self._site))


def _resized(need: Need, count: int) -> Need:
    return need if count == need.count else replace(need, count=count, at_most=None)
