"""How much of a host an instance keeps from others."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from reservation_credits.domain.inventory import Host, Inventory


def kind_of(host: Host) -> object:
    """Equal for hosts that can run the same instances."""
    return frozenset(host.resources.items()), frozenset((*host.traits, *host.child_traits))


def largest_share(
    host: Host, resources: Mapping[str, int], traits: Sequence[str] = ()
) -> Fraction | None:
    """An instance's share of the class that it exhausts first, or None if it does not fit."""
    has = {*host.traits, *host.child_traits}
    if any((trait.removeprefix("!") in has) == trait.startswith("!") for trait in traits):
        return None
    share = Fraction(0)
    for name, quantity in resources.items():
        if quantity:
            resource = host.resources.get(name)
            if not resource or quantity > min(resource.capacity, resource.max_unit):
                return None
            share = max(share, Fraction(quantity, resource.capacity))
    return share


class Shares:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._traits = {flavor.name: flavor.traits for flavor in inventory.flavors}
        self._of_flavors: dict[object, Fraction] = {}

    def blocked(self, flavor: str | None, resources: Mapping[str, int], name: str) -> Fraction:
        """How much of a class an instance ties up, and never less than it uses.

        The host on which that is least counts, so that the price does not depend on placement.
        """
        key = flavor, frozenset(resources.items()), name
        if (known := self._of_flavors.get(key)) is not None:
            return known
        traits = self._traits.get(flavor or "", ())
        on_each = (
            share * host.totals.get(name, 0)
            for host in self._kinds
            if (share := largest_share(host, resources, traits))
        )
        blocked = max(Fraction(resources[name]), min(on_each, default=Fraction(0)))
        if flavor:
            self._of_flavors[key] = blocked
        return blocked

    @cached_property
    def _kinds(self) -> list[Host]:
        return list({kind_of(h): h for h in self._inventory.hosts if h.reservable}.values())
