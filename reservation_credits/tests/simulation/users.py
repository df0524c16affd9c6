"""What users do, through either door."""

from dataclasses import replace

from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.bookings import Status
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.spans import Span
from reservation_credits.services.credit import GrantTerms
from reservation_credits.services.direct import NewLease
from reservation_credits.services.requests import Amendment, Request
from reservation_credits.services.store import Page
from reservation_credits.tests.world import ALICE, BOB, instances


class Users:
    """Each action of the service's users takes the use cases of the process that serves it."""

    def __init__(self, rng, clock, blazar):
        self._rng = rng
        self._clock = clock
        self._blazar = blazar
        self.actions = [
            (self.book, 6),
            (self.change, 3),
            (self.cancel, 3),
            (self.grant, 0.5),
            (self.revise_grant, 0.5),
        ]
        self.direct_actions = [(self.lease, 5), (self.update_lease, 2), (self.delete_lease, 2)]

    def grant(self, use_cases, caller=None, unit=None):
        rng, now = self._rng, self._now
        start = now + (0 if caller else rng.choice([0, 60, 200]))
        unit = unit or rng.choice(["cpu-hours", "gpu-hours"])
        hours = rng.choice([4, 20, 100]) * (15 if unit == "cpu-hours" else 1)
        terms = GrantTerms(ticks(hours), start, start + rng.choice([200, 2000, 2000]))
        use_cases.credit.grant("carol", (caller or self._caller()).project_id, unit, terms)

    def revise_grant(self, use_cases):
        grant = self._rng.choice(use_cases.credit.standings(Page(100))).grant
        if self._rng.random() < 0.3:
            use_cases.credit.revoke("carol", grant)
        else:
            terms = GrantTerms(grant.amount * self._rng.choice([1, 3]) // 2)
            use_cases.credit.set_terms("carol", grant, terms)

    def book(self, use_cases):
        span = self._span()
        request = Request(self._needs([Kind.FLAVOR] * 4 + [Kind.HOST]), span.start, span.end)
        use_cases.bookings.create(self._caller(), request)

    def change(self, use_cases):
        booking, caller = self._booking(use_cases)
        span = self._span()
        resized = tuple(replace(i.claim.need, count=self._rng.randint(1, 3)) for i in booking.items)
        amendments = [
            Amendment(start=span.start),
            Amendment(duration=span.minutes),
            Amendment(end=booking.span.end + 20),
            Amendment(needs=resized),
        ]
        use_cases.bookings.change(caller, booking, self._rng.choice(amendments))

    def cancel(self, use_cases):
        booking, caller = self._booking(use_cases)
        use_cases.bookings.cancel(caller, booking)

    def lease(self):
        caller = self._caller()
        needs = self._needs([Kind.FLAVOR] * 6 + [Kind.HOST] * 2 + [Kind.VIRTUAL])
        needs = tuple(
            replace(n, at_most=3) if n.kind is Kind.HOST and n.count > 1 else n for n in needs
        )
        new = NewLease(caller.project_id, caller.user_id, "direct", self._span(), needs)
        self._blazar.leases.send(lambda: self._blazar.create(new))

    def update_lease(self):
        lease = self._lease()
        span = self._rng.choice([self._span(), Span(lease.start, lease.end + 20)])
        needs = {
            each.id: replace(each.need, count=self._rng.randint(1, 3), at_most=None)
            for each in lease.reservations
            if each.need.kind is not Kind.FLAVOR and self._rng.random() < 0.5
        }
        self._blazar.leases.send(lambda: self._blazar.update(lease.id, span, needs))

    def delete_lease(self):
        lease = self._lease()
        self._blazar.leases.send(lambda: self._blazar.delete(lease.id))

    @property
    def _now(self):
        return int(self._clock.now // 60)

    def _caller(self):
        return self._rng.choice([ALICE, BOB])

    def _span(self):
        start = self._now + self._rng.choice([0, 0, 3, 30, 60, self._rng.randrange(300)])
        return Span(start, start + self._rng.choice([5, 30, 60, self._rng.randrange(5, 120)]))

    def _needs(self, kinds):
        return tuple(
            self._need(self._rng.choice(kinds)) for _ in range(self._rng.choice([1, 1, 1, 2]))
        )

    def _need(self, kind):
        rng = self._rng
        if kind is Kind.HOST:
            return Need(kind, rng.choice([1, 1, 2]))
        if kind is Kind.VIRTUAL:
            affinity = rng.choice([None, None, True, False])
            return Need(kind, rng.randint(1, 4), {"VCPU": rng.choice([4, 8])}, affinity=affinity)
        name = rng.choice(["small", "large", "gpu1"])
        return instances(name, rng.choice([1, 3, 9, 17]) if name == "small" else rng.randint(1, 3))

    def _booking(self, use_cases):
        statuses = [Status.CREATING, Status.SCHEDULED, Status.ACTIVE]
        booking = self._pick(use_cases.bookings.find(Page(100), statuses))
        return booking, ALICE if booking.project_id == ALICE.project_id else BOB

    def _lease(self):
        return self._pick(
            [each for each in self._blazar.stored.values() if each.status != "CREATING"]
        )

    def _pick(self, things):
        if not things:
            raise NothingToDo
        return self._rng.choice(things)


class NothingToDo(Exception):
    pass
