"""A project's credit while one transaction changes it. Nothing else makes entries."""

import contextlib
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reservation_credits.domain import payment as payments
from reservation_credits.domain.amounts import LARGEST_GRANT, Ticks, spoken_amount
from reservation_credits.domain.errors import Busy, Conflict
from reservation_credits.domain.ledger import EFFECTS, MOVES, Entry, EntryKind, Grant
from reservation_credits.domain.payment import Flow, Payment
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import ALWAYS, Span, hull


class Account:
    def __init__(
        self,
        project_id: str,
        grants: Iterable[Grant],
        actor: str,
        now: float,
        *,
        user_id: str | None = None,
        site: str | None = None,
    ) -> None:
        """`user_id` and `site` are those of the booking that is to be paid for."""
        self.project_id = project_id
        self.grants = {grant.id: grant for grant in grants}
        self.entries: list[Entry] = []
        self._actor = actor
        self._now = now
        self._user_id = user_id
        self._site = site
        self._is_in_bulk = False

    @property
    def changed_grants(self) -> list[Grant]:
        """In the order of their first entries, so that an award's parts are listed in order."""
        return [self.grants[id_] for id_ in dict.fromkeys(e.grant_id for e in self.entries)]

    @contextlib.contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Tidy once after many changes, since that looks at every grant."""
        self._is_in_bulk = True
        yield
        self._is_in_bulk = False
        self._tidy()

    def add_grant(self, grant: Grant, reason: str, kind: EntryKind = EntryKind.GRANT) -> None:
        self.grants[grant.id] = replace(grant, amount=0, created_at=self._now)
        self._post(grant.id, kind, grant.amount, reason)
        self._tidy()

    def change_grant(self, wanted: Grant, charges: Iterable[Entry], reason: str) -> None:
        """Set a grant's terms. `charges` are its entries that reach outside the wanted span."""
        grant = self._unrevoked(wanted.id)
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
        self.grants[grant.id] = replace(wanted, amount=grant.amount)
        self._post(grant.id, EntryKind.ADJUSTMENT, wanted.amount - grant.amount, reason)
        self._tidy()

    def revoke_grant(self, grant_id: str, reason: str) -> None:
        grant = self.grants[grant_id] = replace(self.grants[grant_id], revoked=True)
        self._post(grant_id, EntryKind.REVOCATION, -grant.available, reason)

    def retire_grant(self, wanted: Grant, reason: str) -> None:
        """Revoke a grant, if it is not already, and set its place in an award."""
        self.grants[wanted.id] = wanted
        self.revoke_grant(wanted.id, reason)

    def correct(self, grant_id: str, amount: Ticks, reason: str) -> None:
        self._move(grant_id, EntryKind.CORRECTION, amount, reason)

    def transfer_out(self, grant_id: str, amount: Ticks, reason: str) -> None:
        if self.grants[grant_id].span.end * 60 <= self._now:
            raise Conflict("The grant has expired, so nobody could spend it.")
        self._move(grant_id, EntryKind.TRANSFER, -amount, reason)

    def carry_over(self, grant_id: str, next_id: str | None, amount: Ticks) -> None:
        self.grants[grant_id] = replace(self.grants[grant_id], carried=True)
        reason = "Carried over to the next part" if amount else "Nothing to carry over"
        self._post(grant_id, EntryKind.CARRY_OVER, -amount, reason)
        if amount and next_id:
            self._post(next_id, EntryKind.CARRY_OVER, amount, "Carried over from the last part")
            self._tidy()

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

    def _unrevoked(self, grant_id: str) -> Grant:
        if (grant := self.grants[grant_id]).revoked:
            raise Conflict("The grant is revoked; make a new one.")
        return grant

    def _move(self, grant_id: str, kind: EntryKind, amount: Ticks, reason: str) -> None:
        grant = self._unrevoked(grant_id)
        if grant.available + amount < 0:
            left = spoken_amount(grant.available, grant.unit)
            raise Conflict(f"The grant has only {left} left; take less or cancel bookings first.")
        if grant.amount + amount > LARGEST_GRANT:
            raise Conflict("The grant would be too large; make another.")
        self._post(grant_id, kind, amount, reason)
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
        if self._is_in_bulk:
            return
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
        sums = {running_sum: getattr(grant, running_sum) + sign * amount}
        if kind in MOVES:
            sums["moved"] = grant.moved + amount
        self.grants[grant_id] = replace(grant, **sums)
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
                user_id=self._user_id,
                site=self._site,
            )
        )


def held_by_grant(entries: Iterable[Entry]) -> dict[str, Ticks]:
    held: Counter[str] = Counter()
    for entry in entries:
        if entry.kind in (EntryKind.HOLD, EntryKind.RELEASE):
            held[entry.grant_id] -= entry.amount
    return {grant_id: amount for grant_id, amount in held.items() if amount}
