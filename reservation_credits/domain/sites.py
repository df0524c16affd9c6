"""A site at one generation: all that a decision about it needs, with no call to the cloud."""

from collections.abc import Mapping
from dataclasses import dataclass

from reservation_credits.domain.bookings import Booking
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.inventory import Flavor, Host
from reservation_credits.domain.rates import Tariff
from reservation_credits.domain.site_rules import SiteRules


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    enabled: bool
    generation: int
    rules: SiteRules
    timeline: Timeline
    flavors: tuple[Flavor, ...]
    tariff: Tariff
    unsettled: tuple[Booking, ...] = ()

    @property
    def hosts(self) -> Mapping[str, Host]:
        return self.timeline.fleet.by_id

    def flavors_for(self, project_id: str | None) -> list[Flavor]:
        """Those open to a project or, without one, all."""
        return [f for f in self.flavors if project_id is None or f.is_open_to(project_id)]
