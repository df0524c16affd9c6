"""Blazar's hook: the same promises for leases that are sent straight to it."""

import hmac
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from reservation_credits.domain import payment, pricing
from reservation_credits.domain.bookings import Booking, Handback, Item, Origin, Stage, Status
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.capacity import tight
from reservation_credits.domain.capacity.direct import Forecast
from reservation_credits.domain.capacity.placing import keep_in_place
from reservation_credits.domain.capacity.timeline import Placer, Timeline
from reservation_credits.domain.changing import Changer
from reservation_credits.domain.errors import Busy, Conflict, Forbidden, NoCapacity
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import OfferKind, Wish
from reservation_credits.domain.spans import Span, spoken
from reservation_credits.domain.verdict import Judge
from reservation_credits.services.advice import Advice, Declined
from reservation_credits.services.conclusion import hash_of
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.gate import Gate, Proposal, Propose
from reservation_credits.services.requests import checked, resolved
from reservation_credits.services.sites import Sites
from reservation_credits.services.tracking import Tracking


@dataclass(frozen=True, slots=True)
class NewLease:
    project_id: str
    user_id: str
    name: str
    span: Span
    needs: tuple[Need, ...]
    lease_id: str | None = None
    secret: str | None = None


@dataclass(frozen=True, slots=True)
class LeaseUpdate:
    current: Lease
    span: Span
    needs: Mapping[str, Need]  # as they would be, by reservation id
    secret: str | None = None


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
        if lease.secret is not None:
            self._recognise(site, lease.lease_id, lease.project_id, lease.secret)
        elif not lease.needs:
            self._sites.note(site, "hook_heard")
        else:
            propose = partial(self._propose_create, lease=lease)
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
            return self._propose_update(desk, current, update)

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

    def _propose_create(self, desk: Desk, queued: Booking | None, lease: NewLease) -> Proposal:
        desk.require_enabled()
        site, span = desk.site, checked(lease.span, desk.minute)
        needs = [resolved(need, site.flavors, "reservations") for need in lease.needs]
        if objection := site.rules.objection(span, desk.minute):
            raise objection
        buyer = desk.buyer(lease.project_id, queued)
        claims = Forecast(site.timeline, span, _neighbours(desk, span)).create(needs)
        # Offers are bookings, which are made of flavors and whole hosts.
        bookable = (replace(n, kind=Kind.FLAVOR) if n.kind is Kind.VIRTUAL else n for n in needs)
        judge = Judge(site, buyer, Wish(tuple(bookable), span), desk.minute)
        if claims is None:
            verdict = judge.verdict()
            refusal = verdict.refusal
            if refusal is None or (
                refusal is verdict.blocked and _is_virtual_and_fits(judge, needs)
            ):
                refusal = NoCapacity(_misplaced(needs, site.timeline, bookable=bool(verdict.slot)))
            raise Declined(refusal, judge, verdict, () if verdict.slot else [OfferKind.LATER])
        items = tuple(Item(claim, tuple(buyer.price(site, [claim]))) for claim in claims)
        _require_credit(buyer, items, judge)
        booking = Booking(
            queued.id if queued else str(uuid.uuid4()),
            site.name,
            lease.project_id,
            lease.user_id,
            lease.name,
            Origin.BLAZAR,
            span,
            Status.CREATING,
            queued.created_at if queued else desk.now,
        )
        return Proposal(queued, booking, items, tuple(range(len(items))))

    def _propose_update(
        self, desk: Desk, booking: Booking, update: LeaseUpdate
    ) -> Proposal | Booking:
        site, lease, span = desk.site, update.current, checked(update.span, desk.minute - 1)
        if objection := site.rules.objection(span, desk.minute, lease.span):
            raise objection
        buyer = desk.buyer(booking.project_id, booking)
        timeline, items, order = site.timeline, list(booking.items), []
        for n, item in enumerate(items):
            if not (item.status.is_running and lease.has(item.reservation_id)):
                continue
            need = item.claim.need
            if need.kind is not Kind.FLAVOR:
                need = update.needs[item.reservation_id or ""]
            timeline = timeline.changed(removed=[item.claim])
            claim = self._forecast_update(desk, timeline, booking, item, need, span, lease)
            if claim is None:
                limit = Changer(site, buyer, booking, desk.minute).extension().fits_until
                raise NoCapacity(
                    f"The lease's hosts have no room for that; as it is, it can run until "
                    f"{spoken(limit)}."
                )
            if claim.beyond(item.claim):
                desk.require_enabled()
            timeline = timeline.changed(added=[claim])
            served = item.served(desk.minute)
            price = pricing.reprice(item.price, served, claim, site.hosts, buyer.tariff(site))
            items[n] = replace(item, claim=claim, price=price)
            order.append(n)
        if tuple(items) == booking.items:
            return booking
        _require_credit(buyer, tuple(items))
        return Proposal(booking, booking, tuple(items), tuple(order))

    @staticmethod
    def _forecast_update(
        desk: Desk,
        timeline: Timeline,
        booking: Booking,
        item: Item,
        need: Need,
        span: Span,
        lease: Lease,
    ) -> Claim | None:
        if need.kind is Kind.FLAVOR:
            if timeline.placer is Placer.BLAZAR and not lease.has_started:
                raise Conflict(
                    "Blazar would break a flavor lease that is changed before it starts; "
                    f"use `openstack booking set {booking.id}`, or delete it and make a new one."
                )
            return keep_in_place(timeline, item.claim, need, span, desk.minute)
        if need == item.claim.need and not span.outside(item.claim.span):
            return replace(item.claim, span=span)
        forecast = Forecast(timeline, span, _neighbours(desk, span, item))
        return forecast.update(item.claim, need, desk.minute, started=lease.has_started)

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


def _neighbours(desk: Desk, span: Span, besides: Item | None = None) -> Callable[[], list[Claim]]:
    def claims() -> list[Claim]:
        nearby = span.widened(desk.site.timeline.cleaning + 1)
        found: list[Claim] = []
        for booking in desk.records.bookings.claiming(desk.site.name, nearby):
            found += [i.claim for i in (*booking.running_items, *booking.leftovers) if i != besides]
        return found

    return claims


def _require_credit(buyer: Buyer, items: tuple[Item, ...], judge: Judge | None = None) -> None:
    owed = buyer.payment(tranche for item in items for tranche in item.price)
    if owed.unpaid:
        refusal = payment.refusal(owed, buyer.grants)
        raise Declined(refusal, judge, kinds=()) if judge else refusal


def _is_virtual_and_fits(judge: Judge, needs: list[Need]) -> bool:
    is_virtual = any(need.kind is Kind.VIRTUAL for need in needs)
    return is_virtual and tight.place(judge.window, needs) is not None


def _misplaced(needs: list[Need], timeline: Timeline, *, bookable: bool) -> str:
    where = "that has no room for it" + " or is under maintenance" * timeline.has_maintenance
    instead = "`openstack booking create`"
    if len(needs) > 1:
        instead = f"one lease for each reservation, or {instead}"
    return f"Blazar would put this lease on a host {where}" + f"; use {instead}" * bookable + "."
