"""A Blazar that does its work in the real one's order, and can fail or be overtaken anywhere."""

import itertools
from collections import Counter
from dataclasses import replace

from reservation_credits.domain import leases as views
from reservation_credits.domain.errors import Busy, Conflict, Refusal
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.spans import Span
from reservation_credits.services.cloud import NoAnswer, NotSent, UnexpectedlyFull
from reservation_credits.services.direct import LeaseUpdate, NewLease
from reservation_credits.tests.simulation.stock_rules import (
    Full,
    Lease,
    Reservation,
    StockRules,
    TypeConflict,
)

STABLE = ("PENDING", "ACTIVE", "TERMINATED", "ERROR")
TIMEOUT = 60


class Blazar:
    """`stage` gives the scheduler, the faults, the hook and the notifications."""

    name = "blazar"

    def __init__(self, stage, inventory, cleaning):
        self.leases = Client(self, stage)
        self.stored = {}
        self.version = 0  # moves with every change
        self._stage = stage
        self._clock = stage.scheduler
        self._inventory = inventory
        self._rules = StockRules(inventory.hosts, self.stored, cleaning, stage.rng)
        self._ids = itertools.count()

    def inventory(self):
        return self._inventory

    def set_inventory(self, inventory):
        self._inventory = inventory
        self._rules.hosts = inventory.hosts

    def create(self, new: NewLease):
        start, end = max(new.span.start, int(self._clock.now // 60)), new.span.end
        flavors = {flavor.id: flavor for flavor in self._inventory.flavors}
        needs = [Need.of(flavors[n.flavor], n.count) if n.flavor else n for n in new.needs]
        if end <= start:
            raise Conflict("End date must be later than start date.")
        for need in (need for need in needs if need.kind is not Kind.HOST):
            self._rules.pick(need, start, end)
        self._ask_hook("check_create", replace(new, span=Span(start, end)))
        now = self._clock.now
        lease_id = new.lease_id or f"lease-{next(self._ids)}"
        if lease_id in self.stored:
            raise Conflict("The lease already exists.")
        lease = Lease(lease_id, new.name, new.project_id, new.user_id, start, end, now, now)
        self.stored[lease.id] = lease
        try:
            for need in needs:
                self._step(0.3)
                hosts = self._rules.pick(need, start, end)
                self._step(0.3)
                lease.reservations.append(
                    Reservation(f"reservation-{next(self._ids)}", need, hosts)
                )
        except (Full, TypeConflict):
            del self.stored[lease.id]
            raise
        self._step(0.3)
        lease.has_events = True
        self._finish(lease, "PENDING")
        return lease.id

    def update(self, lease_id, span, needs, secret=None):
        lease, before = self._begin(lease_id, "UPDATING", STABLE)
        start = lease.start if lease.started else max(span.start, int(self._clock.now // 60))
        wanted = {each.id: needs.get(each.id, each.need) for each in lease.reservations}
        try:
            if lease.ended_at or span.end <= max(start, self._clock.now / 60):
                raise Conflict("End date must be later than current and start date.")
            change = LeaseUpdate(self.view(lease), Span(start, span.end), wanted, secret)
            self._ask_hook("check_update", change)
            picks = [
                self._repick(lease, each, wanted[each.id], change) for each in lease.reservations
            ]
        except (Refusal, Full):
            self._finish(lease, before, notify=False)
            raise
        except (TypeConflict, ConnectionError):
            self._finish(lease, "ERROR", notify=False)
            raise
        self._step(0.3)
        for each, hosts in zip(lease.reservations, picks, strict=True):
            each.need, each.hosts = wanted[each.id], hosts
        lease.start, lease.end = start, span.end
        self._finish(lease, "ERROR" if lease.failed else "ACTIVE" if lease.started else "PENDING")

    def delete(self, lease_id):
        if lease_id not in self.stored:
            return
        if not self.stored[lease_id].has_events:
            raise NoAnswer("Internal Server Error.")
        lease, _ = self._begin(lease_id, "DELETING", (*STABLE, "CREATING", "STARTING"))
        self._wind_up(lease)
        if not lease.started:
            self._step(0.1)
        self.stored.pop(lease.id, None)
        self._finish(lease, "DELETED")

    def tick(self):
        """Start and end whatever is due."""
        for lease in list(self.stored.values()):
            if lease.status == "PENDING" and lease.start * 60 <= self._clock.now:
                self._begin(lease.id, "STARTING", STABLE)
                self._clock.pause(1)
                if lease.status == "STARTING":
                    lease.failed = self._stage.strikes("start fails", 5)
                    lease.started = not lease.failed
                    self._finish(lease, "ERROR" if lease.failed else "ACTIVE")
            is_running = lease.started and lease.status in ("ACTIVE", "ERROR")
            if is_running and lease.end * 60 <= self._clock.now:
                self._begin(lease.id, "TERMINATING", STABLE)
                self._wind_up(lease)
                lease.ended_at = self._clock.now
                self._finish(lease, "TERMINATED")

    def view(self, lease, hosts=None):
        now = self._clock.now
        is_slow = lease.status in ("STARTING", "TERMINATING") or (
            lease.status == "DELETING" and lease.started
        )
        patience = 900 if is_slow else TIMEOUT
        stuck = lease.status not in STABLE and now > lease.touched_at + patience
        if lease.ended_at:
            phase = views.Phase.OVER
        elif lease.started:
            phase = views.Phase.RUNNING
        elif (
            lease.failed
            or (stuck and lease.status != "UPDATING")
            or ((stuck or lease.status == "ERROR") and now >= lease.start * 60)
        ):
            phase = views.Phase.DEAD
        else:
            phase = views.Phase.CREATING if lease.status == "CREATING" else views.Phase.WAITING
        reservations = tuple(
            views.Reservation(
                each.id,
                replace(
                    each.need,
                    conditions=(),
                    resources=each.need.resources if lease.has_events else {},
                ),
                dict(each.hosts),
            )
            for each in lease.reservations
        )
        return views.Lease(
            lease.id,
            lease.name,
            lease.project_id,
            lease.user_id,
            Span(lease.start, lease.end),
            reservations,
            phase,
            changing=lease.status not in STABLE and not stuck,
            stuck=stuck,
            degraded=lease.status == "ERROR",
            created_at=lease.created_at,
            ended_at=lease.ended_at,
        )

    def _repick(self, lease, reservation, need, change):
        span = change.span
        shrinks = need == reservation.need and lease.start <= span.start and span.end <= lease.end
        if shrinks and need.kind is not Kind.FLAVOR:
            return reservation.hosts
        hosts = self._rules.pick(need, span.start, span.end, reservation)
        if lease.started and reservation.hosts - hosts:
            raise Full
        return hosts

    def _wind_up(self, lease):
        if not lease.ended_at:
            try:
                self._stage.hook("on_end", self.view(lease))
            except (Refusal, ConnectionError):
                self._stage.count("on-end lost")
        self._clock.pause(0.3)
        for each in lease.reservations:
            each.hosts = Counter()
        self.version += 1
        self._clock.pause(1)

    def _ask_hook(self, name, request):
        self._clock.pause(0.2)
        try:
            self._stage.hook(name, request)
        except Refusal as refusal:
            raise Conflict(f"Blazar refused: {refusal}") from None
        self._clock.pause()
        if self._stage.strikes("another filter refuses"):
            raise Conflict("Blazar refused: that is too long.")

    def _begin(self, lease_id, status, allowed):
        if not (lease := self.stored.get(lease_id)):
            raise Conflict("There is no such lease.")
        if (before := lease.status) not in allowed:
            raise Busy("Invalid lease status.")
        lease.status, lease.touched_at = status, self._clock.now
        return lease, before

    def _step(self, seconds):
        self.version += 1
        self._clock.pause(seconds)
        if self._stage.strikes("manager dies", 0.15):
            raise NoAnswer("Internal Server Error.")

    def _finish(self, lease, status, notify=True):
        lease.status, lease.touched_at = status, self._clock.now
        self.version += 1
        if notify:
            self._stage.notify(lease.id)


class Client:
    """The service's way to Blazar, on which requests and answers are delayed and lost."""

    def __init__(self, blazar, stage):
        self._blazar = blazar
        self._stage = stage

    def create(self, caller, order):
        booking, claim = order.booking, order.item.claim
        new = NewLease(
            booking.project_id,
            caller.user_id,
            booking.name,
            claim.span,
            (_steered(order),),
            order.item.lease_id,
            order.secret,
        )
        lease_id = self.send(lambda: self._blazar.create(new))
        try:
            return self.get(lease_id) or self._lost()
        except NotSent:
            return self._lost()

    def update(self, caller, order):
        item = order.item
        needs = {item.reservation_id: _steered(order)} if order.resize else {}
        self.send(lambda: self._blazar.update(item.lease_id, item.claim.span, needs, order.secret))

    def delete(self, caller, lease_id):
        self.send(lambda: self._blazar.delete(lease_id))

    def get(self, lease_id):
        return next(iter(self._read(lambda lease: lease.id == lease_id, 0.05)), None)

    def all(self):
        return self._read(lambda lease: True, 2)

    def recover(self, item, project_id): ...
    def rename(self, caller, lease_id, name): ...

    def own_project_id(self):
        return "service"

    def send(self, work):
        stage = self._stage
        if stage.strikes("not sent"):
            raise NotSent("Blazar is not answering.")
        delay = stage.rng.uniform(30, 120) if stage.strikes("request is late", 0.5) else 0
        try:
            result = stage.scheduler.call(work, self._blazar, TIMEOUT, delay)
        except Full:
            raise UnexpectedlyFull("Not enough hosts available.") from None
        except TypeConflict:
            raise Conflict("Conflicting reservation types.") from None
        except (TimeoutError, ConnectionError):
            self._lost()
        return self._lost() if stage.strikes("answer is lost") else result

    def _read(self, wanted, seconds):
        """Leases and their hosts come from two calls, with time in between and after."""
        pause, stored = self._stage.scheduler.pause, self._blazar.stored
        if self._stage.strikes("not sent"):
            raise NotSent("Blazar is not answering.")
        pause(seconds)
        found = [self._blazar.view(lease) for lease in stored.values() if wanted(lease)]
        pause(seconds)
        hosts = {r.id: dict(r.hosts) for lease in stored.values() for r in lease.reservations}
        pause(seconds)
        return [
            replace(
                lease,
                reservations=tuple(
                    replace(r, hosts=hosts.get(r.id, {})) for r in lease.reservations
                ),
            )
            for lease in found
        ]

    @staticmethod
    def _lost():
        raise NoAnswer("Blazar is not answering.")


def _steered(order):
    need = order.item.claim.need
    if need.kind is not Kind.HOST:
        return need
    conditions = need.conditions + (order.steering or ())
    return Need(Kind.HOST, need.count, conditions=conditions, at_most=need.at_most)
