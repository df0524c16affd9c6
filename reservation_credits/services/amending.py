"""What a change to a booking would claim and cost, or why it cannot be made."""

from dataclasses import replace

from reservation_credits.domain import payment
from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.changing import Changer
from reservation_credits.domain.errors import Busy, Conflict, InvalidInput, NoCapacity, NotAsAsked
from reservation_credits.domain.offers import OfferKind, Wish
from reservation_credits.domain.spans import Span, spoken
from reservation_credits.domain.verdict import Judge
from reservation_credits.services.advice import Declined
from reservation_credits.services.desk import Desk
from reservation_credits.services.gate import Proposal
from reservation_credits.services.requests import Amendment


def propose_change(desk: Desk, stored: Booking, amendment: Amendment) -> Proposal | Booking:
    booking = stored if desk.has_leases else stored.advanced(desk.now)
    if not booking.status.is_running:
        raise Conflict(f"A booking that is {booking.status} can only be renamed.")
    if any(item.handback for item in booking.items):
        raise Busy("The booking is being ended.")
    buyer = desk.buyer(booking.project_id, booking.user_id, stored)
    changer = Changer(desk.site, buyer, booking, desk.minute)
    if changer.started and amendment.start not in (None, booking.span.start):
        raise InvalidInput("start", "the booking has already started")
    span = amendment.span(booking.span, desk.minute)
    needs = [item.claim.need for item in booking.items]
    counts = amendment.counts(needs)
    grown = any(count > need.count for count, need in zip(counts, needs, strict=True))
    if span == booking.span and counts == [need.count for need in needs]:
        return stored
    if grown or span.outside(booking.span):
        desk.require_enabled()

    refusal: NotAsAsked | None = desk.site.rules.objection(span, desk.minute, booking.span)
    planned = None if refusal else changer.plan(span, counts)
    if planned and (owed := buyer.payment(changer.price(planned))).unpaid:
        refusal = payment.refusal(owed, buyer.grants)
    if refusal or not planned:
        raise _decline(desk, changer, buyer, booking, span, counts, refusal)
    items = tuple(planned.get(n, item) for n, item in enumerate(booking.items))
    return Proposal(stored, booking, items, tuple(planned))


def _decline(
    desk: Desk,
    changer: Changer,
    buyer: Buyer,
    booking: Booking,
    span: Span,
    counts: list[int],
    refusal: NotAsAsked | None,
) -> Declined:
    """Offers for a waiting booking are moves. For one that has started, they are additions."""
    site = replace(desk.site, timeline=changer.timeline_for_moves)
    pairs = [
        (item.claim.need, count)
        for item, count in zip(booking.items, counts, strict=True)
        if item.status.is_running
    ]
    needs = [replace(need, count=count) for need, count in pairs]
    wanted = Span(max(span.start, desk.minute), span.end)
    if changer.started:
        buyer = replace(desk.buyer(booking.project_id, booking.user_id), grants=buyer.grants)
        if span.end > booking.span.end:
            wanted = Span(booking.span.end, span.end)
        else:
            needs = [replace(n, count=c - n.count) for n, c in pairs if c > n.count] or needs
    judge = Judge(site, buyer, Wish(tuple(needs), wanted), desk.minute)
    if refusal is None and not span.outside(booking.span) and needs == [n for n, _ in pairs]:
        refusal = NoCapacity("Blazar will not shorten this lease; end the booking when done.")
    elif refusal is None and changer.started and span.end > booking.span.end:
        limit = spoken(changer.extension().fits_until)
        lacking = judge.no_room().blocked_by
        refusal = NoCapacity(f"Its hosts have room only until {limit}.", lacking)
    kinds = (OfferKind.LATER, OfferKind.SHORTER, OfferKind.FEWER)
    return Declined(refusal or judge.no_room(), judge, kinds=kinds)
