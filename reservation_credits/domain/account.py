"""A project's credit while one transaction changes it. Nothing else makes entries."""

import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reservation_credits.domain import payment as payments
from reservation_credits.domain.amounts import Ticks, spoken_amount
from reservation_credits.domain.errors import Busy, Conflict
from reservation_credits.domain.ledger import EFFECTS, Entry, EntryKind, Grant
from reservation_credits.domain.payment import Flow, Payment
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import ALWAYS, Span, hull


class Account:
    def __init__(self, project_id: str, grants: Iterable[Grant], actor: str, now: float) -> None:
        self.project_id = project_id
        self.grants = {grant.id: grant for grant in grants}
        self.entries: list[Entry] = []
        self._actor = actor
        self._now = now

    @property
    def changed_grants(self) -> list[Grant]:
        return [self.grants[id_] for id_ in sorted({entry.grant_id for entry in self.entries})]

    def add_grant(self, grant: Grant, reason: str) -> None:
        self.grants[grant.id] = replace(grant, amount=0, created_at=self._now)
        self._post(grant.id, EntryKind.GRANT, grant.amount, reason)
        self._tidy()

    def change_grant(self, wanted: Grant, charges: Iterable[Entry], reason: str) -> None:
        """Set a grant's terms. `charges` are its entries that reach outside the wanted span."""
        grant = self.grants[wanted.id]
        if grant.revoked:
            raise Conflict("The grant is revoked; make a new one.")
        if wanted.amount < (spent := grant.charged + grant.held):
            raise Conflict(
                f"The project has already spent {spoken_amount(spent, grant.unit)} of this grant, "
                "so it cannot be set lower; cancel bookings first."
            )
        if grant.held and grant.span.outside(wanted.span):
            raise Busy("A booking is being paid from this grant; try again in a minute.")
        paid = payments.paid_by_grant(charges).get(grant.id, [])
        if left_out := [part for span, _ in paid for part in span.outside(wanted.span)]:
            raise Conflict(
                f"The grant has paid for time from {hull(left_out)}, which its dates must cover."
            )
        self.grants[grant.id] = replace(grant, span=wanted.span, reference=wanted.reference)
        self._post(grant.id, EntryKind.ADJUSTMENT, wanted.amount - grant.amount, reason)
        self._tidy()

    def revoke_grant(self, grant_id: str, reason: str) -> None:
        grant = self.grants[grant_id] = replace(self.grants[grant_id], revoked=True)
        self._post(grant_id, EntryKind.REVOCATION, -grant.available, reason)

    def hold(
        self, booking_id: str, price: Iterable[Tranche], past: Sequence[Entry], reason: str
    ) -> None:
        """Set aside whatever a booking would have to pay on top of what it has paid."""
        payment = self._plan(booking_id, price, past, may_owe=False, reason=reason)
        for grant_id in payment.charges:
            if (more := payment.net_charge(grant_id)) > 0:
                self._post(grant_id, EntryKind.HOLD, -more, reason, booking_id)
        self._tidy()

    def pay(
        self,
        booking_id: str,
        price: Iterable[Tranche],
        past: Sequence[Entry],
        reason: str,
        *,
        may_owe: bool = False,
    ) -> None:
        """Release a booking's hold, then charge and refund until it has paid exactly its price."""
        payment = self._plan(booking_id, price, past, may_owe=may_owe, reason=reason)
        debts = {self._debt(unit).id: flow for unit, flow in payment.unpaid.items()}
        self._post_flows(EntryKind.REFUND, payment.refunds, reason, booking_id)
        self._post_flows(EntryKind.CHARGE, payment.charges, reason, booking_id)
        self._post_flows(EntryKind.CHARGE, debts, reason, booking_id)
        self._tidy()

    def _plan(
        self,
        booking_id: str,
        price: Iterable[Tranche],
        past: Sequence[Entry],
        *,
        may_owe: bool,
        reason: str,
    ) -> Payment:
        for grant_id, amount in held_by_grant(past).items():
            self._post(grant_id, EntryKind.RELEASE, amount, reason, booking_id)
        payment = payments.plan(price, self.grants.values(), past)
        if payment.unpaid and not may_owe:
            raise payments.refusal(payment, self.grants.values())
        return payment

    def _debt(self, unit: str) -> Grant:
        debt_id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"debt {unit} {self.project_id}"))
        debt = Grant(debt_id, self.project_id, unit, ALWAYS, is_debt=True, created_at=self._now)
        return self.grants.setdefault(debt_id, debt)

    def _tidy(self) -> None:
        """Take back what returned to a revoked grant, and repay debts from any unexpired one."""
        for grant in list(self.grants.values()):
            if grant.revoked and grant.available:
                self._post(grant.id, EntryKind.REVOCATION, -grant.available, "Grant was revoked")
        for debt in [grant for grant in self.grants.values() if grant.available < 0]:
            for grant in sorted(self.grants.values(), key=payments.drawing_order):
                amount = min(grant.available, -self.grants[debt.id].available)
                if amount > 0 and grant.unit == debt.unit and grant.span.end * 60 > self._now:
                    self._post(grant.id, EntryKind.REPAYMENT, -amount, "Debt repaid")
                    self._post(debt.id, EntryKind.REPAYMENT, amount, "Debt repaid")

    def _post_flows(
        self, kind: EntryKind, flows: dict[str, Flow], reason: str, booking_id: str
    ) -> None:
        sign = 1 if kind is EntryKind.REFUND else -1
        for grant_id, flow in flows.items():
            for span, per_minute in flow:
                amount = sign * per_minute * span.minutes
                self._post(grant_id, kind, amount, reason, booking_id, span)

    def _post(
        self,
        grant_id: str,
        kind: EntryKind,
        amount: Ticks,
        reason: str,
        booking_id: str | None = None,
        span: Span | None = None,
    ) -> None:
        grant = self.grants[grant_id]
        running_sum, sign = EFFECTS[kind]
        moved = {running_sum: getattr(grant, running_sum) + sign * amount}
        self.grants[grant_id] = replace(grant, **moved)
        self.entries.append(
            Entry(
                self.project_id,
                grant.unit,
                grant_id,
                kind,
                amount,
                self._actor,
                reason,
                self._now,
                booking_id,
                span,
            )
        )


def held_by_grant(entries: Iterable[Entry]) -> dict[str, Ticks]:
    held: Counter[str] = Counter()
    for entry in entries:
        if entry.kind in (EntryKind.HOLD, EntryKind.RELEASE):
            held[entry.grant_id] -= entry.amount
    return {grant_id: amount for grant_id, amount in held.items() if amount}
