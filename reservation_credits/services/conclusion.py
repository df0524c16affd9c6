"""Concluding a change: accepting what Blazar made, or undoing it. Any process can do this."""

import hashlib
import logging
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from reservation_credits.domain import concluding, gate
from reservation_credits.domain.bookings import Booking, Change, Stage, Status
from reservation_credits.domain.capacity.overbooking import overbooks
from reservation_credits.domain.errors import NoCapacity, NotAsAsked, Refusal, SiteUnavailable
from reservation_credits.domain.leases import Lease, Phase
from reservation_credits.domain.mirror import Sightings
from reservation_credits.services.cloud import SERVICE, Leases, NotSent, Order, UnexpectedlyFull
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk
from reservation_credits.services.sites import Sites

LOG = logging.getLogger(__name__)

_RETRY_SECONDS = 2
_STILL_NEW_SECONDS = 120  # after this, a running lease may have somebody's work in it
_NOT_MADE = "The cloud did not make the lease."


class Secret:
    """Proof to the hook that a request is this service's own. Only its hash is stored."""

    def __init__(self) -> None:
        self.value = secrets.token_urlsafe(32)
        self.hash = hash_of(self.value)


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Conclusion:
    def __init__(self, core: Core, sites: Sites) -> None:
        self._core = core
        self._sites = sites

    def accept(self, booking: Booking, seen: Sightings) -> Booking | None:
        """Settle the change if Blazar has made all of it.

        Raises a refusal, and leaves the change to be undone, if what Blazar made will not do.
        """

        def settle(desk: Desk, current: Booking) -> Booking | None:
            assert current.change
            if current.change.stage is not Stage.SENT:
                return None
            mirror = desk.mirror(current.project_id, current.origin)
            after = concluding.accepted(self._bound(desk, current, seen), seen, mirror)
            if after is None:
                return None
            if not (must_keep := self._must_keep(current, after, desk.now)):
                self._check_fit(desk, current, after)
            if not (current.change.direct or concluding.is_as_agreed(current, after, desk.site)):
                raise UnexpectedlyFull("The cloud's hosts or flavors have just changed; try again.")
            return desk.settle(current, after, current.change.actor, may_owe=must_keep)

        self._sites.learn_hosts_of(booking.site, seen.values())
        return self._if_current(booking, settle)

    def drop(self, booking: Booking, seen: Sightings, reason: str) -> Booking | None:
        """Give up a change and release its hold, knowing from `seen` what Blazar has of it."""

        def release(desk: Desk, current: Booking) -> Booking:
            assert current.change
            mirror = desk.mirror(current.project_id, current.origin)
            after = concluding.dropped(current, seen, mirror, reason)
            return desk.settle(current, after, current.change.actor, may_owe=True)

        return self._if_current(booking, release)

    def amend(self, booking: Booking, change: Callable[[Change, float], Change]) -> Booking | None:
        def save(desk: Desk, current: Booking) -> Booking:
            assert current.change
            return desk.save(current, replace(current, change=change(current.change, desk.now)))

        return self._if_current(booking, save)

    def abandon(self, booking: Booking, reason: str) -> None:
        """Have a change undone once anything still on its way to Blazar has arrived."""
        grace = self._core.limits.grace / 2
        self.amend(booking, lambda change, now: _undoing(change, reason, now + grace))

    def undo(self, booking: Booking, reason: str, seen: Sightings | None = None) -> None:
        """Remove new leases, put changed ones back as they were, and release the hold."""
        secret, patience = Secret(), self._core.limits.lease_timeout

        def mark(desk: Desk, current: Booking) -> Booking:
            marked = self._bound(desk, current, seen or {})
            assert marked.change
            change = _undoing(marked.change, reason, desk.now + patience, secret.hash)
            return desk.save(current, replace(marked, change=change))

        if not (marked := self._if_current(booking, mark)):
            return
        try:
            self._undo_in_blazar(marked, secret)
        except SiteUnavailable:
            self._retry_soon(marked)
            raise

    def recover(self, booking: Booking) -> None:
        """Step in for whoever should have concluded a change by now."""

        def take_over(desk: Desk, current: Booking) -> Booking | None:
            assert current.change
            if current.change.deadline > desk.now:
                return None
            deadline = desk.now + self._core.limits.lease_timeout
            change = replace(current.change, deadline=deadline, secret_hash=None)
            return desk.save(current, replace(current, change=change))

        if not (taken := self._if_current(booking, take_over)):
            return
        try:
            self._recover(taken)
        except SiteUnavailable:
            self._retry_soon(taken)
            raise

    def conclude_direct(self, booking: Booking, lease: Lease) -> bool:
        """Conclude what a user sent straight to Blazar, if this lease shows it done."""
        seen: Sightings = {lease.id: lease}
        try:
            return self.accept(booking, seen) is not None
        except NotAsAsked as refusal:
            LOG.warning("Removing new lease %s: %s", lease.id, refusal)
            self.undo(booking, str(refusal), seen)
            return True

    def look(self, booking: Booking) -> Sightings:
        leases = self._leases(booking)
        return {lease_id: leases.get(lease_id) for lease_id in booking.live_lease_ids}

    def _recover(self, booking: Booking) -> None:
        assert booking.change
        change = booking.change
        if change.stage is Stage.QUEUED:
            self.drop(booking, {}, "The request was interrupted.")
            return
        seen = self.look(booking) if booking.live_lease_ids else self._search_for(booking)
        if half_made := [lease.id for lease in seen.values() if lease and _is_being_made(lease)]:
            # Remember which it is, so as not to list every lease again.
            self._retry_soon(booking, lease_id=None if booking.live_lease_ids else half_made[0])
            return
        if concluding.is_undecided(booking, seen):
            self._retry_soon(booking)
            return
        self._clear_up(booking)
        reason = change.failure or _NOT_MADE
        try:
            if self.accept(booking, seen):
                return
        except NotAsAsked as refusal:
            reason = str(refusal)
        if change.direct and booking.status is not Status.CREATING:
            self.drop(booking, seen, reason)
        else:
            self.undo(booking, reason, seen)

    def _search_for(self, booking: Booking) -> Sightings:
        """The hook is not told the id of a lease, and Blazar's listing has no filter."""
        if booking.change and booking.change.plugin_key:
            return {}  # the plugin would have told it
        leases = self._leases(booking)
        similar = [lease.id for lease in leases.all() if concluding.awaits(booking, lease)]
        with self._core.store.read() as records:
            owners = records.bookings.with_leases(booking.site, similar)
        taken = {i.reservation_id for b in owners for i in (*b.items, *b.leftovers)}
        spoken_for = {id_ for owner in owners if owner.change for id_ in owner.live_lease_ids}
        # The listing can catch a lease before it has its hosts, so it is read again.
        for lease in filter(
            None, map(leases.get, (id_ for id_ in similar if id_ not in spoken_for))
        ):
            if not any(reservation.id in taken for reservation in lease.reservations):
                return {lease.id: lease}
        return {}

    def _undo_in_blazar(self, booking: Booking, secret: Secret) -> None:
        assert booking.change
        leases, seen = self._leases(booking), self.look(booking)
        if concluding.is_undecided(booking, seen):
            self._retry_soon(booking)
            return
        self._clear_up(booking)
        steps: list[Callable[[], None]] = []
        for lease_id in concluding.new_lease_ids(booking):
            if (lease := seen[lease_id]) and lease.project_id == booking.project_id:
                steps.append(partial(leases.delete, SERVICE, lease_id))
        for wanted in booking.change.by_lease:
            before = tuple(filter(None, (booking.item_with(i.reservation_id) for i in wanted)))
            if before and (lease := seen.get(wanted[0].lease_id)):
                resized = before[0].claim.need.count != wanted[0].claim.need.count
                # An update that was cut short leaves an error, which any good one clears.
                if resized or lease.degraded or lease.span != before[0].claim.span:
                    order = Order(booking, before, secret.value, resize=resized)
                    steps.append(partial(leases.update, SERVICE, order))
        for step in steps:
            try:
                step()
            except NotSent:
                raise
            except Refusal as refusal:
                # Blazar can fail on one lease for ever, which must not keep the gate shut.
                LOG.warning("Could not undo part of booking %s: %s", booking.id, refusal)
        self.drop(booking, self.look(booking) if steps else seen, booking.change.failure)

    def _clear_up(self, booking: Booking) -> None:
        assert booking.change
        for wanted in () if booking.change.direct else booking.change.moving_items:
            if before := booking.item_with(wanted.reservation_id):
                self._leases(booking).recover(before, booking.project_id)

    def _retry_soon(self, booking: Booking, lease_id: str | None = None) -> None:
        def postponed(change: Change, now: float) -> Change:
            items = tuple(replace(i, lease_id=i.lease_id or lease_id) for i in change.items)
            return replace(change, items=items, deadline=now + _RETRY_SECONDS)

        self.amend(booking, postponed)

    def _if_current(
        self, booking: Booking, work: Callable[[Desk, Booking], Booking | None]
    ) -> Booking | None:
        """Do the work unless somebody else has concluded this change in the meantime."""
        assert booking.change
        ticket = booking.change.ticket

        def guarded(desk: Desk) -> Booking | None:
            current = desk.records.bookings.get(booking.id)
            if current and current.change and current.change.ticket == ticket:
                return work(desk, current)
            return None

        return self._core.at_desk(booking.site, guarded)

    def _leases(self, booking: Booking) -> Leases:
        leases = self._core.leases(booking.site)
        assert leases
        return leases

    @staticmethod
    def _bound(desk: Desk, booking: Booking, seen: Sightings) -> Booking:
        for lease in seen.values():
            if lease and concluding.awaits(booking, lease):
                # Two requests can look alike, and a lease must not pay for both.
                owners = desk.records.bookings.with_leases(booking.site, [lease.id])
                if not any(b.id != booking.id and lease.id in b.live_lease_ids for b in owners):
                    return concluding.bound(booking, lease, desk.mirror(booking.project_id))
        return booking

    @staticmethod
    def _must_keep(before: Booking, after: Booking, now: float) -> bool:
        """A lease that the user made is not taken away once it may be in use."""
        assert before.change
        if not before.change.direct:
            return False
        if before.status is not Status.CREATING:
            return True
        return after.status is not Status.SCHEDULED and now > before.created_at + _STILL_NEW_SECONDS

    @staticmethod
    def _check_fit(desk: Desk, before: Booking, after: Booking) -> None:
        """Read back the real hosts. Those still waiting at the gate will be placed afresh."""
        unsent = [c for b in gate.waiting(desk.site.unsettled) for c in b.pending_claims]
        timeline = desk.site.timeline.changed(after.firm_claims, [*before.claims, *unsent])
        added = []
        for item in after.running_items:
            earlier = before.item_with(item.reservation_id)
            added += item.claim.beyond(earlier.claim) if earlier else [item.claim]
        if overbooks(timeline, added, desk.minute):
            raise NoCapacity("Blazar chose hosts that do not have the room; try again.")


def _is_being_made(lease: Lease) -> bool:
    return lease.phase is Phase.CREATING and not lease.stuck


def _undoing(
    change: Change, reason: str, deadline: float, secret_hash: str | None = None
) -> Change:
    failure = change.failure or reason
    return replace(
        change, stage=Stage.UNDOING, failure=failure, deadline=deadline, secret_hash=secret_hash
    )
