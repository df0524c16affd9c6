"""Whether a project can have what it asks for, and if not, why not."""

from collections.abc import Callable, Iterable, Sequence

from reservation_credits.domain import payment, pricing
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.capacity import placing, stock, tight
from reservation_credits.domain.capacity.search import Search, Slot
from reservation_credits.domain.capacity.steps import Minutes
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.errors import NoCapacity, NotAsAsked, Unpriced
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import Verdict, Wish
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span, spoken


class Judge:
    """Considers one wish at one site. What it works out is kept for the search for offers."""

    def __init__(self, site: Site, buyer: Buyer, wish: Wish, now: Minute) -> None:
        self.site = site
        self.buyer = buyer
        self.wish = wish
        self.now = now
        self.window = Window(site.timeline, wish.span)
        self.search = Search(site.timeline, site.rules, wish.needs, wish.span.minutes)
        self.last_start = site.rules.last_start(now, wish.span.minutes)

    def verdict(self) -> Verdict:
        """A wish that could never fit is told so. Any other hears about credit before room."""
        slot, blocked = self._by_deadline() if self.wish.deadline else self._as_asked()
        claims = list(slot.values()) if slot else self.typical_claims()
        price = self.buyer.price(self.site, claims)
        owed = self.buyer.payment(price)
        refusal = blocked
        if owed.unpaid and (
            slot or (isinstance(blocked, NoCapacity) and self.search.could_ever_fit)
        ):
            refusal = payment.refusal(owed, self.buyer.grants)
        span = claims[0].span
        return Verdict(span, slot, pricing.total(price), owed.shortfall, blocked, refusal)

    def can_pay_for(self, slot: Slot) -> bool:
        try:
            return not self.buyer.payment(self.buyer.price(self.site, slot.values())).unpaid
        except Unpriced:
            return False

    def earliest_affordable(self, first: Minute, last: Minute) -> Slot | None:
        return self._affordable(Span(first, last + 1), self.search.earliest, iter)

    def latest_affordable(self, first: Minute, last: Minute) -> Slot | None:
        return self._affordable(Span(first, last + 1), self.search.latest, reversed)

    def typical_claims(self) -> list[Claim]:
        fleet = self.site.timeline.fleet
        return [placing.typical_claim(fleet, need, self.wish.span) for need in self.wish.needs]

    def no_room(self, when: str = "then") -> NoCapacity:
        needs = self.wish.needs
        if not self.search.could_ever_fit:
            return _never(Window(self.site.timeline.emptied(), self.wish.span), needs)
        lacking = placing.shortages(self.window, needs)
        if self.site.timeline.seen and tight.place(self.window, needs):
            virtual = any(stock.meets_virtual_lease(self.window, need) for need in needs)
            cause = "beside a virtual:instance lease" if virtual else "on the hosts that are free"
            return NoCapacity(f"Blazar cannot place {_listed(needs)} {when} {cause}.", lacking)
        return NoCapacity(
            f"The cloud has too few free {' and '.join(lacking)} for {_listed(needs)} {when}.",
            lacking,
        )

    def _affordable(
        self,
        starts: Span,
        search: Callable[[Minute, Minute], Slot | None],
        in_order: Callable[[list[Span]], Iterable[Span]],
    ) -> Slot | None:
        def payable(claims: Sequence[Claim]) -> Minutes:
            return Minutes.of(self.buyer.affordable_starts(self.site, claims, starts))

        hopeful = payable(self.typical_claims())
        while True:
            slots = (search(span.start, span.end - 1) for span in in_order(hopeful.spans()))
            slot = next(filter(None, slots), None)
            if slot is None or self.can_pay_for(slot):
                return slot
            # It got dearer hosts than the typical ones, so it takes more credit or other hosts.
            richer, lesser = payable(list(slot.values())), self.search.with_lesser_hosts(slot)
            hopeful &= richer if slot[0].span.start in lesser else richer | lesser

    def _as_asked(self) -> tuple[Slot | None, NotAsAsked | None]:
        if objection := self.site.rules.objection(self.wish.span, self.now):
            return None, objection
        slot = placing.place(self.window, self.wish.needs)
        return slot, None if slot else self.no_room()

    def _by_deadline(self) -> tuple[Slot | None, NotAsAsked | None]:
        assert self.wish.deadline
        first, duration = self.wish.span.start, self.wish.span.minutes
        last = min(self.last_start, self.wish.deadline - duration)
        if self.site.rules.end_from(first + duration) > last + duration:
            return None, self.site.rules.objection(self.wish.span, self.now)
        if not (slot := self.search.earliest(first, last)):
            return None, self.no_room(f"at any time before {spoken(self.wish.deadline)}")
        if self.can_pay_for(slot):
            return slot, None
        return self.earliest_affordable(first, last) or slot, None


def _never(vacant: Window, needs: Sequence[Need]) -> NoCapacity:
    fleet, lacking = vacant.fleet, placing.shortages(vacant, needs)
    cause = "they do not fit together even on an empty cloud"
    if vacant.timeline.seen and tight.place(vacant, needs):
        cause = "stock Blazar cannot place that even on an empty cloud"
    for need in needs:
        if (room := int(vacant.room(need).sum())) >= need.count:
            continue
        cause = f"even an empty cloud has room for only {room} x {need.flavor or 'such host'}"
        if not room:
            wanted = [*need.traits, *(condition.name for condition in need.conditions)]
            any_size = Need(Kind.HOST, 1, traits=need.traits, conditions=need.conditions)
            if wanted and not fleet.fit(any_size).suitable.any():
                lacking = wanted
                cause = f"no host matches {' and '.join(wanted)}"
            else:
                lacking = list(need.resources) or lacking if need.kind is Kind.HOST else lacking
                cause = f"no host has enough {' and '.join(lacking)}"
    return NoCapacity(f"{_listed(needs)} can never fit here: {cause}.", lacking)


def _listed(needs: Sequence[Need]) -> str:
    return " and ".join(map(str, needs))
