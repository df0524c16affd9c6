"""All the use cases, wired to one another."""

from collections.abc import Mapping

from reservation_credits.domain.offers import Ranking
from reservation_credits.services.advice import Advice
from reservation_credits.services.bookings import Bookings
from reservation_credits.services.cloud import Directory
from reservation_credits.services.conclusion import Conclusion
from reservation_credits.services.core import Core
from reservation_credits.services.credit import Credit
from reservation_credits.services.enforcement import Enforcement
from reservation_credits.services.gate import Gate
from reservation_credits.services.leasing import Leasing
from reservation_credits.services.maintenance import Maintenance
from reservation_credits.services.placements import Placements
from reservation_credits.services.prices import Prices
from reservation_credits.services.projects import Projects
from reservation_credits.services.sites import Sites
from reservation_credits.services.tracking import Tracking


class UseCases:
    def __init__(
        self, core: Core, directory: Directory, rankings: Mapping[str, Ranking], ranking: str
    ) -> None:
        self.core = core
        self.credit = Credit(core)
        self.prices = Prices(core)
        self.projects = Projects(core, directory)
        self.sites = Sites(core)
        self.advice = Advice(core, rankings, ranking)
        conclusion = Conclusion(core, self.sites)
        gate = Gate(core, conclusion)
        self.tracking = Tracking(core, self.sites, conclusion)
        leasing = Leasing(core, gate, conclusion, self.tracking)
        self.bookings = Bookings(core, self.advice, self.sites, leasing, self.tracking)
        self.enforcement = Enforcement(core, self.advice, self.sites, gate, self.tracking)
        self.placements = Placements(core)
        self.maintenance = Maintenance(core, leasing, self.bookings)

    def start(self) -> None:
        """Register the sites, and read those whose inventory is a local file."""
        self.sites.register()
        for name in self.core.sites:
            if not self.core.leases(name):
                self.sites.read_inventory(name)

    def sync(self, site: str) -> None:
        """Read everything about a site afresh, and put right whatever differs."""
        self.sites.read_inventory(site)
        self.tracking.attend(site)
        if self.core.leases(site):
            self.tracking.reconcile(site)
            self.tracking.attend(site)
