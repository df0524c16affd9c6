"""Keeping bookings true to the clock and to Blazar."""

import contextlib
import logging
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from reservation_credits.domain import concluding
from reservation_credits.domain.bookings import Booking, Origin, Stage
from reservation_credits.domain.errors import Refusal, SiteUnavailable
from reservation_credits.domain.leases import Lease, Phase
from reservation_credits.domain.mirror import Mirror, Sightings, unwanted_lease_ids
from reservation_credits.domain.rates import FREE
from reservation_credits.services.advice import Declined
from reservation_credits.services.cloud import SERVICE, SERVICE_ACTOR, Leases, NotSent
from reservation_credits.services.conclusion import Conclusion
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.sites import Sites
from reservation_credits.services.store import DatabaseUnavailable

LOG = logging.getLogger(__name__)
T = TypeVar("T")

BATCH = 200  # bookings in one transaction, so that new ones never wait long for the site
_PAUSE_AFTER_FAULT = 10


class Tracking:
    def __init__(self, core: Core, sites: Sites, conclusion: Conclusion) -> None:
        self._core = core
        self._sites = sites
        self._conclusion = conclusion

    def attend(self, site: str) -> int:
        """Start, end, conclude and clear up whatever is due. Returns how many bookings were."""
        with self._core.store.read() as records:
            due = records.bookings.due(site, self._core.clock.time(), BATCH)
        if due and not self._core.leases(site):
            self._core.at_desk(site, lambda desk: self._advance(desk, [b.id for b in due]))
            return len(due)
        for booking in sorted(due, key=lambda booking: booking.change is None):
            try:
                if booking.change:
                    self._conclusion.recover(booking)
                else:
                    self.refresh(booking)
            except (NotSent, DatabaseUnavailable):
                raise
            except Exception as error:
                is_bug = not isinstance(error, Refusal)
                LOG.warning(
                    "Could not attend to booking %s: %s", booking.id, error, exc_info=is_bug
                )
                self._postpone(booking)
        return len(due)

    def refresh(self, booking: Booking, gone: Collection[str | None] = ()) -> Booking:
        """Read a booking's leases again, after removing any that it no longer wants."""
        leases = self._leases(booking.site)
        seen: dict[str | None, Lease | None] = dict.fromkeys(gone)
        with self._core.store.read() as records:
            as_of = self._core.site(booking.site, records).generation
            booking = records.bookings.get(booking.id) or booking
        seen |= {id_: leases.get(id_) for id_ in booking.live_lease_ids if id_ not in seen}
        self._sites.learn_hosts_of(booking.site, seen.values())
        booking = self._follow(booking.site, [booking.id], seen, as_of)[0]
        removed: dict[str | None, None] = {}
        for lease_id in unwanted_lease_ids(booking, seen):
            try:
                leases.delete(SERVICE, lease_id)
                removed[lease_id] = None
            except Refusal as refusal:
                LOG.warning("Could not remove lease %s: %s", lease_id, refusal)
        if removed:
            return self._follow(booking.site, [booking.id], removed, booking.generation)[0]
        return booking

    def lease_changed(self, site: str, lease_id: str, *, at_rest: bool = False) -> None:
        """Blazar is asked, so it does not matter how late or how often this is called.

        `at_rest` is for the hook, which knows that an update in progress has changed nothing yet.
        """
        with self._core.store.read() as records:
            view = self._core.site(site, records)
            owners = records.bookings.with_leases(site, [lease_id])
        if any(b.change and not b.change.direct and lease_id in b.live_lease_ids for b in owners):
            return
        lease = self._leases(site).get(lease_id)
        if lease and at_rest:
            lease = replace(lease, changing=False)
        self.take_in(site, {lease_id: lease}, owners, view.generation)

    def reconcile(self, site: str) -> None:
        """Compare every lease with its booking."""
        leases = self._leases(site)
        as_of = self._core.site(site).generation
        listed = {lease.id: lease for lease in leases.all()}
        with self._core.store.read() as records:
            live = records.bookings.claiming(site)
            known = records.bookings.known_lease_ids(site)
            wanted = {lease_id for booking in live for lease_id in booking.live_lease_ids}
            # Blazar lists finished leases for ever, and those are settled.
            seen: dict[str | None, Lease | None] = {
                lease.id: lease
                for lease in listed.values()
                if lease.id in wanted or lease.id not in known or lease.phase is not Phase.OVER
            }
            former = records.bookings.with_leases(
                site, (known - wanted) & listed.keys() & seen.keys()
            )
        seen |= dict.fromkeys(wanted - listed.keys())
        self.take_in(site, seen, [*live, *former], as_of)

    def take_in(self, site: str, seen: Sightings, owners: Sequence[Booking], as_of: int) -> None:
        """Apply what Blazar said after the site was at generation `as_of`."""
        self._sites.learn_hosts_of(site, seen.values())
        view, now = self._core.site(site), self._core.clock.time()
        stale = []
        for booking in owners:
            if booking.change:
                self._conclude_update(booking, seen, as_of)
            elif Mirror(view.hosts, FREE, now).follow(booking, seen) != booking:
                stale.append(booking.id)
        for batch in _batches(stale):
            self._follow(site, batch, seen, as_of)

        owned = {item.reservation_id for b in owners for item in (*b.items, *b.leftovers)}
        strangers = [
            lease
            for lease in seen.values()
            if lease and lease.reservations and not any(r.id in owned for r in lease.reservations)
            if lease.stuck or lease.phase is not Phase.CREATING
        ]
        unclaimed = [lease for lease in strangers if not self._conclude_create(site, lease)]
        for leases in _batches(unclaimed):
            self._core.at_desk(site, partial(self._adopt, leases=leases, as_of=as_of))

    def with_fresh_view(self, site: str, attempt: Callable[[], T]) -> T:
        """Do not refuse for want of what a lease that is just being deleted still holds."""
        try:
            return attempt()
        except Declined:
            ending = [booking for booking in self._core.site(site).unsettled if not booking.change]
            freed = False
            with contextlib.suppress(SiteUnavailable):
                for booking in ending[:8]:
                    freed |= self.refresh(booking).firm_claims != booking.firm_claims
            if not freed:
                raise
        return attempt()

    def _conclude_update(self, booking: Booking, seen: Sightings, as_of: int) -> None:
        assert booking.change
        change = booking.change
        lease = seen.get(change.moving_items[0].lease_id)
        if not (lease and change.direct and change.stage is Stage.SENT):
            return
        # What was seen may be from before the change was even asked for.
        if (
            lease := lease
            if booking.generation <= as_of
            else self._leases(booking.site).get(lease.id)
        ):
            self._conclusion.conclude_direct(booking, lease)

    def _conclude_create(self, site: str, lease: Lease) -> bool:
        """Whether the lease belongs to a change that is on its way."""
        if lease.created_at is None:
            return False
        for booking in self._core.site(site).unsettled:
            if not booking.change or booking.change.stage is Stage.QUEUED:
                continue
            if concluding.awaits(booking, lease):
                # A listing can catch a lease before it has its hosts.
                whole = lease if lease.has_all_hosts else self._leases(site).get(lease.id)
                if whole:
                    self._conclusion.conclude_direct(booking, whole)
                return True
        return False

    def _adopt(self, desk: Desk, leases: Iterable[Lease], as_of: int) -> None:
        by_id = {lease.id: lease for lease in leases}
        for booking in desk.records.bookings.with_leases(desk.site.name, by_id):
            for item in (*booking.items, *booking.leftovers):
                if (lease := by_id.get(item.lease_id or "")) and lease.has(item.reservation_id):
                    del by_id[lease.id]
            if booking.change or booking.generation > as_of:
                # It may have made and removed the lease since Blazar was asked.
                linked = desk.records.bookings.lease_ids_of(booking.id)
                by_id = {id_: lease for id_, lease in by_id.items() if id_ not in linked}
        for lease in by_id.values():
            if any(concluding.awaits(b, lease) for b in desk.site.unsettled if _is_sent(b)):
                continue
            is_older = (lease.created_at or 0) < desk.record.installed_at
            if is_older and (lease.phase is Phase.OVER or lease.span.end <= desk.minute):
                continue
            origin = Origin.ADOPTED if is_older else Origin.UNCHECKED
            mirror = desk.mirror(lease.project_id)
            mirror = replace(mirror, tariff=FREE) if is_older else mirror
            booking = mirror.adopt(lease, str(uuid.uuid4()), desk.site.name, origin)
            desk.settle(None, booking, lease.user_id, may_owe=True)
            if not is_older:
                LOG.warning("Lease %s did not pass the hook, and was charged", lease.id)

    def _follow(
        self, site: str, booking_ids: Collection[str], seen: Sightings, as_of: int
    ) -> list[Booking]:
        def follow(desk: Desk, booking: Booking) -> Booking:
            if booking.change:
                return booking
            if booking.generation > as_of:
                # What was seen is older than the booking, so Blazar is asked again.
                desk.records.bookings.postpone(booking, desk.now)
                return booking
            after = desk.mirror(booking.project_id, booking.origin).follow(booking, seen)
            actors = (item.handback.actor for item in booking.items if item.handback)
            return desk.settle(booking, after, next(actors, SERVICE_ACTOR), may_owe=True)

        return self._core.at_desk(
            site,
            lambda desk: [follow(desk, b) for b in desk.records.bookings.get_many(booking_ids)],
        )

    @staticmethod
    def _advance(desk: Desk, booking_ids: Collection[str]) -> None:
        for booking in desk.records.bookings.get_many(booking_ids):
            desk.save(booking, booking.advanced(desk.now))

    def _postpone(self, booking: Booking) -> None:
        due = self._core.clock.time() + _PAUSE_AFTER_FAULT
        self._core.store.write(lambda records: records.bookings.postpone(booking, due))

    def _leases(self, site: str) -> Leases:
        leases = self._core.leases(site)
        assert leases
        return leases


def _is_sent(booking: Booking) -> bool:
    return booking.change is not None and booking.change.stage is not Stage.QUEUED


def _batches(things: Sequence[T]) -> Iterator[Sequence[T]]:
    return (things[start : start + BATCH] for start in range(0, len(things), BATCH))
