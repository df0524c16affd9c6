"""Make the cloud large and busy, or empty it again.

Blazar needs about a second for a lease, so the rows go straight into its database. No hook is
called and no notification is sent: the service sees them when it next reconciles. The added hosts
exist in Blazar and Placement only, so leases can be made on them but cannot start there.
"""

import dataclasses
import datetime as dt
import json
import random
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator

from tools.loopback import blazar, layout, mariadb
from tools.loopback.errors import CloudError
from tools.loopback.rest import Api

_FIRST_HOST_ID = 1000
_NAME_PREFIX = "fill-"
_ID_PREFIX = "f111ed00"
_HORIZON_HOURS = 90 * 24
_ATTEMPTS_PER_LEASE = 50
_ROWS_PER_INSERT = 500

# By table, in an order that satisfies the foreign keys.
_Rows = dict[str, list[dict[str, object]]]


@dataclasses.dataclass(frozen=True)
class Lease:
    host_id: int
    flavor: str
    amount: int
    start_hour: int
    end_hour: int

    @property
    def needs(self) -> Counter[str]:
        each = layout.FLAVORS[self.flavor].resources
        return Counter({name: quantity * self.amount for name, quantity in each.items()})

    def touches(self, other: "Lease") -> bool:
        return self.start_hour <= other.end_hour and other.start_hour <= self.end_hour


def fill(host_count: int, lease_count: int, seed: int = 0) -> None:
    """Empty the cloud, then add hosts, one in five with GPUs, and future leases that fit."""
    sizes = hosts(host_count)
    leases = plan(sizes, lease_count, random.Random(seed))
    owners = [Api("alice"), Api("bob")]
    admin = Api()
    empty(admin)
    trust_id = admin("GET", "blazar", "/os-hosts")["hosts"][0]["trust_id"]
    tomorrow = dt.datetime.combine(dt.datetime.now(dt.UTC).date(), dt.time()) + dt.timedelta(days=1)

    rows: _Rows = defaultdict(list)
    for host_id, size in sizes.items():
        name = f"{_NAME_PREFIX}{host_id - _FIRST_HOST_ID:05}"
        _create_provider(admin, name, size)
        _add_host(rows, host_id, name, size, trust_id)
    for n, lease in enumerate(leases):
        _add_lease(rows, lease, owners[n % len(owners)], tomorrow, trust_id)
    mariadb.execute(f"begin; {' '.join(_inserts(rows))} commit;", "blazar")


def empty(admin: Api) -> bool:
    """Remove every lease and the added hosts. Return whether there were such hosts."""
    tables = (
        "events",
        "computehost_allocations",
        "instance_reservations",
        "reservations",
        "leases",
    )
    deletes = [f"delete from {table} where id like '{_ID_PREFIX}-%';" for table in tables]
    mariadb.execute(" ".join(["set foreign_key_checks = 0;", *deletes]), "blazar")
    blazar.remove_leases(admin)
    mariadb.execute(
        "set foreign_key_checks = 0;"
        f"delete from computehost_resource_inventory where computehost_id + 0 >= {_FIRST_HOST_ID};"
        f"delete from computehosts where id + 0 >= {_FIRST_HOST_ID};",
        "blazar",
    )
    providers = admin("GET", "placement", "/resource_providers")["resource_providers"]
    added = [p["uuid"] for p in providers if p["name"].startswith(_NAME_PREFIX)]
    for provider_id in added:
        admin("DELETE", "placement", f"/resource_providers/{provider_id}")
    return bool(added)


def hosts(count: int) -> dict[int, layout.Size]:
    return {
        _FIRST_HOST_ID + n: layout.Size(64, 524288, 2000, gpus=4 if n % 5 == 0 else 0)
        for n in range(count)
    }


def plan(hosts: dict[int, layout.Size], count: int, rng: random.Random) -> list[Lease]:
    capacity = {host_id: Counter(size.resources) for host_id, size in hosts.items()}
    eligible = {
        name: [host_id for host_id in hosts if Counter(flavor.resources) <= capacity[host_id]]
        for name, flavor in layout.FLAVORS.items()
    }
    leases: list[Lease] = []
    by_host: dict[int, list[Lease]] = defaultdict(list)
    for _ in range(count * _ATTEMPTS_PER_LEASE if hosts else 0):
        flavor = rng.choice(["small", "large", "gpu1", "gpu1"])
        host_id, amount = rng.choice(eligible[flavor]), rng.choice([1, 1, 2, 4])
        start = int(rng.triangular(0, _HORIZON_HOURS, 0))  # the near future is the busiest
        end = start + rng.choice([4, 8, 24, 72, 168, 336])
        lease = Lease(host_id, flavor, amount, start, end)
        neighbours = (other.needs for other in by_host[host_id] if other.touches(lease))
        if sum(neighbours, lease.needs) <= capacity[host_id]:
            by_host[host_id].append(lease)
            leases.append(lease)
            if len(leases) == count:
                break
    if len(leases) < count:
        raise CloudError(f"only {len(leases)} leases fit on {len(hosts)} hosts")
    return leases


def _create_provider(admin: Api, name: str, size: layout.Size) -> None:
    provider = admin("POST", "placement", "/resource_providers", {"name": name})
    inventories = {name: {"total": n, "max_unit": n} for name, n in size.resources.items()}
    body = {"resource_provider_generation": 0, "inventories": inventories}
    admin("PUT", "placement", f"/resource_providers/{provider['uuid']}/inventories", body)


def _add_host(rows: _Rows, host_id: int, name: str, size: layout.Size, trust_id: str) -> None:
    rows["computehosts"].append(
        {
            "id": host_id,
            "vcpus": size.vcpus,
            "memory_mb": size.memory_mb,
            "local_gb": size.disk_gb,
            "cpu_info": "{}",
            "hypervisor_type": "fake",
            "hypervisor_version": 1000,
            "hypervisor_hostname": name,
            "service_name": name,
            "availability_zone": "nova",
            "trust_id": trust_id,
            "reservable": True,
        }
    )
    rows["computehost_resource_inventory"] += [
        {
            "id": _new_id(),
            "computehost_id": host_id,
            "resource_class": resource_class,
            "total": total,
            "reserved": 0,
            "min_unit": 1,
            "max_unit": total,
            "step_size": 1,
            "allocation_ratio": 1.0,
        }
        for resource_class, total in size.resources.items()
    ]


def _add_lease(rows: _Rows, lease: Lease, owner: Api, origin: dt.datetime, trust_id: str) -> None:
    start, end = (origin + dt.timedelta(hours=h) for h in (lease.start_hour, lease.end_hour))
    lease_id, reservation_id, resource_id = _new_id(), _new_id(), _new_id()
    flavor = layout.FLAVORS[lease.flavor]
    source_flavor = {
        "id": lease.flavor,
        "name": lease.flavor,
        "vcpus": flavor.vcpus,
        "ram": flavor.memory_mb,
        "disk": flavor.disk_gb,
        "OS-FLV-EXT-DATA:ephemeral": 0,
        "extra_specs": flavor.extra_specs,
    }
    rows["leases"].append(
        {
            "id": lease_id,
            "name": f"{_NAME_PREFIX}{len(rows['leases'])}",
            "start_date": start,
            "end_date": end,
            "status": "PENDING",
            "degraded": False,
            "user_id": owner.user_id,
            "project_id": owner.project_id,
            "trust_id": trust_id,
        }
    )
    rows["reservations"].append(
        {
            "id": reservation_id,
            "lease_id": lease_id,
            "resource_id": resource_id,
            "resource_type": "flavor:instance",
            "status": "pending",
            "missing_resources": False,
            "resources_changed": False,
        }
    )
    rows["instance_reservations"].append(
        {
            "id": resource_id,
            "reservation_id": reservation_id,
            "vcpus": flavor.vcpus,
            "memory_mb": flavor.memory_mb,
            "disk_gb": flavor.disk_gb,
            "amount": lease.amount,
            "flavor_id": reservation_id,
            "resource_properties": json.dumps(source_flavor),
        }
    )
    rows["computehost_allocations"] += [
        {"id": _new_id(), "compute_host_id": lease.host_id, "reservation_id": reservation_id}
        for _ in range(lease.amount)
    ]
    rows["events"] += [
        {"id": _new_id(), "lease_id": lease_id, "event_type": kind, "time": at, "status": "UNDONE"}
        for kind, at in (("start_lease", start), ("end_lease", end))
    ]


def _new_id() -> str:
    return _ID_PREFIX + str(uuid.uuid4())[len(_ID_PREFIX) :]


def _inserts(rows: _Rows) -> Iterator[str]:
    for table, records in rows.items():
        for first in range(0, len(records), _ROWS_PER_INSERT):
            batch = records[first : first + _ROWS_PER_INSERT]
            values = ", ".join(f"({', '.join(map(_literal, row.values()))})" for row in batch)
            yield f"insert into {table} ({', '.join(records[0])}) values {values};"


def _literal(value: object) -> str:
    # JSON's quoting is also MariaDB's, for the ASCII that is written here.
    return json.dumps(value, default=str)
