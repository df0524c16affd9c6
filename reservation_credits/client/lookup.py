"""Finding one record by its id or by a name that need not be unique."""

import contextlib
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from reservation_credits.client import errors
from reservation_credits.client.models import Booking, Grant

Record = TypeVar("Record", Booking, Grant)

_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")


def find(
    noun: str,
    wanted: str,
    *,
    by_id: Callable[[str], Record],
    namesakes: Iterable[Record],
    is_live: Callable[[Record], bool],
) -> Record:
    """Return the record with this id, else the one live namesake, else the only namesake."""
    if _ID.fullmatch(wanted):
        with contextlib.suppress(errors.NotFound, errors.NoMatch):
            return by_id(wanted)
    # An empty filter could be taken for no filter, and match whatever is there.
    matches = list(namesakes) if wanted else []
    matches = [record for record in matches if is_live(record)] or matches
    if not matches:
        raise errors.NoMatch(f"No {noun} matches '{wanted}'.")
    if len(matches) > 1:
        raise errors.Ambiguous(
            f"{len(matches)} {noun}s match '{wanted}'.", [record.id for record in matches]
        )
    return matches[0]
