"""A request, the verdict on it, and the offers made beside it."""

import abc
import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reservation_credits.domain.amounts import Cost
from reservation_credits.domain.errors import NotAsAsked
from reservation_credits.domain.needs import Claim, Need
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span


class OfferKind(enum.StrEnum):
    LATER = "later"
    EARLIER = "earlier"
    SHORTER = "shorter"
    FEWER = "fewer"
    OTHER_FLAVOR = "other_flavor"
    OTHER_SITE = "other_site"


@dataclass(frozen=True, slots=True)
class Wish:
    """With a deadline, any span of the same length will do, from this start until then."""

    needs: tuple[Need, ...]
    span: Span
    deadline: Minute | None = None


@dataclass(frozen=True, slots=True)
class Offer:
    kind: OfferKind
    site: str
    claims: tuple[Claim, ...]
    cost: Cost
    affordable: bool

    @property
    def span(self) -> Span:
        return self.claims[0].span

    @property
    def is_reduced(self) -> bool:
        return self.kind in (OfferKind.SHORTER, OfferKind.FEWER)


@dataclass(frozen=True, slots=True)
class Verdict:
    span: Span
    slot: dict[int, Claim] | None  # by position in the wish, in the order in which to lease them
    cost: Cost
    shortfall: Cost
    blocked: NotAsAsked | None  # why it does not fit
    refusal: NotAsAsked | None  # what a booking would be told


class Ranking(abc.ABC):
    """An order for offers. Plugins implement this in the `reservation_credits.rankings` group."""

    is_usable = True  # false if it lacks a setting that it needs

    def __init__(self, settings: Mapping[str, str]) -> None:
        """`settings` are the options of the [offers] section that are set."""
        self.settings = settings

    @abc.abstractmethod
    def badness(self, offer: Offer, wish: Wish, site: Site) -> tuple[float, ...]:
        """Offers are sorted by this. Among equals, the affordable ones come first."""

    def promising_starts(self, wish: Wish, site: Site) -> Iterable[Minute]:
        """A few times from which to look for more `later` offers than the earliest ones."""
        return ()
