"""What a lease that was sent straight to Blazar would claim and cost, or why it cannot be had."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain import payment
from reservation_credits.domain.bookings import Booking, Item, Origin, Status
from reservation_credits.domain.capacity import tight
from reservation_credits.domain.capacity.direct import Forecast
from reservation_credits.domain.capacity.placing import keep_in_place
from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.changing import Changer
from reservation_credits.domain.errors import Conflict, NoCapacity
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import OfferKind, Wish
from reservation_credits.domain.spans import Span, spoken
from reservation_credits.domain.verdict import Judge
from reservation_credits.services.advice import Declined
from reservation_credits.services.desk import Desk
from reservation_credits.services.gate import Proposal
from reservation_credits.services.requests import checked, resolved


@dataclass(frozen=True, slots=True)
class NewLease:
    project_id: str
    user_id: str
    name: str
    span: Span
    needs: tuple[Need, ...]
    lease_id: str | None = None
    secret: str | None = None
    plugin_key: str | None = None  # by which this service's plugin will ask for the hosts


@dataclass(frozen=True, slots=True)
class LeaseUpdate:
    current: Lease
    span: Span
    needs: Mapping[str, Need]  # as they would be, by reservation id
    secret: str | None = None


def propose_create(desk: Desk, queued: Booking | None, lease: NewLease) -> Proposal:
    desk.require_enabled()
    site, span = desk.site, checked(lease.span, desk.minute)
    needs = [resolved(need, site.flavors, "reservations") for need in lease.needs]
    if objection := site.rules.objection(span, desk.minute):
        raise objection
    buyer = desk.buyer(lease.project_id, lease.user_id, queued)
    claims = Forecast(site.timeline, span, _neighbours(desk, span)).create(needs)
    # Offers are bookings, which are made of flavors and whole hosts.
    bookable = (replace(n, kind=Kind.FLAVOR) if n.kind is Kind.VIRTUAL else n for n in needs)
    judge = Judge(site, buyer, Wish(tuple(bookable), span), desk.minute)
    if claims is None:
        raise _no_room(judge, needs)
    items = tuple(Item(claim, tuple(buyer.price(site, [claim]))) for claim in claims)
    if (owed := buyer.payment(tranche for item in items for tranche in item.price)).unpaid:
        raise Declined(payment.refusal(owed, buyer.grants), judge, kinds=())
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
    return Proposal(queued, booking, items, tuple(range(len(items))), lease.plugin_key)


def propose_update(desk: Desk, booking: Booking, update: LeaseUpdate) -> Proposal | Booking:
    site, lease, span = desk.site, update.current, checked(update.span, desk.minute - 1)
    if objection := site.rules.objection(span, desk.minute, lease.span):
        raise objection
    buyer = desk.buyer(booking.project_id, booking.user_id, booking)
    own = {
        n: item
        for n, item in enumerate(booking.items)
        if item.status.is_running and lease.has(item.reservation_id)
    }
    claims = _forecast_update(desk, booking, list(own.values()), update)
    if claims is None:
        limit = spoken(Changer(site, buyer, booking, desk.minute).extension().fits_until)
        raise NoCapacity(f"There is no room for that; as it is, the lease can run until {limit}.")
    items = list(booking.items)
    for (n, item), claim in zip(own.items(), claims, strict=True):
        if claim.beyond(item.claim):
            desk.require_enabled()
        items[n] = item.with_claim(claim, desk.minute, site.hosts, buyer.tariff(site))
    if tuple(items) == booking.items:
        return booking
    if (owed := buyer.payment(tranche for item in items for tranche in item.price)).unpaid:
        raise payment.refusal(owed, buyer.grants)
    return Proposal(booking, booking, tuple(items), tuple(own))


def _forecast_update(
    desk: Desk, booking: Booking, items: Sequence[Item], update: LeaseUpdate
) -> list[Claim] | None:
    timeline, span, started = desk.site.timeline, update.span, update.current.has_started
    are_flavors = [item.claim.need.kind is Kind.FLAVOR for item in items]
    if timeline.placer is Placer.BLAZAR and any(are_flavors) and not started:
        raise Conflict(
            "Blazar would break a flavor lease that is changed before it starts; "
            f"use `openstack booking set {booking.id}`, or delete it and make a new one."
        )
    claims: list[Claim] = []
    for item, is_flavor in zip(items, are_flavors, strict=True):
        need = item.claim.need if is_flavor else update.needs[item.reservation_id or ""]
        timeline = timeline.changed(removed=[item.claim])
        if is_flavor:
            claim = keep_in_place(timeline, item.claim, need, span, desk.minute)
        elif need == item.claim.need and not span.outside(item.claim.span):
            claim = replace(item.claim, span=span)
        else:
            forecast = Forecast(timeline, span, _neighbours(desk, span, item))
            claim = forecast.update(item.claim, need, desk.minute, started=started)
        if claim is None:
            break
        timeline = timeline.changed(added=[claim])
        claims.append(claim)
    else:
        moved = sum(c.hosts != item.claim.hosts for c, item in zip(claims, items, strict=True))
        if len(items) > 1 and moved > (0 if span.outside(update.current.span) else 1):
            raise Conflict(
                "Blazar would choose new hosts for each of this lease's reservations without "
                "regard to the others; make a new lease instead."
            )
        return claims
    if started or update.current.has_extras or not all(are_flavors):
        return None
    # Only the plugin gets this far, and it can give a waiting lease other hosts.
    timeline = desk.site.timeline.changed(removed=[item.claim for item in items])
    return Forecast(timeline, span, list).create([item.claim.need for item in items])


def _neighbours(desk: Desk, span: Span, besides: Item | None = None) -> Callable[[], list[Claim]]:
    def claims() -> list[Claim]:
        nearby = span.widened(desk.site.timeline.cleaning + 1)
        found: list[Claim] = []
        for booking in desk.records.bookings.claiming(desk.site.name, nearby):
            found += [i.claim for i in (*booking.running_items, *booking.leftovers) if i != besides]
        return found

    return claims


def _no_room(judge: Judge, needs: Sequence[Need]) -> Declined:
    """Tell apart a cloud that is full from one on which Blazar would choose the wrong hosts."""
    verdict = judge.verdict()
    is_virtual = any(need.kind is Kind.VIRTUAL for need in needs)
    refusal = verdict.refusal
    if not refusal or (
        refusal is verdict.blocked and is_virtual and tight.place(judge.window, needs)
    ):
        closed = " or is under maintenance" if judge.site.timeline.has_maintenance else ""
        separately = "one lease for each reservation, or " if len(needs) > 1 else ""
        advice = f"; use {separately}`openstack booking create`" if verdict.slot else ""
        refusal = NoCapacity(
            f"Blazar would put this lease on a host that has no room for it{closed}{advice}."
        )
    return Declined(refusal, judge, verdict, () if verdict.slot else [OfferKind.LATER])
