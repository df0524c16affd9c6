"""Carrying out this service's own changes in Blazar, as the user who asked for them."""

import contextlib
import threading
import uuid
from collections.abc import Iterator
from dataclasses import replace

from reservation_credits.domain.bookings import Booking, Change, Origin, Stage
from reservation_credits.domain.capacity.stock import steering
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.errors import Conflict, Refusal, SiteBusy, SiteUnavailable
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.needs import Kind
from reservation_credits.services.cloud import Caller, Leases, NoAnswer, NotSent, Order
from reservation_credits.services.conclusion import Conclusion, Secret
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.gate import Gate, Proposal, Propose
from reservation_credits.services.tracking import Tracking

_INTERRUPTED = "The cloud took too long, so the request was undone; try again."


class Leasing:
    def __init__(self, core: Core, gate: Gate, conclusion: Conclusion, tracking: Tracking) -> None:
        self._core = core
        self._gate = gate
        self._conclusion = conclusion
        self._tracking = tracking
        self._threads = threading.BoundedSemaphore(core.limits.cloud_requests)

    @contextlib.contextmanager
    def thread(self) -> Iterator[bool]:
        """Whether one more request may wait on Blazar, whose calls to the hook need threads too."""
        granted = self._threads.acquire(blocking=False)
        try:
            yield granted
        finally:
            if granted:
                self._threads.release()

    def carry_out(self, caller: Caller, site: str, propose: Propose) -> Booking:
        secret = Secret()

        def with_lease_ids(desk: Desk, queued: Booking | None) -> Proposal | Booking:
            proposal = propose(desk, queued)
            if isinstance(proposal, Booking):
                return proposal
            if not may_wait:
                raise SiteBusy
            # Choosing the ids makes it possible to ask later whether the leases exist.
            items = list(proposal.items)
            for n in proposal.order:
                if not items[n].lease_id and caller.project_id != proposal.booking.project_id:
                    raise Conflict(
                        "That change needs a new lease, which only the project can make."
                    )
                items[n] = replace(items[n], lease_id=items[n].lease_id or str(uuid.uuid4()))
            return replace(proposal, items=tuple(items))

        with self.thread() as may_wait:
            booking, admitted = self._tracking.with_fresh_view(
                site, lambda: self._gate.enter(site, with_lease_ids, caller.user_id, secret.hash)
            )
            if not admitted:
                return booking
            booking = self._send(caller, booking, secret)
            if booking.leftovers:
                # The worker keeps trying if the leases that were replaced cannot go now.
                with contextlib.suppress(Refusal):
                    booking = self._tracking.refresh(booking)
            return booking

    def _send(self, caller: Caller, booking: Booking, secret: Secret) -> Booking:
        assert booking.change
        leases = self._core.leases(booking.site)
        assert leases
        seen: dict[str | None, Lease | None] = {}
        try:
            for items in booking.change.by_lease:
                if seen and not self._renew(booking, secret):
                    raise SiteUnavailable(_INTERRUPTED)
                order = Order(booking, items, secret.value)
                seen[order.item.lease_id] = self._send_one(caller, leases, order)
            if accepted := self._conclusion.accept(booking, seen):
                return accepted
            if concluded := self._concluded_by_another(booking):
                return concluded
            raise SiteUnavailable(_INTERRUPTED)
        except Refusal as refusal:
            if isinstance(refusal, NotSent) and not seen:
                self._conclusion.drop(booking, {}, str(refusal))
            elif isinstance(refusal, NoAnswer):
                self._conclusion.abandon(booking, str(refusal))
            else:
                with contextlib.suppress(SiteUnavailable):
                    self._conclusion.undo(booking, str(refusal))
            raise

    def _send_one(self, caller: Caller, leases: Leases, order: Order) -> Lease | None:
        booking, item = order.booking, order.item
        assert booking.change
        assert item.lease_id
        before = booking.item_with(item.reservation_id)
        if item.claim.need.kind is Kind.HOST and not (
            before and before.claim.hosts == item.claim.hosts
        ):
            # The other items were placed on the strength of this one taking just these hosts.
            exactly = len(booking.change.items) > 1 or booking.origin is Origin.MAINTENANCE
            window = Window(self._core.site(booking.site).timeline, item.claim.span)
            conditions = steering(window, item.claim, exactly=exactly)
            order = replace(order, steering=conditions, resize=before is not None)
        if before is None:
            return leases.create(caller, order)
        leases.update(caller, order)
        try:
            return leases.get(item.lease_id)
        except NotSent as lost:
            raise NoAnswer(str(lost)) from lost

    def _renew(self, booking: Booking, secret: Secret) -> bool:
        patience = self._core.limits.lease_timeout + self._core.limits.grace

        def renewed(change: Change, now: float) -> Change:
            mine = change.secret_hash == secret.hash
            return replace(change, deadline=now + patience) if mine else change

        current = self._conclusion.amend(booking, renewed)
        return bool(current and current.change and current.change.secret_hash == secret.hash)

    def _concluded_by_another(self, booking: Booking) -> Booking | None:
        assert booking.change
        with self._core.store.read() as records:
            current = records.bookings.get(booking.id)
        if current is None or (current.change and current.change.stage is Stage.UNDOING):
            return None
        wanted = [(i.lease_id, i.claim.span.end) for i in booking.change.items]
        return (
            current if [(i.lease_id, i.claim.span.end) for i in current.items] == wanted else None
        )
