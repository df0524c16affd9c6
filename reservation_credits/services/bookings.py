"""Making, changing and cancelling bookings."""

import contextlib
import uuid
from collections.abc import Callable, Collection
from dataclasses import replace

from reservation_credits.domain.bookings import Booking, Handback, Item, Origin, Status
from reservation_credits.domain.errors import (
    Busy,
    Conflict,
    NotFound,
    Refusal,
    SiteBusy,
)
from reservation_credits.domain.mirror import Sightings
from reservation_credits.domain.verdict import Judge
from reservation_credits.services.advice import Advice, Declined
from reservation_credits.services.amending import propose_change
from reservation_credits.services.batching import Batcher
from reservation_credits.services.cloud import Caller, NoAnswer, UnexpectedlyFull
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.gate import Proposal, Propose
from reservation_credits.services.leasing import Leasing
from reservation_credits.services.requests import Amendment, Request, fingerprint
from reservation_credits.services.sites import Sites
from reservation_credits.services.store import Page
from reservation_credits.services.tracking import Tracking

_CHANGING = "The booking is changing; try again in a moment."


class Bookings:
    def __init__(
        self, core: Core, advice: Advice, sites: Sites, leasing: Leasing, tracking: Tracking
    ) -> None:
        self._core = core
        self._advice = advice
        self._sites = sites
        self._leasing = leasing
        self._tracking = tracking
        self._batchers = {site: Batcher(core, site) for site in core.sites}

    def get(self, booking_id: str) -> Booking:
        with self._core.store.read() as records:
            if booking := records.bookings.get(booking_id):
                return booking
        raise NotFound("booking", booking_id)

    def find(
        self, page: Page, statuses: Collection[Status] = (), **filters: str | None
    ) -> list[Booking]:
        with self._core.store.read() as records:
            return records.bookings.find(page, statuses=statuses, **filters)

    def create(
        self, caller: Caller, request: Request, name: str = "", booking_id: str | None = None
    ) -> tuple[Booking, bool]:
        """Return the booking, and whether it is new rather than the answer to a repeat."""
        site = self._core.site_name(request.site)
        new_id = booking_id or str(uuid.uuid4())
        mark = fingerprint(caller.project_id, name, request) if booking_id else ""
        may_exist = booking_id or self._core.leases(site)
        is_new = True

        def propose(desk: Desk, queued: Booking | None) -> Proposal | Booking:
            nonlocal is_new
            before = queued or (desk.booking(new_id) if may_exist else None)
            if before and not queued:
                if before.fingerprint != mark:
                    raise Conflict(f"Booking {new_id} already exists, with other content.")
                # A repeat tries again if the first attempt never came to anything.
                if before.status is not Status.FAILED or any(i.lease_id for i in before.items):
                    is_new = False
                    return before
            desk.require_enabled()
            wish = request.wish(desk.site, caller.project_id, desk.minute)
            buyer = desk.buyer(caller.project_id, caller.user_id, queued)
            judge = Judge(desk.site, buyer, wish, desk.minute)
            verdict = judge.verdict()
            if verdict.refusal or not verdict.slot:
                raise Declined(verdict.refusal or judge.no_room(), judge, verdict)
            claims = (verdict.slot[n] for n in range(len(verdict.slot)))
            items = tuple(Item(claim, tuple(buyer.price(desk.site, [claim]))) for claim in claims)
            booking = Booking(
                new_id,
                site,
                caller.project_id,
                caller.user_id,
                name,
                Origin.API,
                verdict.span,
                Status.CREATING,
                before.created_at if before else desk.now,
                leftovers=before.leftovers if before else (),
                fingerprint=mark,
            )
            return Proposal(before, booking, items, tuple(verdict.slot))

        booking = self._sites.with_fresh_flavors(
            site, lambda: self._make(caller, site, propose, is_new=True)
        )
        return booking, is_new

    def change(self, caller: Caller, booking: Booking, amendment: Amendment) -> Booking:
        if replace(amendment, name=None) != Amendment():
            if self._core.leases(booking.site) and not booking.change:
                self._tracking.refresh(booking)

            def propose(desk: Desk, queued: Booking | None) -> Proposal | Booking:
                current = queued or self._settled(desk, booking.id)
                return propose_change(desk, current, amendment)

            booking = self._make(caller, booking.site, propose)
        if amendment.name is not None and amendment.name != booking.name:
            booking = self._rename(caller, booking, amendment.name)
        return booking

    def cancel(self, caller: Caller, booking: Booking) -> Booking:
        """Cancel it, or end it now. Time is refunded only once its capacity is really free."""
        if not (leases := self._core.leases(booking.site)):

            def give_up(desk: Desk) -> Booking:
                before = self._settled(desk, booking.id)
                current = before.advanced(desk.now)
                after = current.given_up(desk.now) if current.status.is_running else current
                return desk.settle(before, after, caller.user_id)

            return self._core.at_desk(booking.site, give_up)

        if booking.change:
            raise Busy(_CHANGING)
        if not booking.status.is_running:
            return booking
        with self._leasing.thread() as may_wait:
            if not may_wait:
                raise SiteBusy
            seen: Sightings = {id_: leases.get(id_) for id_ in booking.live_lease_ids}
            if any(lease and lease.changing and not lease.stuck for lease in seen.values()):
                raise Busy("The cloud is starting or changing the booking; try again in a moment.")

            def mark(desk: Desk, item: Item) -> Item:
                if item.lease_id not in seen:
                    raise Busy(_CHANGING)
                lease = seen[item.lease_id]
                started = item.status is Status.ACTIVE or bool(lease and lease.has_started)
                handback = Handback(desk.now, started, caller.user_id)
                return replace(item, handback=handback if lease else item.handback)

            booking = self._mark_running_items(booking, mark)
            try:
                for lease_id in dict.fromkeys(item.lease_id for item in booking.running_items):
                    if lease_id and seen.get(lease_id):
                        leases.delete(caller, lease_id)
            except Refusal as refusal:
                if not isinstance(refusal, NoAnswer):
                    with contextlib.suppress(Refusal):
                        self._tracking.refresh(booking)
                        self._mark_running_items(booking, lambda _, i: replace(i, handback=None))
                raise
            return self._tracking.refresh(booking, gone=[i.lease_id for i in booking.running_items])

    def _make(
        self, caller: Caller, site: str, propose: Propose, *, is_new: bool = False
    ) -> Booking:
        def at_once(desk: Desk) -> Booking:
            proposal = propose(desk, None)
            if isinstance(proposal, Booking):
                return proposal
            booking = replace(proposal.booking, items=proposal.items).advanced(desk.now)
            return desk.settle(proposal.before, booking, caller.user_id)

        try:
            if not self._core.leases(site):
                return (
                    self._batchers[site].run(at_once)
                    if is_new
                    else self._core.at_desk(site, at_once)
                )
            try:
                return self._leasing.carry_out(caller, site, propose)
            except UnexpectedlyFull:
                # Blazar knows of something that has not been heard of here, so ask and try again.
                if not self._sites.look_again(site, self._tracking.reconcile):
                    raise
            return self._leasing.carry_out(caller, site, propose)
        except Declined as declined:
            raise self._advice.explain(declined) from None

    def _rename(self, caller: Caller, booking: Booking, name: str) -> Booking:
        def rename(desk: Desk) -> Booking:
            current = self._settled(desk, booking.id)
            return desk.save(current, replace(current, name=name))

        booking = self._core.at_desk(booking.site, rename)
        if leases := self._core.leases(booking.site):
            # The name of a lease is only a courtesy to those who look in Blazar.
            with self._leasing.thread() as may_wait, contextlib.suppress(Refusal):
                for lease_id in booking.live_lease_ids if may_wait else ():
                    leases.rename(caller, lease_id, name or booking.id)
        return booking

    def _mark_running_items(self, booking: Booking, mark: Callable[[Desk, Item], Item]) -> Booking:
        def save(desk: Desk) -> Booking:
            current = self._settled(desk, booking.id)
            items = tuple(mark(desk, i) if i.status.is_running else i for i in current.items)
            return desk.save(current, replace(current, items=items))

        return self._core.at_desk(booking.site, save)

    @staticmethod
    def _settled(desk: Desk, booking_id: str) -> Booking:
        booking = desk.records.bookings.get(booking_id)
        assert booking
        if booking.change:
            raise Busy(_CHANGING)
        return booking
