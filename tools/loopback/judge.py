"""Find over-booking from Blazar's and Placement's own records.

This shares no code with the service, so that it cannot share a mistake either.
"""

import dataclasses
import datetime as dt
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from tools.loopback.rest import Api

WHOLE_HOST = "whole host"


@dataclasses.dataclass(frozen=True)
class Violation:
    host: str
    minute: dt.datetime
    resource_class: str  # or WHOLE_HOST, for a host that is booked whole and also otherwise
    booked: int
    capacity: int
    lease_ids: frozenset[str]


@dataclasses.dataclass(frozen=True)
class _Claim:
    """One instance, or one whole host."""

    lease_id: str
    start: dt.datetime
    end: dt.datetime
    needs: dict[str, int]


def overbooked() -> list[Violation]:
    """Every host, minute and resource class at which a lease starts and there is too little."""
    admin = Api()
    # Allocations first: one whose lease is then missing has been deleted since.
    allocations = admin("GET", "blazar", "/os-hosts/allocations")["allocations"]
    claims = {
        reservation["id"]: _Claim(
            lease["id"], _time(lease["start_date"]), _time(lease["end_date"]), _needs(reservation)
        )
        for lease in admin("GET", "blazar", "/leases")["leases"]
        for reservation in lease["reservations"]
        if reservation["resource_type"] != "virtual:floatingip"
    }
    hosts = admin("GET", "blazar", "/os-hosts")["hosts"]
    names = {str(host["id"]): host["hypervisor_hostname"] for host in hosts}
    providers = admin("GET", "placement", "/resource_providers")["resource_providers"]

    violations: list[Violation] = []
    for allocation in allocations:
        # Blazar lists a reservation once for each of its instances on the host.
        on_host = [claims[r["id"]] for r in allocation["reservations"] if r["id"] in claims]
        if on_host:
            name = names[str(allocation["resource_id"])]
            violations += _violations(name, _capacity(admin, providers, name), on_host)
    return violations


def _violations(host: str, capacity: Counter[str], claims: list[_Claim]) -> Iterator[Violation]:
    # Use only rises when a claim starts, so no other minute can be worse.
    for minute in sorted({claim.start for claim in claims}):
        current = [claim for claim in claims if claim.start <= minute < claim.end]
        lease_ids = frozenset(claim.lease_id for claim in current)
        booked = sum((Counter(claim.needs) for claim in current), Counter[str]())
        if booked.pop(WHOLE_HOST, 0) and len(current) > 1:
            yield Violation(host, minute, WHOLE_HOST, len(current), 1, lease_ids)
        for name, amount in sorted(booked.items()):
            if amount > capacity[name]:
                yield Violation(host, minute, name, amount, capacity[name], lease_ids)


def _needs(reservation: dict[str, Any]) -> dict[str, int]:
    if reservation["resource_type"] == "physical:host":
        return {WHOLE_HOST: 1}
    # A reservation has no size yet while Blazar is creating it, and no allocations either.
    columns = {"VCPU": "vcpus", "MEMORY_MB": "memory_mb", "DISK_GB": "disk_gb"}
    needs = {name: int(reservation.get(column, 0)) for name, column in columns.items()}
    if reservation["resource_type"] == "flavor:instance":
        specs = json.loads(reservation.get("resource_properties", "{}")).get("extra_specs", {})
        if specs.get("hw:cpu_policy") == "dedicated":
            needs["PCPU"] = needs.pop("VCPU")
        for key, value in specs.items():
            if key.startswith("resources:"):
                needs[key.removeprefix("resources:")] = int(value)
    return needs


def _capacity(admin: Api, providers: list[dict[str, Any]], host: str) -> Counter[str]:
    roots = {provider["uuid"] for provider in providers if provider["name"] == host}
    capacity: Counter[str] = Counter()
    for provider in providers:
        if provider["root_provider_uuid"] in roots:
            reply = admin("GET", "placement", f"/resource_providers/{provider['uuid']}/inventories")
            for name, held in reply["inventories"].items():
                capacity[name] += int((held["total"] - held["reserved"]) * held["allocation_ratio"])
    return capacity


def _time(text: str) -> dt.datetime:
    return dt.datetime.fromisoformat(text).replace(second=0, microsecond=0, tzinfo=dt.UTC)
