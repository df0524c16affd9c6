"""A site that is a cloud region with Blazar."""

from collections.abc import Mapping

from keystoneauth1.session import Session
from openstack.connection import Connection as Cloud
from openstack.exceptions import SDKException

from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.domain.inventory import Inventory
from reservation_credits.sites.blazar.connection import Connection
from reservation_credits.sites.blazar.documents import LeaseReader
from reservation_credits.sites.blazar.inventory import InventoryReader
from reservation_credits.sites.blazar.leases import BlazarLeases


class BlazarSite:
    name = "blazar"

    def __init__(
        self,
        session: Session,
        region: str | None,
        interface: str,
        pci_classes: Mapping[str, str],
        timeout: float,
        *,
        has_plugin: bool = False,
    ) -> None:
        blazar = Connection(session, region, interface, timeout)
        cloud = Cloud(session=session, region_name=region, interface=interface)
        self.reader = LeaseReader(pci_classes, timeout)
        self.leases = BlazarLeases(blazar, cloud, session, self.reader, has_plugin=has_plugin)
        self._inventory = InventoryReader(blazar, cloud, pci_classes)

    def inventory(self) -> Inventory:
        try:
            return self._inventory.read()
        except SDKException as error:
            raise SiteUnavailable("Nova or Placement is not answering; try later.") from error
