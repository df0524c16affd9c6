"""Units and rates."""

from dataclasses import replace

from reservation_credits.domain.errors import Conflict, InvalidInput
from reservation_credits.domain.inventory import find_flavor
from reservation_credits.domain.ledger import Unit
from reservation_credits.domain.rates import Rate
from reservation_credits.services.core import Core
from reservation_credits.services.requests import UnknownFlavor
from reservation_credits.services.store import Records


class Prices:
    def __init__(self, core: Core) -> None:
        self._core = core

    def units(self) -> list[Unit]:
        with self._core.store.read() as records:
            return records.catalog.units()

    def add_unit(self, unit: Unit) -> None:
        def add(records: Records) -> None:
            if any(unit.name == other.name for other in records.catalog.units()):
                raise Conflict(f"Unit {unit.name} already exists.")
            records.catalog.add_unit(unit)

        self._core.store.write(add)

    def rates(self, project_id: str | None) -> list[Rate]:
        """All rates, or those that do not reveal a flavor that is closed to a project."""
        with self._core.store.read() as records:
            rates, sites = records.catalog.rates(), self._core.open_sites(records)
        if project_id is None:
            return rates
        known = {None, *(f.name for site in sites.values() for f in site.flavors_for(project_id))}
        return [rate for rate in rates if rate.flavor in known]

    def add_rate(self, actor: str, rate: Rate) -> Rate:
        """A rate names its flavor, so that it holds at every site that has one of that name."""
        if not rate.span.minutes:
            raise InvalidInput("end", "it must be at least a minute after the start")
        if rate.flavor:
            with self._core.store.read() as records:
                stored = (records.sites.inventory(name) for name in self._core.sites)
                flavors = [flavor for inventory in stored for flavor in inventory.flavors]
            if not (flavor := find_flavor(flavors, rate.flavor)):
                raise UnknownFlavor("flavor", rate.flavor)
            rate = replace(rate, flavor=flavor.name)

        def add(records: Records) -> Rate:
            require_unit(records, rate.unit)
            records.sites.advance_all()
            return records.catalog.add_rate(rate, actor, self._core.clock.time())

        return self._core.store.write(add)


def require_unit(records: Records, name: str) -> None:
    names = [unit.name for unit in records.catalog.units()]
    if name not in names:
        raise InvalidInput("unit", f"expected one of {', '.join(names)}")
