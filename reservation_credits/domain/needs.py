"""What a booking asks of the hosts, and what it has claimed on them."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.inventory import Flavor
from reservation_credits.domain.spans import Span

Placement: TypeAlias = Mapping[str, int]  # instances by host id


class Kind(enum.StrEnum):
    FLAVOR = "flavor:instance"
    VIRTUAL = "virtual:instance"
    HOST = "physical:host"


@dataclass(frozen=True, slots=True)
class Need:
    """A number of identical instances, or of whole hosts."""

    kind: Kind
    count: int
    resources: Mapping[str, int] = field(default_factory=dict)  # for whole hosts, the minimum
    flavor: str | None = None
    flavor_id: str | None = None
    traits: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    unseen: tuple[str, ...] = ()
    affinity: bool | None = None  # all on one host, or each on a host of its own
    at_most: int | None = None  # a host lease made in Blazar takes this many if they are free

    @classmethod
    def of(cls, flavor: Flavor, count: int, affinity: bool | None = None) -> "Need":
        return cls(
            Kind.FLAVOR,
            count,
            flavor.resources,
            flavor.name,
            flavor.id,
            flavor.traits,
            unseen=flavor.unseen,
            affinity=affinity,
        )

    def __str__(self) -> str:
        if self.flavor:
            return f"{self.count} x {self.flavor}"
        noun = "whole host" if self.kind is Kind.HOST else "instance"
        return f"{self.count} {noun}{'s' * (self.count != 1)}"


@dataclass(frozen=True, slots=True)
class Claim:
    need: Need
    span: Span
    hosts: Placement

    @property
    def count(self) -> int:
        """How many it really has, which after a host failure is fewer than it needs."""
        return sum(self.hosts.values())

    def beyond(self, earlier: "Claim") -> list["Claim"]:
        """What must be claimed beside an earlier claim in order to change it into this one."""
        if self.need.resources != earlier.need.resources and self.need.kind is not Kind.HOST:
            return [Claim(self.need, self.span, self.hosts)]
        parts = [Claim(self.need, span, self.hosts) for span in self.span.outside(earlier.span)]
        added = {h: n - had for h, n in self.hosts.items() if n > (had := earlier.hosts.get(h, 0))}
        if added and self.span.overlaps(earlier.span):
            parts.append(Claim(self.need, self.span.within(earlier.span), added))
        return parts
