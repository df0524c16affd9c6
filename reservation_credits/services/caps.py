"""Setting caps on users, and seeing how much of them is spent."""

import uuid
from collections.abc import Sequence

from reservation_credits.domain.amounts import Ticks
from reservation_credits.domain.caps import Cap
from reservation_credits.domain.errors import InvalidInput, NotFound
from reservation_credits.domain.spans import Span
from reservation_credits.services.cloud import Directory
from reservation_credits.services.core import Core
from reservation_credits.services.prices import require_unit
from reservation_credits.services.store import Page, Records


class Caps:
    def __init__(self, core: Core, directory: Directory) -> None:
        self._core = core
        self._directory = directory

    def get(self, cap_id: str) -> Cap:
        for cap in self.find(None, id=cap_id):
            return cap
        raise NotFound("cap", cap_id)

    def find(self, page: Page | None, **filters: str | None) -> list[Cap]:
        with self._core.store.read() as records:
            return records.caps.find(page, **filters)

    def spent(self, caps: Sequence[Cap]) -> dict[str, Ticks]:
        with self._core.store.read() as records:
            return records.spending.under_caps([cap.id for cap in caps])

    def set(
        self, project_id: str, user: str, unit: str, amount: Ticks, span: Span
    ) -> tuple[Cap, bool]:
        """Return the cap, and whether it is the user's first in that unit."""
        if not span.minutes:
            raise InvalidInput("end", "it must be at least a minute after the start")
        user_id, user_name = self._directory.find_user(user)
        cap_id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"cap\n{project_id}\n{user_id}\n{unit}"))
        cap = Cap(cap_id, project_id, user_id, user_name, unit, amount, span)

        def put(records: Records) -> bool:
            require_unit(records, unit)
            return records.caps.put(cap)

        return cap, self._core.store.write(put)

    def remove(self, cap: Cap) -> None:
        self._core.store.write(lambda records: records.caps.remove(cap.id))
