"""Moving credit after it was awarded: transfers, corrections and carry-over."""

import uuid
from collections.abc import Callable, Collection
from functools import partial

from reservation_credits.domain.account import Account
from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.carry_over import carry_over
from reservation_credits.domain.errors import Conflict, InvalidInput
from reservation_credits.domain.ledger import EntryKind, Grant
from reservation_credits.services import accounts
from reservation_credits.services.cloud import SERVICE_ACTOR
from reservation_credits.services.core import Core
from reservation_credits.services.requests import fingerprint
from reservation_credits.services.store import Records

_PROJECTS_AT_ONCE = 100  # so that bookings never wait long for their grants


class Moves:
    def __init__(self, core: Core) -> None:
        self._core = core

    def transfer(
        self,
        actor: str,
        source: Grant,
        project_id: str,
        amount: Ticks,
        reason: str,
        grant_id: str | None = None,
    ) -> tuple[str, bool]:
        """Return the id of the receiving grant, and whether it is new rather than a repeat."""
        if project_id == source.project_id:
            raise InvalidInput("project_id", "the grant already belongs to that project")
        new_id, mark = grant_id or str(uuid.uuid4()), fingerprint(source.id, project_id, amount)

        def move(records: Records, opened: dict[str, Account]) -> None:
            if existing := records.ledger.grant(new_id):
                if existing.fingerprint != mark:
                    raise Conflict(f"Grant {new_id} already exists, with other content.")
                return
            giver = opened[source.project_id]
            giver.transfer_out(source.id, amount, reason)
            span = giver.grants[source.id].span
            received = Grant(new_id, project_id, source.unit, span, amount, fingerprint=mark)
            opened[project_id].add_grant(received, reason, EntryKind.TRANSFER)

        return new_id, self._alter(actor, [source.project_id, project_id], move)

    def correct(self, actor: str, grant: Grant, amount: Ticks, reason: str) -> None:
        if not amount:
            raise InvalidInput("amount", "it must add or take away something")
        self._alter(
            actor,
            [grant.project_id],
            lambda _, opened: opened[grant.project_id].correct(grant.id, amount, reason),
        )

    def carry_over(self) -> None:
        """Any number of workers may call this, since a part is marked as its credit moves."""
        now = self._core.minute()
        with self._core.store.read() as records:
            due = records.ledger.projects_to_carry_over(now)
        for first in range(0, len(due), _PROJECTS_AT_ONCE):
            self._alter(SERVICE_ACTOR, due[first : first + _PROJECTS_AT_ONCE], partial(_carry, now))

    def _alter(
        self,
        actor: str,
        project_ids: Collection[str],
        work: Callable[[Records, dict[str, Account]], None],
    ) -> bool:
        def transaction(records: Records) -> Collection[Account]:
            opened = accounts.open_accounts(records, project_ids, actor, self._core.clock.time())
            work(records, opened)
            accounts.record(records, opened.values())
            return opened.values()

        changed = self._core.store.write(transaction)
        accounts.announce(self._core.notifier, changed)
        return any(account.entries for account in changed)


def _carry(now: int, _: Records, opened: dict[str, Account]) -> None:
    for account in opened.values():
        carry_over(account, now)
