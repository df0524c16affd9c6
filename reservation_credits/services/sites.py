"""Registering sites and keeping their inventories current."""

import threading
from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from reservation_credits.domain.errors import NotFound
from reservation_credits.domain.leases import Lease
from reservation_credits.services.core import Core
from reservation_credits.services.requests import UnknownFlavor
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.store import Records, SiteRecord

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 2  # so that mistyped flavors cannot flood the cloud


class Sites:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._looking = {name: threading.Lock() for name in core.sites}
        self._looked_at = dict.fromkeys(core.sites, 0.0)

    def all(self) -> list[tuple[SiteSetup, SiteRecord]]:
        with self._core.store.read() as records:
            stored = {record.name: record for record in records.sites.all()}
        return [(s, stored[name]) for name, s in self._core.sites.items() if name in stored]

    def get(self, name: str) -> tuple[SiteSetup, SiteRecord]:
        for setup, record in self.all():
            if setup.name == name:
                return setup, record
        raise NotFound("site", name)

    def register(self) -> None:
        """Leases made before a site is first registered are never charged."""

        def add_missing(records: Records) -> None:
            for name in self._core.sites.keys() - {record.name for record in records.sites.all()}:
                records.sites.add(name, self._core.clock.time())

        self._core.store.write(add_missing)

    def set_enabled(self, name: str, enabled: bool) -> None:
        self.get(name)

        def switch(records: Records) -> None:
            self.touch(records, name)
            records.sites.set_enabled(name, enabled)

        self._core.store.write(switch)

    def read_inventory(self, name: str) -> None:
        inventory = self._core.sites[name].driver.inventory()
        with self._core.store.read() as records:
            stored = records.sites.inventory(name)
        if self._core.leases(name):
            inventory = inventory.with_drift_from(stored)
        changed = stored != inventory

        def replace(records: Records) -> None:
            if changed:
                self.touch(records, name)
                records.sites.set_inventory(name, inventory)
            records.sites.note(name, "synced", self._core.clock.time())

        self._core.store.write(replace)

    def learn_hosts_of(self, name: str, leases: Iterable[Lease | None]) -> None:
        """A host that was only just enrolled can be neither priced nor checked until it is read."""
        known = self._core.site(name).hosts
        reservations = (each for lease in leases if lease for each in lease.reservations)
        if any(host_id not in known for each in reservations for host_id in each.hosts):
            self.read_inventory(name)

    def with_fresh_flavors(self, name: str, attempt: Callable[[], T]) -> T:
        """A flavor that is unknown here may just be newer than the last look at the cloud."""
        try:
            return attempt()
        except UnknownFlavor:
            if not self._core.leases(name):
                raise
        self.look_again(name)
        return attempt()

    def look_again(self, name: str, also: Callable[[str], None] | None = None) -> bool:
        """Read the inventory out of turn, unless that is being done or has just been."""
        if not self._looking[name].acquire(blocking=False):
            return False
        try:
            if self._core.clock.time() < self._looked_at[name] + _SECONDS_BETWEEN_LOOKS:
                return False
            self.read_inventory(name)
            if also:
                also(name)
            self._looked_at[name] = self._core.clock.time()
            return True
        finally:
            self._looking[name].release()

    def note(self, name: str, what: Literal["hook_heard", "notification_heard"]) -> None:
        now = self._core.clock.time()
        self._core.store.write(lambda records: records.sites.note(name, what, now))

    @staticmethod
    def touch(records: Records, name: str) -> None:
        """Lock a site, and have every process read its setup again."""
        record = records.sites.get(name, lock=True)
        assert record
        records.sites.advance(record, setup=True)
