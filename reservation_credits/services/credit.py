"""Granting credit, and reading the ledger."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace

from reservation_credits.domain import ledger
from reservation_credits.domain.account import Account
from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.errors import Conflict, InvalidInput, NotFound
from reservation_credits.domain.ledger import Balance, Entry, Grant, Standing
from reservation_credits.domain.spans import Minute, Span
from reservation_credits.services.core import Core
from reservation_credits.services.prices import require_unit
from reservation_credits.services.requests import fingerprint
from reservation_credits.services.store import Page, Records


@dataclass(frozen=True, slots=True)
class GrantTerms:
    """None leaves a term as it is."""

    amount: Ticks | None = None
    start: Minute | None = None
    end: Minute | None = None
    reference: str | None = None

    def applied_to(self, grant: Grant) -> Grant:
        span = Span(
            grant.span.start if self.start is None else self.start,
            grant.span.end if self.end is None else self.end,
        )
        if not span.minutes:
            raise InvalidInput("end", "it must be at least a minute after the start")
        return replace(
            grant,
            span=span,
            amount=grant.amount if self.amount is None else self.amount,
            reference=grant.reference if self.reference is None else self.reference,
        )


class Credit:
    def __init__(self, core: Core) -> None:
        self._core = core

    def grant(
        self,
        actor: str,
        project_id: str,
        unit: str,
        terms: GrantTerms,
        reason: str = "",
        grant_id: str | None = None,
    ) -> tuple[Standing, bool]:
        """Return the grant, and whether it is new rather than the answer to a repeat."""
        blank = Grant(
            grant_id or str(uuid.uuid4()),
            project_id,
            unit,
            Span(self._core.minute(), 0),
            fingerprint=fingerprint(project_id, unit, terms),
        )

        def add(records: Records, account: Account) -> None:
            if existing := records.ledger.grant(blank.id):
                if existing.fingerprint != blank.fingerprint:
                    raise Conflict(f"Grant {blank.id} already exists, with other content.")
                return
            require_unit(records, unit)
            account.add_grant(terms.applied_to(blank), reason or "Granted")

        is_new = self._alter(actor, blank, "create", add)
        return self.standing(blank.id), is_new

    def set_terms(self, actor: str, grant: Grant, terms: GrantTerms, reason: str = "") -> Standing:
        def change(records: Records, account: Account) -> None:
            current = account.grants[grant.id]
            if (wanted := terms.applied_to(current)) != current:
                outside = records.ledger.entries_outside(grant.id, wanted.span)
                account.change_grant(wanted, outside, reason or _difference(current, wanted))

        self._alter(actor, grant, "update", change)
        return self.standing(grant.id)

    def revoke(self, actor: str, grant: Grant, reason: str = "") -> None:
        def revoke(_: Records, account: Account) -> None:
            if not account.grants[grant.id].revoked:
                account.revoke_grant(grant.id, reason or "Revoked")

        self._alter(actor, grant, "revoke", revoke)

    def standing(self, grant_id: str) -> Standing:
        for standing in self.standings(None, grant_id=grant_id):
            return standing
        raise NotFound("grant", grant_id)

    def standings(self, page: Page | None, **filters: str | None) -> list[Standing]:
        with self._core.store.read() as records:
            return records.ledger.standings(self._core.minute() + 1, page, **filters)

    def balances(self, project_id: str | None, at: Minute | None = None) -> list[Balance]:
        """A minute counts as used once it has begun, since it is then no longer refunded."""
        now = self._core.minute()
        at = now if at is None else at
        divide_at = at if at < now else now + 1
        with self._core.store.read() as records:
            return ledger.balances(records.ledger.standings_at(at, divide_at, project_id))

    def current_periods(self) -> dict[str, Span]:
        """For each project that has grants now, the span that they cover together."""
        with self._core.store.read() as records:
            return records.ledger.current_periods(self._core.minute())

    def entries(
        self, page: Page, since: float | None, until: float | None, **filters: str | None
    ) -> list[Entry]:
        with self._core.store.read() as records:
            return records.ledger.entries(page, since=since, until=until, **filters)

    def _alter(
        self, actor: str, grant: Grant, action: str, work: Callable[[Records, Account], None]
    ) -> bool:
        def transaction(records: Records) -> Account:
            grants = records.ledger.grants_of(grant.project_id, 0, lock=True)
            account = Account(grant.project_id, grants, actor, self._core.clock.time())
            work(records, account)
            records.ledger.record(account.changed_grants, account.entries)
            return account

        account = self._core.store.write(transaction)
        if account.entries:
            self._core.notifier.grant_changed(action, account.grants[grant.id])
            self._core.notifier.balance_changed(account)
        return bool(account.entries)


def _difference(before: Grant, after: Grant) -> str:
    changes = ["amount"] * (before.amount != after.amount)
    changes += [f"dates (from {before.span})"] * (before.span != after.span)
    changes += ["reference"] * (before.reference != after.reference)
    return f"Changed {' and '.join(changes)}"
