"""When a part of an award expires, some of what is left of it moves to the next."""

from itertools import zip_longest

from reservation_credits.domain import awards
from reservation_credits.domain.account import Account
from reservation_credits.domain.spans import Minute


def carry_over(account: Account, now: Minute) -> None:
    """Parts are taken in order, so a late run gives what punctual ones would have."""
    for award in awards.gather(account.grants.values()):
        ids = [grant.id for grant in award.grants]
        for part_id, next_id in zip_longest(ids, ids[1:]):
            part = account.grants[part_id]
            if part.carried or not part.carry_over_percent:
                continue
            # What is left is not known until a hold is settled.
            if part.span.end > now or part.held:
                break
            most = max(0, part.awarded) * part.carry_over_percent // 100
            has_heir = next_id is not None and not account.grants[next_id].revoked
            account.carry_over(part_id, next_id, min(part.available, most) if has_heir else 0)
