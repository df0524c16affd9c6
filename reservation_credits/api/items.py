"""The part of a request that says what is wanted, and when."""

from typing import Annotated, Any

from msgspec import Meta

from reservation_credits.api import fields
from reservation_credits.api.fields import Schema, Time, minute
from reservation_credits.domain import conditions
from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.services.requests import Request

_MOST_TERMS = 32
# Ordering comparisons on these would let a user spell out the hosts' names.
_IDENTIFYING = ("hypervisor_hostname", "service_name")


class Item(Schema, kw_only=True):
    flavor: fields.Name | None = None
    count: fields.Count | None = None
    affinity: bool | None = None
    hosts: fields.Count | None = None
    properties: dict[fields.Name, str | int | float] | list[Any] | str | None = None
    traits: Annotated[list[fields.Trait], Meta(max_length=_MOST_TERMS)] | None = None
    resources: (
        Annotated[dict[fields.ResourceClass, fields.Quantity], Meta(max_length=_MOST_TERMS)] | None
    ) = None

    def need(self, field: str) -> Need:
        if (self.flavor is None) == (self.hosts is None):
            raise InvalidInput(field, "give either flavor or hosts")
        if self.hosts is None:
            if self.properties or self.traits or self.resources:
                raise InvalidInput(field, "properties, traits and resources go only with hosts")
            return Need(Kind.FLAVOR, self.count or 1, flavor=self.flavor, affinity=self.affinity)
        if self.affinity is not None:
            raise InvalidInput(f"{field}.affinity", "it goes only with flavor")
        if self.count is not None:
            raise InvalidInput(f"{field}.count", "hosts is itself the count")
        return Need(
            Kind.HOST,
            self.hosts,
            self.resources or {},
            traits=tuple(self.traits or ()),
            conditions=self._conditions(f"{field}.properties"),
        )

    def _conditions(self, field: str) -> tuple[Condition, ...]:
        given = self.properties
        if isinstance(given, dict):
            given = ["and", *(["==", f"${name}", value] for name, value in given.items())]
        try:
            parsed = conditions.parse(given)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(field, str(error)) from None
        if len(parsed) > _MOST_TERMS:
            raise InvalidInput(field, f"there can be at most {_MOST_TERMS} comparisons")
        for each in parsed:
            words = each.name + each.value
            if len(words) > 512 or not words.isprintable() or " " in each.name:
                raise InvalidInput(
                    field, f"{each.name[:64]!r} is not a property with a plain value"
                )
            if each.name in _IDENTIFYING and each.operator not in ("==", "!="):
                raise InvalidInput(field, f"{each.name} can only be compared with == or !=")
        return parsed


Items = Annotated[list[Item], Meta(min_length=1, max_length=fields.MOST_ITEMS)]


def needs_of(items: list[Item]) -> tuple[Need, ...]:
    return tuple(item.need(f"items[{n}]") for n, item in enumerate(items))


class Wanted(Schema, kw_only=True):
    items: Items
    start: Time | None = None
    end: Time | None = None
    duration_minutes: fields.Duration | None = None
    deadline: Time | None = None
    site: fields.Name | None = None

    def request(self) -> Request:
        times = minute(self.start), minute(self.end), self.duration_minutes, minute(self.deadline)
        return Request(needs_of(self.items), *times, self.site)
