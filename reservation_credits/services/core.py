"""What every use case is given."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from reservation_credits.domain.errors import InvalidInput, SiteUnavailable
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute
from reservation_credits.services.cloud import Clock, Leases, Notifier
from reservation_credits.services.desk import Desk
from reservation_credits.services.site_cache import SiteCache, SiteSetup
from reservation_credits.services.store import Records, SiteRecord, Store

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Limits:
    gate_wait: float = 25  # seconds that a request may queue at the gate
    lease_timeout: float = 60  # seconds that Blazar may take over one lease
    grace: float = 10  # seconds from the hook's answer until a lease must exist
    hook_waiters: int = 8  # at each site
    cloud_requests: int = 24  # in each process


class Core:
    def __init__(
        self,
        store: Store,
        sites: Sequence[SiteSetup],
        clock: Clock,
        notifier: Notifier,
        limits: Limits,
        exempt_projects: Collection[str] = (),
    ) -> None:
        self.store = store
        self.sites = {setup.name: setup for setup in sites}
        self.clock = clock
        self.notifier = notifier
        self.limits = limits
        self.exempt_projects = frozenset(exempt_projects)
        self._caches = {setup.name: SiteCache(setup) for setup in sites}

    def minute(self) -> Minute:
        return int(self.clock.time() // 60)

    def site_name(self, asked: str | None) -> str:
        if asked is not None and asked not in self.sites:
            raise InvalidInput("site", f"expected one of {', '.join(self.sites)}")
        return asked or next(iter(self.sites))

    def leases(self, site: str) -> Leases | None:
        if site not in self.sites:
            raise SiteUnavailable(f"Site {site} is no longer served; ask an operator.")
        return self.sites[site].driver.leases

    def site(self, name: str, records: Records | None = None) -> Site:
        if records is None:
            with self.store.read() as records:
                return self.site(name, records)
        return self._caches[name].as_of(self._record(name, records), records)

    def open_sites(self, records: Records) -> dict[str, Site]:
        return {
            record.name: self._caches[record.name].as_of(record, records)
            for record in records.sites.all()
            if record.name in self.sites and record.enabled and record.synced_at
        }

    def at_desk(self, site: str, work: Callable[[Desk], T]) -> T:
        """Run work that changes a site's bookings, alone and in one transaction."""

        def transaction(records: Records) -> tuple[T, Desk]:
            record = self._record(site, records, lock=True)
            desk = Desk(
                records,
                record,
                self._caches[site].as_of(record, records),
                self.clock.time(),
                self.exempt_projects,
                has_leases=self.leases(site) is not None,
            )
            result = work(desk)
            desk.close()
            return result, desk

        result, desk = self.store.write(transaction)
        for before, after in desk.saved:
            self.notifier.booking_changed(before, after)
        for account in desk.accounts:
            self.notifier.balance_changed(account)
        return result

    def _record(self, name: str, records: Records, *, lock: bool = False) -> SiteRecord:
        record = records.sites.get(name, lock=lock) if name in self.sites else None
        if record is None or record.synced_at is None:
            raise SiteUnavailable(f"The hosts of site {name} have not been read yet; try later.")
        return record
