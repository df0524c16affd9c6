"""What a project can pay for, and when."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from reservation_credits.domain import payment, pricing
from reservation_credits.domain.caps import Allowance
from reservation_credits.domain.errors import Unpriced
from reservation_credits.domain.ledger import Entry, Grant
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.payment import Payment
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.rates import FREE, Tariff
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span, split


@dataclass(frozen=True, slots=True)
class Buyer:
    project_id: str
    grants: Sequence[Grant]
    exempt: bool = False
    paid: Sequence[Entry] = ()  # for a booking that the purchase would replace
    allowances: Sequence[Allowance] = ()

    def tariff(self, site: Site) -> Tariff:
        return FREE if self.exempt else site.tariff

    def price(self, site: Site, claims: Iterable[Claim]) -> list[Tranche]:
        tariff = self.tariff(site)
        return [t for claim in claims for t in pricing.price(claim, site.hosts, tariff)]

    def payment(self, price: Iterable[Tranche]) -> Payment:
        if not self.allowances:
            return payment.plan(price, self.grants, self.paid)
        price = list(price)
        return payment.capped(payment.plan(price, self.grants, self.paid), price, self.allowances)

    def affordable_starts(
        self, site: Site, claims: Sequence[Claim], starts: Span
    ) -> Iterator[Span]:
        """The starts, in order, at which the project could pay for the same claims."""
        duration = claims[0].span.minutes

        def shortfall(start: Minute) -> int:
            span = Span(start, start + duration)
            price = self.price(site, (Claim(c.need, span, c.hosts) for c in claims))
            return sum(self.payment(price).shortfall.values())

        edges = {
            *site.tariff.changes,
            *(t for g in self.grants for t in (g.span.start, g.span.end)),
            *(t for a in self.allowances for t in (a.cap.span.start, a.cap.span.end)),
        }
        for piece in split(starts, [*edges, *(edge - duration + 1 for edge in edges)]):
            try:
                if any(piece.start < edge < piece.start + duration for edge in edges):
                    payable = _zeros(shortfall, piece)
                else:
                    payable = None if shortfall(piece.start) else piece
            except Unpriced:
                continue
            if payable:
                yield payable


def _zeros(shortfall: Callable[[Minute], int], piece: Span) -> Span | None:
    """While no edge of a grant or rate enters or leaves the booking, its shortfall is convex."""
    starts = range(piece.start, piece.end)
    first, last = shortfall(starts[0]), shortfall(starts[-1])
    lowest = 0 if not first else len(starts) - 1
    if first and last:
        # Most pieces only rise or only fall, which shows at their ends.
        if len(starts) < 3 or shortfall(starts[1]) >= first or shortfall(starts[-2]) >= last:
            return None
        lowest = bisect_left(starts[:-1], True, key=lambda t: shortfall(t + 1) >= shortfall(t))
        if shortfall(starts[lowest]):
            return None
    begin = first and bisect_left(starts, True, hi=lowest, key=lambda t: not shortfall(t))
    end = bisect_left(starts, True, lo=lowest, key=lambda t: shortfall(t) > 0) if last else None
    return Span(starts[begin], piece.end if end is None else piece.start + end)
