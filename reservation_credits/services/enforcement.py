"""Blazar's hook: the same promises for leases that are sent straight to it."""

import hmac
from dataclasses import replace
from functools import partial

from reservation_credits.domain.bookings import Booking, Handback, Item, Stage, Status
from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.errors import Busy, Conflict, Forbidden
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.needs import Kind
from reservation_credits.services import direct
from reservation_credits.services.advice import Advice, Declined
from reservation_credits.services.conclusion import hash_of
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.direct import LeaseUpdate, NewLease
from reservation_credits.services.gate import Gate, Proposal, Propose
from reservation_credits.services.sites import Sites
from reservation_credits.services.tracking import Tracking


class Enforcement:
    def __init__(
        self, core: Core, advice: Advice, sites: Sites, gate: Gate, tracking: Tracking
    ) -> None:
        self._core = core
        self._advice = advice
        self._sites = sites
        self._gate = gate
        self._tracking = tracking

    def site_in(self, region: str | None) -> str:
        sites = [setup for setup in self._core.sites.values() if setup.driver.leases]
        for setup in sites:
            if setup.region == region or (len(sites) == 1 and not (region and setup.region)):
                return setup.name
        raise Forbidden(f"Bookings are not set up for region {region}; ask an operator.")

    def check_create(self, site: str, lease: NewLease) -> None:
        trusts_plugin = self._core.sites[site].placer is Placer.PLUGIN
        if (
            trusts_plugin
            and not lease.plugin_key
            and any(n.kind is Kind.FLAVOR for n in lease.needs)
        ):
            raise Conflict("Blazar is not using the booking service's plugin; ask an operator.")
        if lease.secret is not None:
            self._recognise(site, lease.lease_id, lease.project_id, lease.secret)
        elif not lease.needs:
            self._sites.note(site, "hook_heard")
        else:
            propose = partial(direct.propose_create, lease=lease)
            self._sites.with_fresh_flavors(site, lambda: self._admit(site, propose, lease.user_id))

    def check_update(self, site: str, update: LeaseUpdate) -> None:
        lease = update.current
        if update.secret is not None:
            self._recognise(site, lease.id, lease.project_id, update.secret)
            return
        if not lease.reservations:
            return
        booking = self._owner(site, lease)
        if booking is None or not self._is_up_to_date(booking, lease):
            self._tracking.lease_changed(site, lease.id, at_rest=True)
            booking = self._owner(site, lease)
        if booking is None or not any(map(lease.has, _reservation_ids(booking.running_items))):
            raise Conflict("That lease is over or has failed; make a new one.")

        def propose(desk: Desk, queued: Booking | None) -> Proposal | Booking:
            current = queued or desk.records.bookings.get(booking.id)
            if current is None or (current.change and not queued):
                raise Busy("The lease is still being changed; try again in a moment.")
            return direct.propose_update(desk, current, update)

        self._admit(site, propose, lease.user_id)

    def on_end(self, site: str, lease: Lease) -> None:
        """Note the time. The refund waits until the lease is seen to be gone."""
        if not lease.reservations:
            return
        if not (booking := self._owner(site, lease)):
            self._tracking.take_in(site, {lease.id: lease}, (), self._core.site(site).generation)
            if not (booking := self._owner(site, lease)):
                return

        def note(desk: Desk) -> None:
            current = desk.records.bookings.get(booking.id)
            assert current
            items = list(current.items)
            for n, item in enumerate(items):
                if item.status.is_running and lease.has(item.reservation_id):
                    actor = item.handback.actor if item.handback else lease.user_id
                    items[n] = replace(item, handback=Handback(desk.now, lease.has_started, actor))
            desk.save(current, replace(current, items=tuple(items)))

        if booking.running_items:
            self._core.at_desk(site, note)

    def _recognise(self, site: str, lease_id: str | None, project_id: str, secret: str) -> None:
        """Let this service's own request through. It is already held for, and is the gate's."""
        latest = self._core.clock.time() + self._core.limits.grace / 2
        for booking in self._core.site(site).unsettled:
            change = booking.change
            if (
                change
                and hmac.compare_digest(change.secret_hash or "", hash_of(secret))
                and change.stage is not Stage.QUEUED
                and change.deadline > latest
                and booking.project_id == project_id
                and lease_id in (item.lease_id for item in change.moving_items)
            ):
                return
        raise Forbidden("That request has expired; make it again.")

    def _admit(self, site: str, propose: Propose, user_id: str) -> None:
        try:
            self._tracking.with_fresh_view(site, lambda: self._gate.enter(site, propose, user_id))
        except Declined as declined:
            raise self._advice.explain(declined) from None

    def _owner(self, site: str, lease: Lease) -> Booking | None:
        with self._core.store.read() as records:
            bookings = records.bookings.with_leases(site, [lease.id])
        for booking in bookings:
            mine = _reservation_ids([*booking.items, *booking.leftovers])
            if any(map(lease.has, mine)) or (lease.id in booking.live_lease_ids and booking.change):
                return booking
        return None

    @staticmethod
    def _is_up_to_date(booking: Booking, lease: Lease) -> bool:
        status = Status.ACTIVE if lease.has_started else Status.SCHEDULED
        return booking.change is None and all(
            (item.status, item.claim.span, item.claim.need.count)
            == (status, lease.span, r.need.count)
            for r in lease.reservations
            if (item := booking.item_with(r.id))
        )


def _reservation_ids(items: list[Item]) -> list[str | None]:
    return [item.reservation_id for item in items]
