"""What the use cases need from a database."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

from reservation_credits.domain.bookings import Booking, Status
from reservation_credits.domain.errors import Refusal
from reservation_credits.domain.inventory import Inventory, MaintenanceWindow
from reservation_credits.domain.ledger import Entry, Grant, Standing, Unit
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.projects import Project
from reservation_credits.domain.rates import Rate
from reservation_credits.domain.spans import Minute, Span

T = TypeVar("T")


class DatabaseUnavailable(Refusal):
    code = "unavailable"

    def __init__(self) -> None:
        super().__init__("The booking service cannot reach its database; try again in a minute.")


@dataclass(frozen=True, slots=True)
class Page:
    limit: int
    marker: str | None = None  # the id of the last thing already seen


@dataclass(frozen=True, slots=True)
class SiteRecord:
    name: str
    enabled: bool
    generation: int  # moves with every change to the site or its bookings
    setup_generation: int  # moves with its hosts, flavors and maintenance, and with rates
    installed_at: float
    synced_at: float | None
    hook_heard_at: float | None
    notification_heard_at: float | None


@dataclass(frozen=True, slots=True)
class Footprint:
    """As much of a booking as a timeline needs."""

    booking_id: str
    generation: int
    claims: Sequence[Claim]
    unsettled: Booking | None


class SiteRecords(Protocol):
    def all(self) -> list[SiteRecord]: ...
    def get(self, name: str, *, lock: bool = False) -> SiteRecord | None: ...
    def add(self, name: str, now: float) -> None: ...
    def advance(self, record: SiteRecord, *, setup: bool = False) -> None: ...
    def advance_all(self) -> None: ...
    def set_enabled(self, name: str, enabled: bool) -> None: ...
    def note(
        self, name: str, what: Literal["synced", "hook_heard", "notification_heard"], now: float
    ) -> None: ...
    def inventory(self, name: str) -> Inventory: ...
    def set_inventory(self, name: str, inventory: Inventory) -> None: ...
    def windows(
        self, site: str | None = None, window_id: str | None = None, page: Page | None = None
    ) -> list[MaintenanceWindow]: ...
    def add_window(self, window: MaintenanceWindow) -> None: ...
    def remove_window(self, window_id: str) -> None: ...


class BookingRecords(Protocol):
    def get(self, booking_id: str) -> Booking | None: ...
    def get_many(self, booking_ids: Collection[str]) -> list[Booking]: ...
    def find(
        self,
        page: Page | None = None,
        *,
        statuses: Collection[Status] = (),
        lease_id: str | None = None,
        **columns: str | None,
    ) -> list[Booking]: ...
    def claiming(self, site: str, span: Span | None = None) -> list[Booking]: ...
    def troubled(self, site: str) -> list[Booking]: ...
    def due(self, site: str, now: float, limit: int) -> list[Booking]: ...
    def with_leases(self, site: str, lease_ids: Collection[str]) -> list[Booking]: ...
    def lease_ids_of(self, booking_id: str) -> set[str]: ...
    def known_lease_ids(self, site: str) -> set[str]: ...
    def footprints(self, site: str, after_generation: int | None) -> Iterator[Footprint]: ...
    def save(self, changes: Sequence[tuple[Booking | None, Booking]]) -> None: ...
    def postpone(self, booking: Booking, due: float | None) -> None: ...


class LedgerRecords(Protocol):
    def grant(self, grant_id: str) -> Grant | None: ...
    def grants_of(self, project_id: str, since: Minute, *, lock: bool = False) -> list[Grant]: ...
    def standings(
        self,
        divide_at: Minute,
        page: Page | None = None,
        *,
        grant_id: str | None = None,
        **columns: str | None,
    ) -> list[Standing]: ...
    def standings_at(
        self, at: Minute, divide_at: Minute, project_id: str | None
    ) -> list[Standing]: ...
    def current_periods(self, now: Minute) -> dict[str, Span]: ...
    def entries(
        self,
        page: Page | None = None,
        *,
        since: float | None = None,
        until: float | None = None,
        **columns: str | None,
    ) -> list[Entry]: ...
    def entries_of_bookings(self, booking_ids: Collection[str]) -> list[Entry]: ...
    def entries_outside(self, grant_id: str, span: Span) -> list[Entry]: ...
    def sums_by_grant(self) -> Iterator[tuple[Grant, dict[str, int]]]: ...
    def record(self, changed: Sequence[Grant], new: Sequence[Entry]) -> None: ...


class CatalogRecords(Protocol):
    def units(self) -> list[Unit]: ...
    def add_unit(self, unit: Unit) -> None: ...
    def rates(self) -> list[Rate]: ...
    def add_rate(self, rate: Rate, actor: str, now: float) -> Rate: ...
    def project_names(self, project_ids: Collection[str] | None) -> dict[str, str]: ...
    def remember_projects(self, known: Collection[Project]) -> None: ...


class Records(Protocol):
    @property
    def sites(self) -> SiteRecords: ...
    @property
    def bookings(self) -> BookingRecords: ...
    @property
    def ledger(self) -> LedgerRecords: ...
    @property
    def catalog(self) -> CatalogRecords: ...


class Store(Protocol):
    def read(self) -> AbstractContextManager[Records]:
        """Each query sees what was committed when it began."""

    def snapshot(self) -> AbstractContextManager[Records]:
        """All queries see the same moment."""

    def write(self, work: Callable[[Records], T]) -> T:
        """Run the work in a transaction, and again if it loses a race. It must not call out."""

    def close(self) -> None: ...
