"""A site's hosts as arrays, and which of them suit a need."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from reservation_credits.domain.capacity.steps import Ints, Mask
from reservation_credits.domain.conditions import Condition
from reservation_credits.domain.inventory import ORDINARY_CLASSES, Host
from reservation_credits.domain.needs import Kind, Need, Placement

Amounts: TypeAlias = tuple[tuple[int, int], ...]  # row and amount


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """How one instance or whole host of a need relates to the fleet."""

    amounts: Amounts
    suitable: Mask  # hosts that could take one if they were empty
    waste: Ints  # ranks the hosts by how much scarce hardware it would tie up there
    seen_amounts: Amounts  # `amounts` and `suitable` as stock Blazar sees them
    seen_suitable: Mask
    seen_matching: Mask  # hosts that Blazar looks at, large enough or not


class Fleet:
    def __init__(self, hosts: Sequence[Host]) -> None:
        self.hosts = hosts
        self.by_id = {host.id: host for host in hosts}
        self.index = {host.id: n for n, host in enumerate(hosts)}
        self._ids = np.array([host.id for host in hosts], dtype=object)
        self.classes = sorted({name for host in hosts for name in host.resources})
        self.row = {name: n for n, name in enumerate(self.classes)}
        self.capacity = self._table("capacity")
        self.root_capacity = self._table("seen_by_blazar")
        self.totals = self._table("total")
        self._max_unit = self._table("max_unit")
        self.reservable: Mask = np.array([host.reservable for host in hosts], dtype=bool)
        self._fit = functools.lru_cache(maxsize=512)(self._work_out_fit)

    def __len__(self) -> int:
        return len(self.hosts)

    def fit(self, need: Need) -> Fit:
        resources = tuple(need.resources.items())
        return self._fit(need.kind, resources, need.traits, need.conditions, need.unseen)

    def placement(self, counts: Ints) -> Placement:
        used = counts.nonzero()[0]
        return dict(zip(self._ids[used].tolist(), counts[used].tolist(), strict=True))

    def counts(self, placement: Placement) -> Ints:
        """The inverse of `placement`, without any hosts that have left."""
        counts = np.zeros(len(self), dtype=np.int64)
        for host_id in placement.keys() & self.index.keys():
            counts[self.index[host_id]] = placement[host_id]
        return counts

    def _table(self, field: str) -> Ints:
        table = np.zeros((len(self.classes), len(self.hosts)), dtype=np.int64)
        for column, host in enumerate(self.hosts):
            for name, resource in host.resources.items():
                table[self.row[name], column] = getattr(resource, field)
        return table

    def _work_out_fit(
        self,
        kind: Kind,
        resources: tuple[tuple[str, int], ...],
        traits: tuple[str, ...],
        conditions: tuple[Condition, ...],
        unseen: tuple[str, ...],
    ) -> Fit:
        usable = self.reservable.copy()
        if conditions:
            usable &= self._satisfying(conditions)
        suitable = usable & self._having(traits, children=True)
        seen_matching = usable & self._having(traits, children=False)
        seen_suitable = seen_matching.copy()
        amounts, seen_amounts = [], []
        for name, amount in resources:
            if (row := self.row.get(name)) is None:
                # A PCI device that Placement does not track can be priced, but not counted.
                suitable &= name in unseen
                seen_suitable &= name in unseen
            elif kind is Kind.HOST:
                suitable &= self.totals[row] >= amount
            else:
                amounts.append((row, amount))
                # Each PCI device or numbered group can come from a provider of its own.
                small_enough = (self._max_unit[row] >= amount) | (name in unseen)
                suitable &= small_enough & (self.capacity[row] >= amount)
                if name not in unseen:
                    seen_amounts.append((row, amount))
                    seen_suitable &= small_enough & (self.root_capacity[row] >= amount)
        waste = self._waste(kind, dict(resources))
        return Fit(
            tuple(amounts), suitable, waste, tuple(seen_amounts), seen_suitable, seen_matching
        )

    def _satisfying(self, conditions: tuple[Condition, ...]) -> Mask:
        # A lease that was steered to its hosts has one exclusion for every other host.
        excluded = {c.value for c in conditions if (c.name, c.operator) == ("id", "!=")}
        rest = [c for c in conditions if (c.name, c.operator) != ("id", "!=")]
        return np.array(
            [
                host.id not in excluded and all(c.holds_for(host.properties) for c in rest)
                for host in self.hosts
            ],
            dtype=bool,
        )

    def _having(self, traits: tuple[str, ...], *, children: bool) -> Mask:
        mask = np.ones(len(self), dtype=bool)
        for trait in traits:
            name = trait.removeprefix("!")
            has = [name in h.traits or (children and name in h.child_traits) for h in self.hosts]
            mask &= np.array(has, dtype=bool) == (name == trait)
        return mask

    def _waste(self, kind: Kind, resources: dict[str, int]) -> Ints:
        """Hosts with devices that the need would leave idle come last, then those with memory."""
        scarce = [name for name in self.classes if name not in ORDINARY_CLASSES]
        idle = [self.row[name] for name in scarce if kind is Kind.HOST or name not in resources]
        cpus = self._sum_of("VCPU", "PCPU")
        memory = self._sum_of("MEMORY_MB")
        size = (memory, cpus) if kind is Kind.HOST else (memory // np.maximum(cpus, 1),)
        criteria = np.stack([(self.totals[idle] > 0).sum(axis=0), self.totals[idle].sum(0), *size])
        return np.unique(criteria, axis=1, return_inverse=True)[1].ravel()

    def _sum_of(self, *classes: str) -> Ints:
        rows = [self.row[name] for name in classes if name in self.row]
        total: Ints = self.totals[rows].sum(axis=0)
        return total
