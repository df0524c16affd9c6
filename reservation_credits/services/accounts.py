"""Changing the credit of several projects in one transaction."""

from collections.abc import Collection, Iterable

from reservation_credits.domain.account import Account
from reservation_credits.domain.ledger import Grant
from reservation_credits.services.cloud import Notifier
from reservation_credits.services.store import Records


def open_accounts(
    records: Records, project_ids: Collection[str], actor: str, now: float, *, lock: bool = True
) -> dict[str, Account]:
    grants: dict[str, list[Grant]] = {project_id: [] for project_id in project_ids}
    for grant in records.ledger.grants_of_projects(project_ids, lock=lock):
        grants[grant.project_id].append(grant)
    return {project_id: Account(project_id, own, actor, now) for project_id, own in grants.items()}


def record(records: Records, accounts: Collection[Account]) -> None:
    records.ledger.record(
        [grant for account in accounts for grant in account.changed_grants],
        [entry for account in accounts for entry in account.entries],
    )


def announce(notifier: Notifier, accounts: Iterable[Account]) -> None:
    for account in accounts:
        for grant in account.changed_grants:
            notifier.grant_changed("update" if grant.generation else "create", grant)
        if account.entries:
            notifier.balance_changed(account)
