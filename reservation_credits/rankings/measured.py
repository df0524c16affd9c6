"""What the rankings that put a figure on each offer have in common."""

import abc
from collections.abc import Mapping

from reservation_credits.domain.offers import Offer, Wish
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import DAY, HOUR, Minute, Span
from reservation_credits.rankings.earliest import Earliest

LOOK_AHEAD = 14 * DAY
PROPOSALS = 3


class Measured(Earliest):
    """The lowest figure comes first, among the offers that give all that was asked for in time."""

    @abc.abstractmethod
    def measure(self, offer: Offer, site: Site) -> float: ...

    def badness(self, offer: Offer, wish: Wish, site: Site) -> tuple[float, ...]:
        # Less is nearly always cheaper and snugger, so it would otherwise always win.
        too_late = wish.deadline is not None and offer.span.end > wish.deadline
        figure, among_equals = self.measure(offer, site), super().badness(offer, wish, site)
        return offer.is_reduced, too_late, figure, not offer.affordable, *among_equals


def starts_in_reach(wish: Wish) -> Span:
    """The starts worth proposing: after the wish's own, and in time for its deadline."""
    start = wish.span.start
    last = wish.deadline - wish.span.minutes if wish.deadline else start + LOOK_AHEAD
    return Span(start + 1, last + 1)


def best_starts(figures: Mapping[Minute, float], wish: Wish) -> list[Minute]:
    """The few that do not overlap and have the lowest figures, none above the wish's own."""
    worst = max(figures.values(), default=0)
    own, apart = figures.get(wish.span.start, worst), max(wish.span.minutes, HOUR)
    best: list[Minute] = []
    for figure, start in sorted((figure, start) for start, figure in figures.items()):
        if len(best) == PROPOSALS or figure > own or figure == worst:
            break
        if start != wish.span.start and all(abs(start - other) >= apart for other in best):
            best.append(start)
    return best
