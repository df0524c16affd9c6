"""The default: what was asked for as soon as possible, then other flavors, then less of it."""

from reservation_credits.domain.offers import Offer, OfferKind, Ranking, Wish
from reservation_credits.domain.sites import Site


class Earliest(Ranking):
    def badness(self, offer: Offer, wish: Wish, site: Site) -> tuple[float, ...]:
        # A user who names a start is probably not ready before it.
        too_soon = offer.span.start < wish.span.start
        return offer.is_reduced, offer.kind is OfferKind.OTHER_FLAVOR, too_soon, offer.span.start
