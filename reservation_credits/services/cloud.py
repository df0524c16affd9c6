"""What the use cases need from the world outside the database."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from reservation_credits.domain.account import Account
from reservation_credits.domain.alerts import Alert
from reservation_credits.domain.bookings import Booking, Item
from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.credit_requests import CreditRequest
from reservation_credits.domain.errors import InvalidInput, NoCapacity, SiteUnavailable
from reservation_credits.domain.inventory import Inventory
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.projects import Project

SERVICE_ACTOR = "reservation-credits"


@dataclass(frozen=True, slots=True)
class Caller:
    """On whose behalf something is done. Without a token, the service uses its own account."""

    user_id: str
    project_id: str
    token: str | None = field(default=None, repr=False)
    request_id: str | None = None
    has_application_credential: bool = False


SERVICE = Caller(SERVICE_ACTOR, "")


class NoAnswer(SiteUnavailable):
    """The request may or may not have taken effect."""


class UnexpectedlyFull(NoCapacity):
    """Blazar has no room for something that should have fitted."""


class NotSent(SiteUnavailable):
    """The request never left."""


@dataclass(frozen=True, slots=True)
class Order:
    """What one lease is to become."""

    booking: Booking
    items: tuple[Item, ...]  # several only in a lease that a user made in Blazar
    secret: str = field(repr=False)  # by which the hook knows this service's own requests
    steering: tuple[Condition, ...] | None = None  # if the hosts of a host lease are to change
    resize: bool = False

    @property
    def item(self) -> Item:
        return self.items[0]


class Leases(Protocol):
    """A site's lease service. Any refusal but NoAnswer means that the request is over."""

    def create(self, caller: Caller, order: Order) -> Lease: ...
    def update(self, caller: Caller, order: Order) -> None: ...
    def recover(self, item: Item, project_id: str) -> None:
        """Clear up after an update that was cut short."""

    def rename(self, caller: Caller, lease_id: str, name: str) -> None: ...
    def delete(self, caller: Caller, lease_id: str) -> None: ...
    def get(self, lease_id: str) -> Lease | None: ...
    def all(self) -> Sequence[Lease]: ...
    def own_project_id(self) -> str: ...
    def probe(self) -> None:
        """Make and delete an empty lease, so that the hook and the listener hear from Blazar."""


class SiteDriver(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def leases(self) -> Leases | None:
        """None if this service is itself the authority."""

    def inventory(self) -> Inventory: ...


class Directory(Protocol):
    def find(self, name_or_id: str) -> Project: ...
    def find_all(
        self, names_or_ids: Collection[str], known_ids: Collection[str] = ()
    ) -> dict[str, Project | InvalidInput]:
        """An exact match wins. Failing that, letter case and stray spaces do not matter."""

    def names(self) -> Mapping[str, str]: ...
    def find_user(self, name_or_id: str) -> tuple[str, str]:
        """The user's id and name."""

    def addresses(self, project_id: str, roles: Collection[str]) -> list[str]:
        """The e-mail addresses of those with any of the roles in a project."""


class Clock(Protocol):
    def time(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


class Notifier(Protocol):
    """Told after each commit. It must neither block nor fail."""

    def booking_changed(self, before: Booking | None, after: Booking) -> None: ...
    def grant_changed(self, action: str, grant: Grant) -> None: ...
    def balance_changed(self, account: Account) -> None: ...
    def request_changed(self, request: CreditRequest) -> None: ...
    def alert_raised(self, alert: Alert) -> None: ...
    def flush(self) -> None: ...
