"""The fewest hours of credit first. Units have no exchange rate, so an hour of any counts as 1."""

import contextlib

from reservation_credits.domain import pricing
from reservation_credits.domain.capacity.placing import typical_claim
from reservation_credits.domain.errors import Unpriced
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.offers import Offer, Wish
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span
from reservation_credits.rankings.measured import Measured, best_starts, starts_in_reach


class Cheapest(Measured):
    def measure(self, offer: Offer, site: Site) -> float:
        return sum(offer.cost.values())

    def promising_starts(self, wish: Wish, site: Site) -> list[Minute]:
        """A price is at its lowest where the booking starts or ends with a rate, or at the last."""
        reach, duration = starts_in_reach(wish), wish.span.minutes
        turns = {t for change in site.tariff.changes for t in (change, change - duration)}
        claims = [typical_claim(site.timeline.fleet, need, wish.span) for need in wish.needs]
        costs: dict[Minute, float] = {}
        for start in {wish.span.start, reach.end - 1, *(t for t in turns if t in reach)}:
            moved = (Claim(c.need, Span(start, start + duration), c.hosts) for c in claims)
            price = (t for claim in moved for t in pricing.price(claim, site.hosts, site.tariff))
            with contextlib.suppress(Unpriced):
                costs[start] = sum(pricing.total(price).values())
        return best_starts(costs, wish)
