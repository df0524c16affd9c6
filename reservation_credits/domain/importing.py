"""Setting one project's awards to what the rows of a sheet say."""

import enum
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from reservation_credits.domain import awards
from reservation_credits.domain.account import Account
from reservation_credits.domain.awards import Award, Terms
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.ledger import Entry, Grant
from reservation_credits.domain.spans import Minute


class Action(enum.StrEnum):
    CREATE = "create"
    UPDATE = "update"
    UNCHANGED = "unchanged"


@dataclass(frozen=True, slots=True)
class Step:
    """What one row calls for."""

    action: Action
    terms: Terms
    previous: Terms | None = None
    grants: Sequence[Grant] = ()  # as they should be

    @property
    def grant_ids(self) -> list[str]:
        return [grant.id for grant in self.grants if not grant.revoked]


class Importer:
    def __init__(self, account: Account, now: Minute) -> None:
        self.account = account
        self._now = now
        self._known: dict[str, list[Award]] = defaultdict(list)
        for award in awards.gather(account.grants.values()):
            # Equal dates alone do not make a row the same as a grant that was made by itself.
            if award.grants[0].reference.strip() or award.grants[0].award_id:
                self._known[award.terms.key].append(award)

    def plan(self, terms: Terms) -> Step:
        known = self._known.get(terms.key, [])
        live = [award for award in known if not award.is_revoked]
        if len(live) > 1:
            raise InvalidInput("reference", f"{len(live)} awards have it; change all but one")
        # A repeated import must not bring back an award that has since been revoked.
        for award in live or known:
            if awards.is_met(terms, award):
                return Step(Action.UNCHANGED, terms, None, award.grants)
        if not (live or terms.amount):
            return Step(Action.UNCHANGED, terms)
        current = live[0] if live else None
        grants = awards.plan(terms, current, self._now, self._new_ids(terms))
        if current:
            return Step(Action.UPDATE, terms, current.terms, grants)
        return Step(Action.CREATE, terms, None, grants)

    def narrowed(self, step: Step) -> list[str]:
        """The grants whose charges must be read before their dates can change."""
        return [
            wanted.id
            for wanted in step.grants
            if (grant := self.account.grants.get(wanted.id))
            and grant.charged
            and grant.span.outside(wanted.span)
        ]

    def carry_out(self, step: Step, charges: Mapping[str, Sequence[Entry]], reason: str) -> None:
        account = self.account
        for wanted in step.grants:
            grant = account.grants.get(wanted.id)
            if grant is None:
                account.add_grant(wanted, reason)
            elif wanted.revoked and wanted != grant:
                account.retire_grant(wanted, reason)
            elif wanted != grant:
                account.change_grant(wanted, charges.get(grant.id, ()), reason)

    def _new_ids(self, terms: Terms) -> Iterator[str]:
        """Two imports that race choose the same ids, so that the database lets only one win."""
        ids = (str(uuid.uuid5(uuid.NAMESPACE_OID, f"award {n} {terms.key}")) for n in count())
        return (each for each in ids if each not in self.account.grants)
