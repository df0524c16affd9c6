"""Admitting a change, and queueing it until Blazar can safely be given it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reservation_credits.domain import gate
from reservation_credits.domain.bookings import Booking, Change, Item, Stage
from reservation_credits.domain.errors import Refusal, SiteBusy
from reservation_credits.services.advice import Declined
from reservation_credits.services.conclusion import Conclusion
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk

_POLL_SECONDS = 0.05  # for the first in line; those behind it ask less often
_SLOWEST_POLL_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Proposal:
    before: Booking | None  # as it is stored
    booking: Booking
    items: tuple[Item, ...]
    order: tuple[int, ...]
    plugin_key: str | None = None


# Called at admission, and again with the queued booking at the front of the queue, since what
# Blazar did for those ahead may differ from what was expected. It returns a plain booking if there
# turns out to be nothing to send.
Propose = Callable[[Desk, Booking | None], Proposal | Booking]


class Gate:
    def __init__(self, core: Core, conclusion: Conclusion) -> None:
        self._core = core
        self._conclusion = conclusion

    def enter(
        self, site: str, propose: Propose, actor: str, secret_hash: str | None = None
    ) -> tuple[Booking, bool]:
        """Return the booking, and whether its change may now go to Blazar.

        Without a secret, the change is one that the user has sent to Blazar directly.
        """
        blank = Change((), (), 0, Stage.QUEUED, actor, 0, secret_hash, direct=not secret_hash)
        booking, admitted = self._core.at_desk(site, lambda desk: self._admit(desk, propose, blank))
        if not admitted:
            return booking, False
        give_up_at = self._core.clock.time() + self._core.limits.gate_wait
        try:
            while booking.change and booking.change.stage is Stage.QUEUED:
                self._wait_for_turn(booking, give_up_at)
                booking = self._take_turn(booking, propose)
        except (Refusal, Declined) as refused:
            reason = refused.refusal if isinstance(refused, Declined) else refused
            self._conclusion.drop(booking, {}, str(reason))
            raise
        return booking, True

    def _admit(self, desk: Desk, propose: Propose, blank: Change) -> tuple[Booking, bool]:
        proposal = propose(desk, None)
        if isinstance(proposal, Booking):
            return proposal, False
        return self._hold(desk, proposal, replace(blank, ticket=desk.generation)), True

    def _hold(self, desk: Desk, proposal: Proposal, change: Change) -> Booking:
        limits = self._core.limits
        change = replace(
            change, items=proposal.items, order=proposal.order, plugin_key=proposal.plugin_key
        )
        booking = replace(proposal.booking, change=change)
        if gate.ahead_of(booking, desk.site.unsettled, desk.site.timeline):
            # Each call to the hook occupies a thread in Blazar, which those ahead need too.
            in_hook = [b for b in gate.waiting(desk.site.unsettled) if b.change and b.change.direct]
            if change.direct and not change.deadline and len(in_hook) >= limits.hook_waiters:
                raise SiteBusy
            change = replace(change, deadline=desk.now + limits.gate_wait + limits.grace)
        else:
            patience = limits.grace + (0 if change.direct else limits.lease_timeout)
            change = replace(change, stage=Stage.SENT, deadline=desk.now + patience)
        return desk.hold(proposal.before, replace(booking, change=change))

    def _wait_for_turn(self, booking: Booking, give_up_at: float) -> None:
        clock = self._core.clock
        while True:
            site = self._core.site(booking.site)
            if not (ahead := gate.ahead_of(booking, site.unsettled, site.timeline)):
                return
            if clock.time() >= give_up_at:
                raise SiteBusy
            # The worker does this too, but the gate must open even if the worker is down.
            for other in ahead:
                if other.change and other.change.deadline <= clock.time():
                    self._conclusion.recover(other)
            clock.sleep(min(_POLL_SECONDS * len(ahead), _SLOWEST_POLL_SECONDS))

    def _take_turn(self, queued: Booking, propose: Propose) -> Booking:
        def take(desk: Desk) -> Booking:
            booking = desk.records.bookings.get(queued.id)
            if not (booking and booking.change and queued.change):
                raise SiteBusy
            if (booking.change.ticket, booking.change.stage) != (
                queued.change.ticket,
                Stage.QUEUED,
            ):
                raise SiteBusy
            # Blazar knows nothing yet of this change, or of those behind it.
            behind = [
                other
                for other in gate.waiting(desk.site.unsettled)
                if other.change and other.change.ticket >= booking.change.ticket
            ]
            desk.disregard([claim for other in behind for claim in other.pending_claims])
            proposal = propose(desk, booking)
            if isinstance(proposal, Booking):
                raise SiteBusy
            return self._hold(desk, proposal, booking.change)

        return self._core.at_desk(queued.site, take)
