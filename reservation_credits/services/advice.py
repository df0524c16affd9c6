"""Questions that change nothing: what fits, what it costs, and what is free when."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from reservation_credits.domain import alternatives
from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.capacity.supply import supply
from reservation_credits.domain.changing import Changer, Extension
from reservation_credits.domain.errors import (
    Blocked,
    Busy,
    Conflict,
    InvalidInput,
    NotAsAsked,
    SiteUnavailable,
)
from reservation_credits.domain.inventory import Flavor, find_flavor
from reservation_credits.domain.needs import Need
from reservation_credits.domain.offers import Offer, OfferKind, Ranking, Verdict
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span, spoken
from reservation_credits.domain.verdict import Judge
from reservation_credits.services.allowances import allowances
from reservation_credits.services.core import Core
from reservation_credits.services.requests import Request, UnknownFlavor

MOST_PERIODS = 2000


class Declined(Exception):
    """Carries a refusal out of its transaction, so that the search for offers holds no lock."""

    def __init__(
        self,
        refusal: NotAsAsked,
        judge: Judge,
        verdict: Verdict | None = None,
        kinds: Collection[OfferKind] = tuple(OfferKind),
    ) -> None:
        self.refusal = refusal
        self.judge = judge
        self.verdict = verdict
        self.kinds = kinds


@dataclass(frozen=True, slots=True)
class Quote:
    site: str
    verdict: Verdict
    offers: list[Offer]


@dataclass(frozen=True, slots=True)
class Calendar:
    site: str
    flavor: Flavor
    total: int
    periods: list[tuple[Span, int]]


class Advice:
    def __init__(self, core: Core, rankings: Mapping[str, Ranking], default_ranking: str) -> None:
        self._core = core
        self._rankings = rankings
        self._default_ranking = default_ranking

    def quote(
        self,
        project_id: str,
        request: Request,
        kinds: Collection[OfferKind] | None = None,
        ranking: str | None = None,
        user_id: str | None = None,
    ) -> Quote:
        if ranking is not None and ranking not in self._rankings:
            raise InvalidInput("ranking", f"expected one of {', '.join(sorted(self._rankings))}")
        core, name, now = self._core, self._core.site_name(request.site), self._core.minute()
        with core.store.read() as records:
            sites = core.open_sites(records)
            site = sites.pop(name, None) or core.site(name, records)
            grants = records.ledger.grants_of(project_id, now)
            left = allowances(records, grants, user_id)
        buyer = Buyer(project_id, grants, project_id in core.exempt_projects, (), left)
        judge = Judge(site, buyer, request.wish(site, project_id, now), now)
        verdict = judge.verdict()
        if not site.enabled:
            closed = Blocked(f"Site {name} is disabled and takes no bookings.", ["disabled"])
            verdict = replace(verdict, slot=None, blocked=closed, refusal=closed)
            kinds = [OfferKind.OTHER_SITE]
        if not (verdict.refusal or kinds or ranking):
            return Quote(name, verdict, [])
        order = self._rankings[ranking or self._default_ranking]
        offers = alternatives.find(
            judge, verdict, kinds or tuple(OfferKind), order, [*sites.values()]
        )
        return Quote(name, verdict, offers)

    def explain(self, declined: Declined) -> NotAsAsked:
        """The refusal with its alternatives, and the next slot in its message."""
        judge, refusal, others = declined.judge, declined.refusal, []
        if OfferKind.OTHER_SITE in declined.kinds and len(self._core.sites) > 1:
            with self._core.store.read() as records:
                sites = self._core.open_sites(records)
            others = [site for name, site in sites.items() if name != judge.site.name]
        refusal.alternatives = alternatives.find(
            judge,
            declined.verdict or judge.verdict(),
            declined.kinds,
            self._rankings[self._default_ranking],
            others,
        )
        later = [o.span.start for o in refusal.alternatives if o.kind is OfferKind.LATER]
        if later and refusal.code == "no_capacity":
            sentence = str(refusal).removesuffix(".")
            refusal.args = (f"{sentence}; the next slot starts on {spoken(min(later))}.",)
        return refusal

    def extension(self, booking_id: str) -> Extension:
        core = self._core
        with core.store.read() as records:
            booking, site = self._booking_with_its_site(booking_id)
            grants = records.ledger.grants_of(booking.project_id, booking.span.start)
            paid = records.ledger.entries_of_bookings([booking.id])
            left = allowances(records, grants, booking.user_id, booking)
        if not booking.status.is_running:
            raise Conflict(f"A booking that is {booking.status} cannot be extended.")
        if not site.enabled:
            raise SiteUnavailable(f"Site {site.name} is disabled and takes no bookings.")
        is_exempt = booking.project_id in core.exempt_projects
        buyer = Buyer(booking.project_id, grants, is_exempt, paid, left)
        return Changer(site, buyer, booking, core.minute()).extension()

    def calendars(
        self,
        project_id: str | None,
        site_name: str | None,
        flavor_name: str | None,
        span: Span,
        step: int | None,
    ) -> list[Calendar]:
        """For the flavors open to a project or, without one, for all."""
        if step and span.minutes > step * MOST_PERIODS:
            raise InvalidInput("step_minutes", f"that makes more than {MOST_PERIODS:,} periods")
        calendars = []
        for site in self.sites(site_name):
            flavors = site.flavors_for(project_id)
            if flavor_name:
                flavors = [f for f in [find_flavor(flavors, flavor_name)] if f]
            calendars += [self._calendar(site, flavor, span, step) for flavor in flavors]
        if flavor_name and not calendars:
            raise UnknownFlavor("flavor", flavor_name)
        return calendars

    def sites(self, name: str | None) -> list[Site]:
        """The named site, or else all that take bookings."""
        if name:
            return [self._core.site(self._core.site_name(name))]
        with self._core.store.read() as records:
            sites = self._core.open_sites(records)
        return [sites[name] for name in self._core.sites if name in sites]

    def _calendar(self, site: Site, flavor: Flavor, span: Span, step: int | None) -> Calendar:
        need = Need.of(flavor, 1)
        total = int(supply(site.timeline.emptied(), need, 1).at(np.array([span.start]))[0])
        if not site.enabled:
            return Calendar(site.name, flavor, total, [(span, 0)])
        if not step:
            periods = supply(site.timeline, need, 1).periods(span)
            if len(periods) <= MOST_PERIODS:
                return Calendar(site.name, flavor, total, periods)
            step = -(-span.minutes // MOST_PERIODS)
        starts: list[Minute] = list(range(span.start, span.end, step))
        free = supply(site.timeline, need, step).at(np.array(starts)).tolist()
        spans = (Span(start, start + step) for start in starts)
        return Calendar(site.name, flavor, total, list(zip(spans, free, strict=True)))

    def _booking_with_its_site(self, booking_id: str) -> tuple[Booking, Site]:
        """A pair in which the site's timeline holds just this version of the booking."""
        with self._core.store.read() as records:
            booking = records.bookings.get(booking_id)
            assert booking
            site = self._core.site(booking.site, records)
            if booking.change or records.bookings.get(booking_id) != booking:
                raise Busy("The booking is changing; try again in a moment.")
        return booking, site
