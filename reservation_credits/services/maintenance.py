"""Maintenance windows: times at which some hosts take no new bookings."""

import logging
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reservation_credits.domain.bookings import Booking, Item, Origin, Status
from reservation_credits.domain.capacity.overbooking import overbooks
from reservation_credits.domain.errors import Conflict, InvalidInput, NotFound, Refusal
from reservation_credits.domain.inventory import MaintenanceWindow
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Span
from reservation_credits.services.bookings import Bookings
from reservation_credits.services.cloud import SERVICE, SERVICE_ACTOR
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.gate import Proposal
from reservation_credits.services.leasing import Leasing
from reservation_credits.services.requests import checked
from reservation_credits.services.sites import Sites
from reservation_credits.services.store import Page, Records

LOG = logging.getLogger(__name__)

_SHORTEST_FENCE = 5  # minutes
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 30, 6 * 3600


class Maintenance:
    def __init__(self, core: Core, leasing: Leasing, bookings: Bookings) -> None:
        self._core = core
        self._leasing = leasing
        self._bookings = bookings
        self._failures: dict[str, tuple[int, float]] = {}  # by window: how many, and when to retry

    def add(
        self, site_name: str, hosts: Sequence[str], span: Span, reason: str
    ) -> MaintenanceWindow:
        site = self._core.site(site_name)
        ids = {id_: id_ for id_ in site.hosts} | {h.name: h.id for h in site.hosts.values()}
        if unknown := [host for host in hosts if host not in ids]:
            raise InvalidInput("hosts", f"there is no host {unknown[0]!r}")
        host_ids = tuple(dict.fromkeys(ids[host] for host in hosts))
        span = checked(span, self._core.minute())
        window = MaintenanceWindow(str(uuid.uuid4()), site_name, host_ids, span, reason)

        def add(records: Records) -> None:
            Sites.touch(records, site_name)
            records.sites.add_window(window)

        self._core.store.write(add)
        return window

    def get(self, window_id: str) -> MaintenanceWindow:
        with self._core.store.read() as records:
            for window in records.sites.windows(window_id=window_id):
                return window
        raise NotFound("maintenance window", window_id)

    def find(self, site: str | None, page: Page) -> list[MaintenanceWindow]:
        with self._core.store.read() as records:
            return records.sites.windows(site, page=page)

    def remove(self, window: MaintenanceWindow) -> None:
        def remove(records: Records) -> None:
            Sites.touch(records, window.site)
            records.sites.remove_window(window.id)

        self._core.store.write(remove)

    def bookings_hit(self, windows: Sequence[MaintenanceWindow]) -> dict[str, list[str]]:
        """The ids of the bookings that each window hits, by its id."""
        hit: dict[str, list[str]] = {window.id: [] for window in windows}
        for site in {window.site for window in windows}:
            on_host: dict[str, list[tuple[str, Span]]] = defaultdict(list)
            for booking in self._live(site):
                for claim in booking.claims if booking.origin is not Origin.MAINTENANCE else ():
                    for host_id in claim.hosts:
                        on_host[host_id].append((booking.id, claim.span))
            for window in (window for window in windows if window.site == site):
                stays = (stay for host_id in window.host_ids for stay in on_host[host_id])
                hit[window.id] = sorted({id_ for id_, span in stays if span.overlaps(window.span)})
        return hit

    def fence(self, site_name: str) -> None:
        """Blazar knows nothing of maintenance, so the free time in each window is leased.

        Otherwise it would go on choosing those hosts, and its choices would have to be refused.
        """
        if not (leases := self._core.leases(site_name)):
            return
        with self._core.store.read() as records:
            windows = records.sites.windows(site_name)
            running = (Status.SCHEDULED, Status.ACTIVE)
            fences = records.bookings.find(
                site=site_name, origin=Origin.MAINTENANCE, statuses=running
            )
        for fence in fences:
            if fence.name not in {_fence_name(window) for window in windows}:
                self._bookings.cancel(SERVICE, fence)
        now = self._core.clock.time()
        for window in (window for window in windows if window.span.end * 60 > now):
            failures, retry_at = self._failures.get(window.id, (0, now))
            if now < retry_at:
                continue
            for span, host_ids in self._gaps(self._core.site(site_name), window).items():
                claim = Claim(Need(Kind.HOST, len(host_ids)), span, dict.fromkeys(host_ids, 1))
                try:
                    self._lease(window, claim, leases.own_project_id())
                except Refusal as refusal:
                    LOG.warning("Could not fence maintenance window %s: %s", window.id, refusal)
                    pause = min(_FIRST_PAUSE_SECONDS * 2**failures, _LONGEST_PAUSE_SECONDS)
                    self._failures[window.id] = failures + 1, now + pause
                    break

    def _gaps(self, site: Site, window: MaintenanceWindow) -> dict[Span, list[str]]:
        ahead = window.span.within(Span(self._core.minute(), window.span.end))
        gaps: dict[Span, list[str]] = defaultdict(list)
        for host_id in window.host_ids:
            if host_id in site.hosts and site.hosts[host_id].reservable:
                for gap in site.timeline.unclaimed(host_id, ahead):
                    if gap.minutes >= _SHORTEST_FENCE:
                        gaps[gap].append(host_id)
        return gaps

    def _lease(self, window: MaintenanceWindow, claim: Claim, project_id: str) -> None:
        booking_id = str(uuid.uuid4())

        def propose(desk: Desk, queued: Booking | None) -> Proposal:
            if overbooks(desk.site.timeline.changed([claim]), [claim], desk.minute):
                raise Conflict("The hosts were booked in the meantime.")
            booking = Booking(
                booking_id,
                window.site,
                project_id,
                SERVICE_ACTOR,
                _fence_name(window),
                Origin.MAINTENANCE,
                claim.span,
                Status.CREATING,
                desk.now,
            )
            return Proposal(queued, booking, (Item(claim),), (0,))

        self._leasing.carry_out(replace(SERVICE, project_id=project_id), window.site, propose)

    def _live(self, site: str) -> list[Booking]:
        with self._core.store.read() as records:
            return records.bookings.claiming(site)


def _fence_name(window: MaintenanceWindow) -> str:
    return f"maintenance {window.id}"
