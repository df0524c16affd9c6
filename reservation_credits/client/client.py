"""The entry point of the client."""

from collections.abc import Sequence

from keystoneauth1 import adapter
from keystoneauth1.session import Session

from reservation_credits.client import bookings, committee, credit, errors, room, sites
from reservation_credits.client.models import Version
from reservation_credits.client.transport import Transport

SERVICE_TYPE = "reservation-credits"
MICROVERSION = "1.0"


class Client:
    """A client of the reservation-credits API.

    :param session: Supplies the token, the catalog, TLS settings and the timeout.
    :param endpoint_override: The service's URL, to use instead of the catalog's.
    :param connect_retries: How often to resend, after a lost connection, what is safe to repeat.
    :param page_size: How many records of a list to fetch at a time.
    """

    def __init__(
        self,
        session: Session,
        *,
        region_name: str | None = None,
        interface: str | None = "public",
        endpoint_override: str | None = None,
        microversion: str = MICROVERSION,
        global_request_id: str | None = None,
        connect_retries: int = 2,
        page_size: int | None = None,
    ) -> None:
        http = adapter.Adapter(
            session,
            service_type=SERVICE_TYPE,
            region_name=region_name,
            interface=interface,
            endpoint_override=endpoint_override,
            default_microversion=microversion,
            global_request_id=global_request_id,
            connect_retries=connect_retries,
        )
        self._transport = transport = Transport(http, page_size)
        self.units = credit.Units(transport)
        self.grants = credit.Grants(transport)
        self.balances = credit.Balances(transport)
        self.entries = credit.Entries(transport)
        self.rates = credit.Rates(transport)
        self.grant_imports = committee.GrantImports(transport)
        self.requests = committee.CreditRequests(transport)
        self.caps = committee.Caps(transport)
        self.reports = committee.Reports(transport)
        self.bookings = bookings.Bookings(transport)
        self.alternatives = room.Alternatives(transport)
        self.capacity = room.Capacity(transport)
        self.flavors = room.Flavors(transport)
        self.sites = sites.Sites(transport)
        self.hosts = sites.Hosts(transport)
        self.maintenance_windows = sites.MaintenanceWindows(transport)
        self.problems = sites.Problems(transport)

    def versions(self) -> Sequence[Version]:
        return self._transport.get("/", "versions", list[Version])

    def is_healthy(self) -> bool:
        try:
            self._transport.request("GET", "/healthcheck", repeatable=False)
        except errors.Error:
            return False
        return True
