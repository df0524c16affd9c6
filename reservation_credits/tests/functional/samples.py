"""A valid request for every endpoint, about the objects that `populate` makes."""

from reservation_credits.tests.functional.embedded import ADMIN, MEMBER

SETTINGS = {"azimuth.token": "for-azimuth", "enforcement.token": "for-blazar"}

_SPAN = {"start": "2027-02-01T09:00:00Z", "end": "2027-02-01T10:00:00Z"}
_ITEMS = [
    {"flavor": "small", "count": 2},
    {
        "hosts": 1,
        "properties": ["and", [">=", "$vcpus", "8"]],
        "traits": ["CUSTOM_A100"],
        "resources": {"VCPU": 8},
    },
]
_AWARD = {
    "project_id": "astro",
    "unit": "cpu-hours",
    "amount": 100,
    "start": "2027-01-01",
    "end": "2028-01-01",
}
_REQUEST = {"amounts": {"cpu-hours": 5}, "justification": "A pilot"}
_CONTEXT = {"project_id": "astro", "user_id": "alice", "region_name": "RegionOne"}
_DATES = {"start_date": "2027-02-01T09:00:00", "end_date": "2027-02-01T10:00:00"}
_HOSTS = {"resource_type": "physical:host", "min": 1, "max": 1, "hypervisor_properties": ""}
_NEW_LEASE = {
    **_DATES,
    "id": "new-lease",
    "name": "direct",
    "reservations": [
        _HOSTS,
        {"resource_type": "flavor:instance", "flavor_id": "small", "amount": 1, "affinity": "None"},
    ],
}
_LEASE = {
    **_DATES,
    **_CONTEXT,
    "id": "old-lease",
    "name": "direct",
    "status": "PENDING",
    "created_at": "2027-01-01 00:00:00",
    "events": [{"event_type": "start_lease", "status": "UNDONE", "time": _DATES["start_date"]}],
    "reservations": [{**_HOSTS, "id": "reservation", "allocations": [{"id": "cpu-a"}]}],
}

BODIES = {
    "POST /v1/units": {"unit": {"name": "a100-hours", "description": "One A100"}},
    "POST /v1/rates": {
        "rate": {"resource_class": "DISK_GB", "per": 10, "unit": "cpu-hours", "amount": 1, **_SPAN}
    },
    "POST /v1/grants": {
        "grant": {"project_id": "astro", "unit": "cpu-hours", "amount": 5, "reason": "r", **_SPAN}
    },
    "PATCH /v1/grants/{id}": {
        "grant": {"amount": 9000, "start": "2027-01-01", "end": "2027-05-01", "reference": "r"}
    },
    "POST /v1/grant-imports": {
        "grant_import": {
            "rows": [{"row": 2, **_AWARD, "reference": "imported"}, {"row": 3, **_AWARD}],
            "dry_run": False,
            "reason": "r",
            "split": "quarters",
            "carry_over_percent": 25,
        }
    },
    "POST /v1/grants/{id}/transfers": {
        "transfer": {"project_id": "geo", "amount": 5, "reason": "r"}
    },
    "POST /v1/grants/{id}/corrections": {"correction": {"amount": -5, "reason": "r"}},
    "POST /v1/requests": {"request": {"project_id": "astro", **_REQUEST, **_SPAN}},
    "POST /v1/requests/{id}/approval": {
        "approval": {"amounts": {"cpu-hours": 4}, "reason": "r", **_SPAN}
    },
    "POST /v1/requests/{id}/rejection": {"rejection": {"reason": "r"}},
    "POST /v1/caps": {"cap": {**_AWARD, "user_id": "alice", "amount": 4000}},
    "POST /v1/bookings": {"booking": {"name": "new", "site": "home", "items": _ITEMS, **_SPAN}},
    "PATCH /v1/bookings/{id}": {
        "booking": {
            "name": "moved",
            "start": "2027-01-03",
            "duration_minutes": 90,
            "items": [{"flavor": "small", "count": 2}],
        }
    },
    "POST /v1/alternatives": {
        "project_id": "astro",
        "items": _ITEMS,
        "start": "2027-01-02",
        "duration_minutes": 60,
        "deadline": "2027-03-01",
        "kinds": ["later", "earlier", "shorter", "fewer", "other_flavor", "other_site"],
        "ranking": "earliest",
    },
    "PATCH /v1/sites/{name}": {"site": {"enabled": True}},
    "POST /v1/maintenance-windows": {
        "maintenance_window": {"site": "home", "hosts": ["cpu-b"], "reason": "r", **_SPAN}
    },
    "POST /v1/enforcement/check-create": {"context": _CONTEXT, "lease": _NEW_LEASE},
    "POST /v1/enforcement/check-update": {
        "context": _CONTEXT,
        "current_lease": _LEASE,
        "lease": {"end_date": "2027-02-01T11:00:00", "reservations": [{"id": "reservation"}]},
    },
    "POST /v1/enforcement/placement": {
        "region_name": None,
        "lease_id": "a",
        "key": "b",
        "position": 0,
    },
    "POST /v1/enforcement/on-end": {"context": _CONTEXT, "lease": _LEASE},
}


def name_of(endpoint):
    return f"{endpoint.method} {endpoint.path}"


def populate(service):
    """Give the project astro one of everything, and return the id for each kind of path."""
    service.grant("astro", "gpu-hours", 500)
    window = {"hosts": ["cpu-b"], "start": "2027-03-01", "end": "2027-03-02"}
    made = {
        "grants": service.grant("astro", "cpu-hours", 5000),
        "requests": service.create("/v1/requests", MEMBER, request=_REQUEST),
        "caps": service.create("/v1/caps", ADMIN, cap=_AWARD | {"user_id": "ann"}),
        "bookings": service.book(MEMBER, {"flavor": "small"}),
        "maintenance-windows": service.create(
            "/v1/maintenance-windows", ADMIN, maintenance_window=window
        ),
    }
    fixed = {"units": "cpu-hours", "rates": "1", "sites": "home", "allocation": "astro"}
    return fixed | {collection: each["id"] for collection, each in made.items()}


def path_of(endpoint, ids):
    head, has_parameter, tail = endpoint.path.partition("/{")
    if not has_parameter:
        return head
    return f"{head}/{ids[head.rpartition('/')[2]]}{tail.partition('}')[2]}"
