"""What a site has: hosts, the flavors that run on them, and times when hosts are out of use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reservation_credits.domain.spans import Span

# Every host has these. Any other class marks a host as scarce.
ORDINARY_CLASSES = frozenset({"VCPU", "PCPU", "MEMORY_MB", "DISK_GB"})


@dataclass(frozen=True, slots=True)
class Resource:
    """One resource class of one host, summed over its providers."""

    total: int
    capacity: int  # after what is reserved and the allocation ratio
    max_unit: int
    on_children: int = 0  # the part of the capacity that stock Blazar cannot see
    drift: int = 0  # how far the rest has moved since Blazar copied it, on enrolling the host

    @property
    def seen_by_blazar(self) -> int:
        return self.capacity - self.on_children - self.drift


@dataclass(frozen=True)
class Host:
    id: str
    name: str
    resources: Mapping[str, Resource]
    traits: tuple[str, ...] = ()
    child_traits: tuple[str, ...] = ()
    properties: Mapping[str, str | int | float] = field(default_factory=dict)
    reservable: bool = True

    @cached_property
    def size(self) -> tuple[tuple[str, int], ...]:
        """The totals, in a form by which equal hosts can be counted."""
        return tuple(sorted(self.totals.items()))

    @property
    def totals(self) -> dict[str, int]:
        return {name: resource.total for name, resource in self.resources.items()}


@dataclass(frozen=True, slots=True)
class Flavor:
    id: str
    name: str
    resources: Mapping[str, int]
    traits: tuple[str, ...] = ()  # a leading "!" forbids one
    unseen: tuple[str, ...] = ()  # classes among the resources that stock Blazar ignores
    projects: tuple[str, ...] | None = None  # None if it is public

    def is_open_to(self, project_id: str) -> bool:
        return self.projects is None or project_id in self.projects


@dataclass(frozen=True, slots=True)
class Inventory:
    hosts: tuple[Host, ...] = ()  # in the order in which the site considers them
    flavors: tuple[Flavor, ...] = ()

    def with_drift_from(self, earlier: "Inventory") -> "Inventory":
        """Blazar's copy cannot be read, so it is taken to be what a host had when first seen."""
        first_seen = {host.id: host.resources for host in earlier.hosts if host.resources}
        hosts = []
        for host in self.hosts:
            if (known := first_seen.get(host.id)) is not None:
                copied = {name: resource.seen_by_blazar for name, resource in known.items()}
                resources = {
                    name: replace(each, drift=each.seen_by_blazar - copied.get(name, 0))
                    for name, each in host.resources.items()
                }
                host = replace(host, resources=resources)
            hosts.append(host)
        return replace(self, hosts=tuple(hosts))


@dataclass(frozen=True, slots=True)
class MaintenanceWindow:
    id: str
    site: str
    host_ids: tuple[str, ...]
    span: Span
    reason: str = ""


def find_flavor(flavors: Sequence[Flavor], name_or_id: str) -> Flavor | None:
    by_id = next((f for f in flavors if f.id == name_or_id), None)
    return by_id or next((f for f in flavors if f.name == name_or_id), None)
