"""Blazar's flavor plugin, with the choice of hosts taken out.

The service places all of a lease's reservations when the enforcement hook shows it the lease. This
plugin then fetches the result. Starting and ending are Blazar's own, and never call the service.
"""

import itertools
import uuid
import weakref
from collections import Counter
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any

from blazar import context, status
from blazar.db import api as db
from blazar.plugins.flavor.flavor_plugin import FlavorPlugin
from oslo_utils import strutils

from reservation_credits_blazar import compatibility, placement, service

# Blazar would run on without a plugin that fails later than this, and its leases would not start.
compatibility.require_known_blazar()


@dataclass
class _Creation:
    """One request for a lease. The hook is not told its id, so it is shown this key instead."""

    key: str = field(default_factory=lambda: str(uuid.uuid4()))
    positions: "itertools.count[int]" = field(default_factory=itertools.count)
    flavors: dict[str, Any] = field(default_factory=dict)


class CreditsFlavorPlugin(FlavorPlugin):  # type: ignore[misc]
    title = "Flavor reservations placed by reservation-credits"

    def __init__(self) -> None:
        super().__init__()
        self._placement_client = placement.PatientClient()
        # Both are by the context of the request, and go when it does.
        self._creations: MutableMapping[Any, _Creation] = weakref.WeakKeyDictionary()
        self._updates: MutableMapping[Any, dict[str, list[str]]] = weakref.WeakKeyDictionary()

    def allocation_candidates(self, reservation: dict[str, Any]) -> list[_Creation]:
        self._validate_reservation_params(reservation)
        creation = self._creations.setdefault(context.current(), _Creation())
        if not creation.flavors:
            service.require_reachable()
        flavor_id = reservation["flavor_id"]
        creation.flavors[flavor_id] = self._get_flavor_details(flavor_id)[2]
        return [creation]

    def get(self, host_id: str | _Creation) -> Any:
        if isinstance(host_id, _Creation):
            return {"reservation_credits_key": host_id.key}
        return super().get(host_id)

    def reserve_resource(self, reservation_id: str, values: dict[str, Any]) -> Any:
        resource_id = super().reserve_resource(reservation_id, values)
        # Nova needs no server group: each host has inventory for just the instances placed there.
        if (affinity := strutils.bool_from_string(values["affinity"], default=None)) is not None:
            db.instance_reservation_update(resource_id, {"affinity": affinity})
        return resource_id

    def list_allocations(self, query: Mapping[str, str]) -> list[dict[str, Any]]:
        """The manager calls this just before the hook, when it changes or ends a lease."""
        reservation = db.reservation_get(query["reservation_id"])
        if db.lease_get(reservation["lease_id"])["status"] == status.lease.UPDATING:
            service.require_reachable()
        hosts = {each["compute_host_id"] for each in _allocations(reservation["id"])}
        return [
            {"resource_id": host, "reservations": [{"id": reservation["id"]}]} for host in hosts
        ]

    def update_reservation(self, reservation_id: str, values: Mapping[str, Any]) -> None:
        reservation = db.reservation_get(reservation_id)
        hosts = self._planned_hosts(reservation["lease_id"])[reservation_id]
        lacking, spare = Counter(hosts), []
        for allocation in _allocations(reservation_id):
            if lacking[allocation["compute_host_id"]]:
                lacking[allocation["compute_host_id"]] -= 1
            else:
                spare.append(allocation["id"])
        is_active = reservation["status"] == status.reservation.ACTIVE
        if not (spare or lacking.total()) or (spare and is_active):
            return
        for host_id in lacking.elements():
            db.host_allocation_create(
                {"compute_host_id": host_id, "reservation_id": reservation_id}
            )
        for allocation_id in spare:
            db.host_allocation_destroy(allocation_id)
        db.instance_reservation_update(reservation["resource_id"], {"amount": len(hosts)})
        if is_active:
            self._instance_plugin.update_resources(reservation_id)

    def _planned_hosts(self, lease_id: str) -> dict[str, list[str]]:
        """All are fetched before any is changed, since Blazar cannot undo half an update."""
        if context.current() not in self._updates:
            self._updates[context.current()] = {
                each["id"]: service.hosts_for({"lease_id": lease_id, "reservation_id": each["id"]})
                for each in db.reservation_get_all_by_lease_id(lease_id)
                if each["resource_type"] == self.resource_type
            }
        return self._updates[context.current()]

    def _pick_hosts(self, reservation: dict[str, Any]) -> tuple[list[str], Any]:
        self._validate_reservation_params(reservation)
        creation = self._creations[context.current()]
        which = {"key": creation.key, "position": next(creation.positions)}
        hosts = service.hosts_for({"lease_id": reservation["lease_id"], **which})
        return hosts, creation.flavors[reservation["flavor_id"]]


def _allocations(reservation_id: str) -> Any:
    return db.host_allocation_get_all_by_values(reservation_id=reservation_id)
