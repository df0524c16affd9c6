"""Sites, their inventories and their maintenance windows."""

from typing import Literal

import msgspec
import sqlalchemy as sa

from reservation_credits.db.queries import LostRace, Queries, matching
from reservation_credits.db.tables import inventories, maintenance_windows, sites
from reservation_credits.domain.inventory import Inventory, MaintenanceWindow
from reservation_credits.domain.spans import Span
from reservation_credits.services.store import Page, SiteRecord

_ALL = sa.select(sites)
_ONE = _ALL.where(sites.c.name == sa.bindparam("site"))
_ONE_LOCKED = _ONE.with_for_update()
_ADVANCE = (
    sites.update()
    .where(sites.c.name == sa.bindparam("site"), sites.c.generation == sa.bindparam("seen"))
    .values(
        generation=sites.c.generation + 1,
        setup_generation=sites.c.setup_generation + sa.bindparam("setup"),
    )
)


class SqlSites(Queries):
    def all(self) -> list[SiteRecord]:
        return [SiteRecord(*row) for row in self._run(_ALL)]

    def get(self, name: str, *, lock: bool = False) -> SiteRecord | None:
        row = self._run(_ONE_LOCKED if lock else _ONE, {"site": name}).first()
        return SiteRecord(*row) if row else None

    def add(self, name: str, now: float) -> None:
        values = {"enabled": True, "generation": 0, "setup_generation": 0, "installed_at": now}
        self._run(sites.insert().values(name=name, **values))

    def advance(self, record: SiteRecord, *, setup: bool = False) -> None:
        values = {"site": record.name, "seen": record.generation, "setup": int(setup)}
        if self._run(_ADVANCE, values).rowcount != 1:
            raise LostRace

    def advance_all(self) -> None:
        self._run(
            sites.update().values(
                generation=sites.c.generation + 1, setup_generation=sites.c.setup_generation + 1
            )
        )

    def set_enabled(self, name: str, enabled: bool) -> None:
        self._run(sites.update().where(sites.c.name == name).values(enabled=enabled))

    def note(
        self, name: str, what: Literal["synced", "hook_heard", "notification_heard"], now: float
    ) -> None:
        self._run(sites.update().where(sites.c.name == name).values({f"{what}_at": now}))

    def inventory(self, name: str) -> Inventory:
        query = sa.select(inventories.c.document).where(inventories.c.site == name)
        return msgspec.json.decode(self._run(query).scalar() or "{}", type=Inventory)

    def set_inventory(self, name: str, inventory: Inventory) -> None:
        self._run(inventories.delete().where(inventories.c.site == name))
        document = msgspec.json.encode(inventory).decode()
        self._run(inventories.insert().values(site=name, document=document))

    def windows(
        self, site: str | None = None, window_id: str | None = None, page: Page | None = None
    ) -> list[MaintenanceWindow]:
        table = maintenance_windows
        query = self._paged(matching(sa.select(table), table, site=site, id=window_id), table, page)
        return [
            MaintenanceWindow(
                row.id,
                row.site,
                msgspec.json.decode(row.host_ids, type=tuple[str, ...]),
                Span(row.start_minute, row.end_minute),
                row.reason,
            )
            for row in self._run(query)
        ]

    def add_window(self, window: MaintenanceWindow) -> None:
        self._run(
            maintenance_windows.insert().values(
                id=window.id,
                site=window.site,
                host_ids=msgspec.json.encode(window.host_ids).decode(),
                start_minute=window.span.start,
                end_minute=window.span.end,
                reason=window.reason,
            )
        )

    def remove_window(self, window_id: str) -> None:
        self._run(maintenance_windows.delete().where(maintenance_windows.c.id == window_id))
