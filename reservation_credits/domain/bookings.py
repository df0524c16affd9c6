"""A booking: what a user asked for, what backs it, and any change that is on its way."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, replace

from reservation_credits.domain import pricing
from reservation_credits.domain.amounts import Cost
from reservation_credits.domain.inventory import Host
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.rates import Tariff
from reservation_credits.domain.spans import Minute, Span, hull


class Status(enum.StrEnum):
    CREATING = "creating"
    SCHEDULED = "scheduled"
    ACTIVE = "active"
    ENDED = "ended"
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def is_running(self) -> bool:
        """Whether it is booked and not yet over."""
        return self in (Status.SCHEDULED, Status.ACTIVE)


# A booking has the first of these that any of its items has.
_PRECEDENCE = (Status.SCHEDULED, Status.ACTIVE, Status.ENDED, Status.FAILED, Status.CANCELLED)


class Origin(enum.StrEnum):
    API = "api"
    BLAZAR = "blazar"  # made straight in Blazar, and admitted by the hook
    UNCHECKED = "unchecked"  # made there without passing the hook
    ADOPTED = "adopted"  # older than this service, and so not charged
    MAINTENANCE = "maintenance"  # keeps Blazar off a host during a maintenance window


class Trouble(enum.StrEnum):
    """Something about a booking that an admin should look at."""

    UNCHECKED = "unchecked"
    DEGRADED = "degraded"
    STUCK = "stuck"


@dataclass(frozen=True, slots=True)
class Handback:
    """Word that a lease is being ended, from before Blazar has finished doing so."""

    at: float
    started: bool
    actor: str


@dataclass(frozen=True, slots=True)
class Item:
    """One reservation. Items have spans of their own, since Blazar can end them one by one."""

    claim: Claim
    price: tuple[Tranche, ...] = ()
    status: Status = Status.SCHEDULED
    lease_id: str | None = None
    reservation_id: str | None = None
    handback: Handback | None = None

    def ended(self, at: float) -> "Item":
        """Every minute that has begun is paid for."""
        span = self.claim.span
        used = Span(span.start, max(span.start, min(span.end, -int(-at // 60))))
        claim, price = replace(self.claim, span=used), pricing.clipped(self.price, used)
        return replace(self, claim=claim, price=price, status=Status.ENDED, handback=None)

    def unused(self, status: Status) -> "Item":
        return replace(self, price=(), status=status, handback=None)

    def with_claim(
        self, claim: Claim, now: Minute, hosts: Mapping[str, Host], tariff: Tariff
    ) -> "Item":
        """No change alters the price of the minutes that have passed."""
        span = self.claim.span
        served = Span(
            span.start, min(now, span.end) if self.status is Status.ACTIVE else span.start
        )
        price = pricing.reprice(self.price, served, self.claim, claim, hosts, tariff)
        return replace(self, claim=claim, price=price)


class Stage(enum.StrEnum):
    QUEUED = "queued"  # waiting at the gate
    SENT = "sent"  # through the gate, and with Blazar
    UNDOING = "undoing"  # given up, but Blazar may still have part of it


@dataclass(frozen=True, slots=True)
class Change:
    """Items that have credit held and capacity claimed, while Blazar is asked to make them so.

    An item with one of the booking's reservation ids is changed in place. Any other is new.
    """

    items: tuple[Item, ...]
    order: tuple[int, ...]  # the positions of those that change, in the order to send them
    ticket: int  # its place in the queue at the gate
    stage: Stage
    actor: str
    deadline: float  # from when anyone may step in and conclude it
    secret_hash: str | None = None  # only while this service's own request is live
    direct: bool = False  # sent to Blazar by the user
    plugin_key: str | None = None  # by which the Blazar plugin asks for its hosts
    failure: str = ""  # why it is being undone

    @property
    def moving_items(self) -> list[Item]:
        return [self.items[position] for position in self.order]

    @property
    def by_lease(self) -> list[tuple[Item, ...]]:
        moving = self.moving_items
        lease_ids = dict.fromkeys(item.lease_id for item in moving)
        return [tuple(item for item in moving if item.lease_id == id_) for id_ in lease_ids]


@dataclass(frozen=True, slots=True)
class Booking:
    id: str
    site: str
    project_id: str
    user_id: str
    name: str
    origin: Origin
    span: Span
    status: Status
    created_at: float
    items: tuple[Item, ...] = ()
    change: Change | None = None
    leftovers: tuple[Item, ...] = ()  # leases to remove, which hold capacity until they are gone
    has_extras: bool = False  # its lease also reserves things that no item stands for
    status_reason: str = ""
    trouble: Trouble | None = None
    fingerprint: str = ""  # of the request that made it, to recognise a repeat
    due: float | None = None  # when the worker must next look at it
    updated_at: float = 0
    generation: int = 0  # the site's when it was last stored; 0 until then

    @property
    def running_items(self) -> list[Item]:
        return [item for item in self.items if item.status.is_running]

    @property
    def shown_items(self) -> tuple[Item, ...]:
        return self.items or (self.change.items if self.change else ())

    @property
    def is_unsettled(self) -> bool:
        """Whether Blazar is known to be in the middle of doing something to it."""
        return bool(self.change or any(item.handback for item in self.items))

    @property
    def price(self) -> list[Tranche]:
        return [tranche for item in self.items for tranche in item.price]

    @property
    def cost(self) -> Cost:
        return pricing.total(tranche for item in self.shown_items for tranche in item.price)

    @property
    def claims(self) -> list[Claim]:
        """Everything that it keeps others from booking."""
        return [*self.firm_claims, *self.pending_claims]

    @property
    def firm_claims(self) -> list[Claim]:
        return [item.claim for item in (*self.running_items, *self.leftovers)]

    @property
    def pending_claims(self) -> list[Claim]:
        if not self.change:
            return []
        claims: list[Claim] = []
        for item in self.change.moving_items:
            before = self.item_with(item.reservation_id)
            claims += item.claim.beyond(before.claim) if before else [item.claim]
        return claims

    @property
    def lease_ids(self) -> list[str]:
        return list(dict.fromkeys(item.lease_id for item in self.items if item.lease_id))

    @property
    def live_lease_ids(self) -> list[str]:
        """The leases that exist, or may exist, on its behalf."""
        pending = self.change.items if self.change else ()
        items = [i for i in (*self.items, *pending) if i.status.is_running] + list(self.leftovers)
        return list(dict.fromkeys(item.lease_id for item in items if item.lease_id))

    def item_with(self, reservation_id: str | None) -> Item | None:
        items = (item for item in self.items if item.reservation_id == reservation_id)
        return next(items, None) if reservation_id else None

    def with_items(self, items: tuple[Item, ...]) -> "Booking":
        status = min((item.status for item in items), key=_PRECEDENCE.index)
        given = [i for i in items if i.status.is_running or i.status is Status.ENDED] or items
        return replace(self, items=items, status=status, span=hull(i.claim.span for i in given))

    def advanced(self, now: float) -> "Booking":
        """On a site without leases, the clock alone starts and ends a booking."""
        items = []
        for item in self.items:
            if item.status.is_running and now >= item.claim.span.end * 60:
                item = item.ended(now)
            elif item.status is Status.SCHEDULED and now >= item.claim.span.start * 60:
                item = replace(item, status=Status.ACTIVE)
            items.append(item)
        return self.with_items(tuple(items))

    def given_up(self, now: float) -> "Booking":
        """On a site without leases, cancel it or end it now."""
        items = [
            item.ended(now) if item.status is Status.ACTIVE else item.unused(Status.CANCELLED)
            for item in self.items
        ]
        return self.with_items(tuple(items))

    def next_due(self, now: float, *, has_leases: bool) -> float | None:
        if self.change:
            return self.change.deadline
        moments = [now + _patience(now - self.updated_at) for _ in self.leftovers[:1]]
        for item in self.running_items:
            span = item.claim.span
            moment: float = 60 * (span.start if item.status is Status.SCHEDULED else span.end)
            if item.handback:
                moment = min(moment, item.handback.at)
            if has_leases and moment <= now:
                moment = now + _patience(now - moment)
            moments.append(moment)
        return min(moments, default=None)


def _patience(late: float) -> float:
    """Seconds until Blazar is asked again about something that it is this late with."""
    return min(max(2, late / 10), 3600)
