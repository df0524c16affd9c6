"""What the API takes and returns, under the API's own field names."""

from datetime import datetime
from typing import Any, TypeAlias

import msgspec

# A plain `float` would turn the API's 500 into 500.0.
Number: TypeAlias = int | float
HoursByUnit: TypeAlias = dict[str, Number]
Resources: TypeAlias = dict[str, Number]


class Model(msgspec.Struct, frozen=True):
    """An immutable record. Fields that a newer server adds are ignored."""


class Version(Model, frozen=True):
    id: str
    status: str
    min_version: str
    max_version: str


class Unit(Model, frozen=True):
    name: str
    description: str | None


class Grant(Model, frozen=True):
    id: str
    project_id: str
    project_name: str | None
    reference: str | None
    status: str
    unit: str
    amount: Number
    used: Number
    reserved: Number
    available: Number
    start: datetime
    end: datetime
    created_at: datetime


class Balance(Model, frozen=True):
    project_id: str
    project_name: str | None
    unit: str
    granted: Number
    used: Number
    reserved: Number
    available: Number


class Entry(Model, frozen=True):
    id: int | str
    created_at: datetime
    project_id: str
    kind: str
    amount: Number
    unit: str
    grant_id: str | None
    booking_id: str | None
    start: datetime | None
    end: datetime | None
    actor: str | None
    reason: str | None


class Rate(Model, frozen=True, kw_only=True):
    id: int | str
    resource_class: str | None = None
    flavor: str | None = None
    per: int
    largest_share: bool = False
    amount: Number
    unit: str
    start: datetime | None
    end: datetime | None


class Item(Model, frozen=True, kw_only=True, omit_defaults=True):
    """Either `count` instances of `flavor`, or whole `hosts` that match the other fields."""

    flavor: str | None = None
    count: int | None = None
    affinity: bool | None = None
    hosts: int | None = None
    properties: dict[str, Any] | list[Any] | None = None
    traits: list[str] | None = None
    resources: Resources | None = None

    def comparisons(self) -> list[tuple[str, str, str]]:
        """Return `properties` as (name, operator, value), whichever form it has."""
        if isinstance(self.properties, dict):
            return [(name, "==", str(value)) for name, value in self.properties.items()]
        if not self.properties:
            return []
        terms = self.properties[1:] if self.properties[0] == "and" else [self.properties]
        return [(name.removeprefix("$"), operator, str(value)) for operator, name, value in terms]

    def resized(self, count: int) -> "Item":
        """Return a request for `count` of the same instances or hosts."""
        if self.hosts is None:
            return Item(flavor=self.flavor, count=count)
        return Item(
            hosts=count, properties=self.properties, traits=self.traits, resources=self.resources
        )


class BookedItem(Item, frozen=True, kw_only=True, omit_defaults=False):
    start: datetime
    end: datetime
    reservation_id: str | None = None
    reserved_flavor_id: str | None = None
    host_names: list[str] | None = None


class Booking(Model, frozen=True):
    id: str
    name: str | None
    project_id: str
    user_id: str | None
    site: str
    status: str
    status_reason: str | None
    start: datetime
    end: datetime
    items: list[BookedItem]
    cost: HoursByUnit
    lease_ids: list[str]
    origin: str
    created_at: datetime
    updated_at: datetime | None

    @property
    def is_over(self) -> bool:
        return self.status in ("ended", "cancelled", "failed")


class Extension(Model, frozen=True):
    end: datetime
    fits_until: datetime
    latest_end: datetime
    cost: HoursByUnit
    limited_by: str | None


class Alternative(Model, frozen=True):
    kind: str
    site: str
    start: datetime
    end: datetime
    items: list[Item]
    cost: HoursByUnit
    affordable: bool


class Verdict(Model, frozen=True):
    """Whether a request can be booked just as it was asked."""

    site: str
    start: datetime
    end: datetime
    cost: HoursByUnit
    fits: bool
    affordable: bool
    shortfall: HoursByUnit
    blocked_by: list[str]
    reason: str | None


class Search(Model, frozen=True):
    requested: Verdict
    alternatives: list[Alternative]


class FlavorPeriod(Model, frozen=True):
    start: datetime
    end: datetime
    free: int


class FlavorCapacity(Model, frozen=True):
    site: str
    flavor: str
    total: int
    periods: list[FlavorPeriod]


class Flavor(Model, frozen=True):
    id: str
    name: str
    site: str
    resources: Resources
    traits: list[str]
    cost_per_hour: HoursByUnit | None


class Site(Model, frozen=True):
    name: str
    driver: str
    enabled: bool
    synced_at: datetime | None
    max_duration_minutes: int | None
    max_lead_minutes: int | None
    allowed_end_times: list[str] | None
    time_zone: str | None


class HostPeriod(Model, frozen=True):
    start: datetime
    end: datetime
    free: Resources


class Host(Model, frozen=True):
    id: str
    name: str
    site: str
    reservable: bool
    capacity: Resources
    traits: list[str]
    properties: dict[str, Any]
    periods: list[HostPeriod]


class MaintenanceWindow(Model, frozen=True):
    id: str
    site: str
    hosts: list[str]
    start: datetime
    end: datetime
    reason: str | None
    booking_ids: list[str]


class Problem(Model, frozen=True):
    kind: str
    site: str
    host: str | None
    start: datetime | None
    end: datetime | None
    booking_ids: list[str]
    detail: str
