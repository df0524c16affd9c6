"""Each process's copy of a site, kept current by applying only what has changed."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.timeline import Placer, Timeline
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.rates import Tariff
from reservation_credits.domain.shares import Shares
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.sites import Site
from reservation_credits.services.cloud import SiteDriver
from reservation_credits.services.store import Records, SiteRecord


@dataclass(frozen=True, slots=True)
class SiteSetup:
    """A site as it is configured."""

    name: str
    driver: SiteDriver
    placer: Placer = Placer.SERVICE
    rules: SiteRules = field(default_factory=SiteRules)
    cleaning: int = 0
    region: str | None = None


class SiteCache:
    def __init__(self, setup: SiteSetup) -> None:
        self._setup = setup
        self._lock = threading.Lock()
        self._site: Site | None = None
        self._setup_generation = -1
        self._claims: dict[str, Sequence[Claim]] = {}

    def as_of(self, record: SiteRecord, records: Records) -> Site:
        """The site at the record's generation, or at a later one."""
        is_set_up, site = self._setup_generation >= record.setup_generation, self._site
        if is_set_up and site and site.generation >= record.generation:
            return site
        with self._lock:
            site = self._site
            if site is None or site.generation < record.generation:
                site = self._caught_up(site, record, records)
            if self._setup_generation < record.setup_generation:
                site = self._set_up(site, record, records)
            self._site = site
            self._setup_generation = max(self._setup_generation, record.setup_generation)
            return site

    def _caught_up(self, site: Site | None, record: SiteRecord, records: Records) -> Site:
        # Read everything before changing anything, in case the database fails half-way.
        footprints = list(
            records.bookings.footprints(record.name, site.generation if site else None)
        )
        if site is None:
            nothing = Timeline.of(Fleet(()))
            site = Site(record.name, False, 0, self._setup.rules, nothing, (), Tariff(()))
        unsettled: dict[str, Booking | None] = {booking.id: booking for booking in site.unsettled}
        added: list[Claim] = []
        removed: list[Claim] = []
        for footprint in footprints:
            before = self._claims.pop(footprint.booking_id, ())
            if footprint.claims:
                self._claims[footprint.booking_id] = footprint.claims
            if footprint.claims != before:
                added += footprint.claims
                removed += before
            unsettled[footprint.booking_id] = footprint.unsettled
        self._site = site = replace(
            site,
            generation=max([record.generation, *(f.generation for f in footprints)]),
            timeline=site.timeline.changed(added, removed) if site.hosts else site.timeline,
            unsettled=tuple(booking for booking in unsettled.values() if booking),
        )
        return site

    def _set_up(self, site: Site, record: SiteRecord, records: Records) -> Site:
        inventory = records.sites.inventory(record.name)
        vacant = Timeline.of(Fleet(inventory.hosts), self._setup.placer, self._setup.cleaning)
        claims = [claim for claims in self._claims.values() for claim in claims]
        return replace(
            site,
            enabled=record.enabled,
            timeline=vacant.changed(claims).closed_for(records.sites.windows(record.name)),
            flavors=inventory.flavors,
            tariff=Tariff(records.catalog.rates(), Shares(inventory)),
        )
