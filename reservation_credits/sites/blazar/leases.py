"""Leases in Blazar."""

import contextlib
import json
import logging
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from keystoneauth1 import exceptions, token_endpoint
from keystoneauth1.session import Session
from openstack.connection import Connection as Cloud

from reservation_credits.domain import conditions
from reservation_credits.domain.bookings import Item, Status
from reservation_credits.domain.errors import Forbidden, SiteUnavailable
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.needs import Kind, Placement
from reservation_credits.domain.spans import DAY, Minute, Span, moment_of
from reservation_credits.services.cloud import SERVICE, Caller, NoAnswer, Order
from reservation_credits.sites.blazar.connection import BareError, Collision, Connection, Missing
from reservation_credits.sites.blazar.documents import SECRET_KEY, Document, LeaseReader
from reservation_credits.sites.keystone import reaching

LOG = logging.getLogger(__name__)

_COLLISIONS_BORNE = 4
_NO_TRUSTS = (
    "Keystone does not let this application credential make the trust that Blazar needs; log in "
    "another way, or ask an operator to set [security_compliance] "
    "allow_insecure_application_credential_trust_escalation."
)


class BlazarLeases:
    def __init__(
        self,
        blazar: Connection,
        cloud: Cloud,
        session: Session,
        reader: LeaseReader,
        *,
        has_plugin: bool,
    ) -> None:
        self._blazar = blazar
        self._cloud = cloud
        self._session = session
        self._reader = reader
        self._has_plugin = has_plugin

    def create(self, caller: Caller, order: Order) -> Lease:
        claim = order.item.claim
        need = claim.need
        reservation: dict[str, Any] = {"resource_type": need.kind.value}
        if need.kind is Kind.HOST:
            reservation |= _host_terms(order)
        else:
            reservation |= {
                "flavor_id": need.flavor_id,
                "amount": need.count,
                "affinity": need.affinity,
            }
        body = {
            "id": order.item.lease_id,
            "name": _lease_name(order.booking.name or order.booking.id),
            "start_date": _start(claim.span.start),
            "end_date": _date(claim.span.end),
            "reservations": [reservation],
            "events": [],
            SECRET_KEY: order.secret,
        }
        try:
            document = self._post(caller, body)
        except BareError:
            if caller.has_application_credential and self._cannot_make_trusts(caller):
                raise Forbidden(_NO_TRUSTS) from None
            raise
        try:
            return self._with_hosts(document)
        except SiteUnavailable as lost:
            raise NoAnswer(str(lost)) from lost

    def update(self, caller: Caller, order: Order) -> None:
        item = order.item
        body: dict[str, Any] = {"end_date": _date(item.claim.span.end), SECRET_KEY: order.secret}
        if item.status is Status.SCHEDULED:
            body["start_date"] = _start(item.claim.span.start)
        if order.resize and item.claim.need.kind is Kind.HOST:
            body["reservations"] = [{"id": item.reservation_id, **_host_terms(order)}]
        with contextlib.ExitStack() as opened:
            for each in filter(self._needs_its_flavor, order.items):
                opened.enter_context(self._flavor_opened(each, order.booking.project_id))
            self._blazar.call(caller, "PUT", _path(item.lease_id), body)

    def recover(self, item: Item, project_id: str) -> None:
        if self._needs_its_flavor(item) and item.lease_id:
            lease = self.get(item.lease_id)
            if lease and not lease.has_started:
                self._set_flavor_access("removeTenantAccess", item, project_id)

    def rename(self, caller: Caller, lease_id: str, name: str) -> None:
        self._blazar.call(caller, "PUT", _path(lease_id), {"name": _lease_name(name)})

    def delete(self, caller: Caller, lease_id: str) -> None:
        try:
            self._blazar.call(caller, "DELETE", _path(lease_id))
        except Missing:
            # Blazar also says 404 when something that the lease depends on has gone.
            if self.get(lease_id):
                raise

    def get(self, lease_id: str) -> Lease | None:
        try:
            document = self._blazar.call(SERVICE, "GET", _path(lease_id))["lease"]
        except Missing as missing:
            # A 404 from some proxy in front of Blazar must not refund a lease.
            if "not found" not in str(missing) or lease_id not in str(missing):
                raise SiteUnavailable("The cloud's reservation service is not there.") from missing
            return None
        return self._with_hosts(document) if document else None

    def all(self) -> Sequence[Lease]:
        if "admin" not in self._own_access().role_names:
            # Blazar would list only the service's own leases, and all others would seem deleted.
            raise SiteUnavailable("The service's account needs the admin role to list leases.")
        now = time.time()
        documents = self._blazar.call(SERVICE, "GET", "/leases")["leases"]
        hosts = self._allocations()
        return [self._read(document, hosts, now) for document in documents]

    def own_project_id(self) -> str:
        return str(self._own_access().project_id)

    def probe(self) -> None:
        start = int(time.time() // 60) + DAY
        body = {
            "name": "reservation-credits probe",
            "start_date": _date(start),
            "end_date": _date(start + 1),
            "reservations": [],
            "events": [],
        }
        self.delete(SERVICE, self._blazar.call(SERVICE, "POST", "/leases", body)["lease"]["id"])

    def _post(self, caller: Caller, body: Document) -> Any:
        for attempt in range(_COLLISIONS_BORNE):
            with contextlib.suppress(Collision):
                return self._blazar.call(caller, "POST", "/leases", body)["lease"]
            time.sleep(random.uniform(0, 0.25 * 2**attempt))
        return self._blazar.call(caller, "POST", "/leases", body)["lease"]

    def _own_access(self) -> Any:
        with reaching("Keystone"):
            return self._session.auth.get_access(self._session)  # type: ignore[union-attr]

    def _with_hosts(self, document: Document) -> Lease:
        now = time.time()
        query = f"?lease_id={quote(document['id'], safe='')}"
        hosts = self._allocations(query) if document["reservations"] else {}
        return self._read(document, hosts, now)

    def _read(self, document: Document, hosts: dict[str, Placement], now: float) -> Lease:
        """One lease that makes no sense must neither stop the others nor seem to be gone."""
        try:
            return self._reader.lease(document, hosts, now)
        except (KeyError, IndexError, TypeError, ValueError):
            LOG.exception("Cannot read lease %s, and will leave it as it is", document["id"])
            return Lease(document["id"], "", "", "", Span(0, 0), (), changing=True)

    def _allocations(self, query: str = "") -> dict[str, Placement]:
        """A host lists a reservation once for each instance that it has there."""
        hosts: dict[str, Counter[str]] = defaultdict(Counter)
        for host in self._blazar.call(SERVICE, "GET", f"/os-hosts/allocations{query}")[
            "allocations"
        ]:
            for reservation in host["reservations"]:
                hosts[reservation["id"]][str(host["resource_id"])] += 1
        return {reservation_id: dict(counts) for reservation_id, counts in hosts.items()}

    @contextlib.contextmanager
    def _flavor_opened(self, item: Item, project_id: str) -> Iterator[None]:
        """Blazar reads a lease's private flavor as its owner, who cannot see it until the start.

        The access must be gone again by then, or Blazar fails in granting it.
        """
        self._set_flavor_access("addTenantAccess", item, project_id)
        try:
            yield
        except NoAnswer:
            raise  # Blazar may yet read the flavor, so `recover` closes it later.
        except Exception:
            self._set_flavor_access("removeTenantAccess", item, project_id)
            raise
        self._set_flavor_access("removeTenantAccess", item, project_id)

    def _set_flavor_access(self, action: str, item: Item, project_id: str) -> None:
        with reaching("Nova"), contextlib.suppress(exceptions.Conflict, exceptions.NotFound):
            reply = self._cloud.compute.post(
                f"/flavors/{item.reservation_id}/action",
                json={action: {"tenant": project_id}},
                connect_retries=1,
            )
            if not reply.ok:
                raise exceptions.from_response(reply, "POST", reply.url)

    def _cannot_make_trusts(self, caller: Caller) -> bool:
        """Blazar hides Keystone's refusal, so ask Keystone the same thing."""
        trust = {
            "trustor_user_id": caller.user_id,
            "trustee_user_id": self._own_access().user_id,
            "impersonation": False,
            "expires_at": f"{moment_of(int(time.time() // 60) + 2):%Y-%m-%dT%H:%M:%S.%fZ}",
        }
        with reaching("Keystone"):
            keystone = self._session.get_endpoint(service_type="identity", version="3") or ""
            reply = self._session.post(
                f"{keystone.rstrip('/')}/OS-TRUST/trusts",
                json={"trust": trust},
                auth=token_endpoint.Token(keystone, caller.token or ""),
                raise_exc=False,
            )
        return reply.status_code == 403

    def _needs_its_flavor(self, item: Item) -> bool:
        is_waiting_flavor = item.status is Status.SCHEDULED and item.claim.need.kind is Kind.FLAVOR
        return is_waiting_flavor and not self._has_plugin


def _host_terms(order: Order) -> dict[str, Any]:
    need = order.item.claim.need
    return {
        "min": need.count,
        "max": need.at_most or need.count,
        "resource_properties": _properties(need.conditions),
        "hypervisor_properties": _properties(order.steering or ()),
    }


def _properties(wanted: Sequence[conditions.Condition]) -> str:
    return json.dumps(conditions.expression(wanted)) if wanted else ""


def _path(lease_id: str | None) -> str:
    return f"/leases/{quote(lease_id or '', safe='')}"


def _lease_name(name: str) -> str:
    """Blazar's column is 80 characters, and often cannot hold emoji."""
    return "".join(c if ord(c) <= 0xFFFF else "?" for c in name[:80])


def _start(minute: Minute) -> str:
    return "now" if minute * 60 <= time.time() else _date(minute)


def _date(minute: Minute) -> str:
    return f"{moment_of(minute):%Y-%m-%d %H:%M}"
