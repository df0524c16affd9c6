"""Reading Blazar's descriptions of leases, as its API and its hook give them."""

import datetime as dt
import functools
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from oslo_utils import strutils

from reservation_credits.domain import conditions
from reservation_credits.domain.leases import Lease, Phase, Reservation
from reservation_credits.domain.needs import Kind, Need, Placement
from reservation_credits.domain.spans import Minute, Span, minute_of
from reservation_credits.sites.blazar.flavors import flavor_from

Document: TypeAlias = Mapping[str, Any]

SECRET_KEY = "reservation_credits_secret"  # Blazar passes it on to the hook, and does not store it

_STABLE = ("PENDING", "ACTIVE", "TERMINATED", "ERROR")
_SLOWEST_TEARDOWN_SECONDS = 900  # Blazar waits ten minutes for servers to be deleted
_KINDS = frozenset(kind.value for kind in Kind)


class LeaseReader:
    def __init__(self, pci_classes: Mapping[str, str], request_timeout: float) -> None:
        self._pci_classes = pci_classes
        self._request_timeout = request_timeout
        self._stored_flavor = functools.lru_cache(maxsize=4096)(self._read_stored_flavor)

    def lease(self, document: Document, hosts: Mapping[str, Placement], now: float) -> Lease:
        """`hosts` gives each reservation's allocations, by its id."""
        status = document["status"]
        starts, ends = (_events(document, kind) for kind in ("start_lease", "end_lease"))
        reservations = tuple(
            Reservation(each["id"], need if starts else _idle(need), hosts.get(each["id"], {}))
            for each in document["reservations"]
            if (need := self.stored_need(each))
        )
        # A lease can carry events of its owner's making, and then starts with the first of them.
        start = min([minute(document["start_date"]), *(minute(e["time"]) for e in starts)])
        started = [e for e in starts if e["status"] == "DONE"]
        ended = [e for e in ends if e["status"] != "UNDONE"]
        created_at = _seconds(document.get("created_at"))
        if start < minute(document["start_date"]):
            start = max(start, int((created_at or 0) // 60))

        patience = self._request_timeout
        if status in ("STARTING", "TERMINATING") or (status == "DELETING" and started):
            patience = _SLOWEST_TEARDOWN_SECONDS
        touched = _seconds(document.get("updated_at")) or created_at or 0
        stuck = status not in _STABLE and now > touched + patience
        broken = stuck or status == "ERROR"
        if status == "TERMINATED" or (
            broken and started and ended and not any(r.hosts for r in reservations)
        ):
            phase = Phase.OVER
        elif started or status == "ACTIVE":
            phase = Phase.RUNNING
        elif stuck or (
            broken and (now >= start * 60 or any(e["status"] != "UNDONE" for e in starts))
        ):
            phase = Phase.DEAD
        else:
            phase = Phase.CREATING if status == "CREATING" else Phase.WAITING
        missing = any(each.get("missing_resources") for each in document["reservations"])
        return Lease(
            document["id"],
            text(document["name"]),
            document["project_id"] or "",
            document["user_id"] or "",
            Span(start, minute(document["end_date"])),
            reservations,
            phase,
            changing=status not in _STABLE and not stuck,
            stuck=stuck,
            degraded=missing or status == "ERROR",
            created_at=created_at,
            ended_at=min((_seconds(e.get("updated_at")) or now for e in ended), default=None),
        )

    def stored_need(self, reservation: Document) -> Need | None:
        """None for a reservation of something else, or for one that is only half made."""
        if "amount" not in reservation and "min" not in reservation:
            return None
        if reservation["resource_type"] == Kind.FLAVOR:
            source, affinity = reservation["resource_properties"], reservation.get("affinity")
            return self._stored_flavor(source, reservation["amount"], affinity)
        return requested_need(reservation)

    def _read_stored_flavor(self, source: str, amount: int, affinity: bool | None) -> Need:
        return Need.of(flavor_from(json.loads(source), self._pci_classes), amount, affinity)


def requested_need(reservation: Document) -> Need | None:
    """A reservation as a user writes it. A flavor is only named."""
    if reservation["resource_type"] not in _KINDS:
        return None
    kind = Kind(reservation["resource_type"])
    affinity = strutils.bool_from_string(reservation.get("affinity"), default=None)
    if kind is Kind.FLAVOR:
        flavor = str(reservation["flavor_id"])
        return Need(kind, _count(reservation["amount"]), flavor=flavor, affinity=affinity)
    wanted = conditions.parse(reservation.get("resource_properties"))
    if kind is Kind.HOST:
        least, most = _count(reservation["min"]), _count(reservation["max"])
        wanted += conditions.parse(reservation.get("hypervisor_properties"))
        return Need(kind, least, conditions=wanted, at_most=most if most > least else None)
    sizes = {"VCPU": "vcpus", "MEMORY_MB": "memory_mb", "DISK_GB": "disk_gb"}
    resources = {name: _count(reservation[key], least=0) for name, key in sizes.items()}
    resources = {name: amount for name, amount in resources.items() if amount}
    return Need(
        kind, _count(reservation["amount"]), resources, conditions=wanted, affinity=affinity
    )


def minute(timestamp: str) -> Minute:
    return minute_of(dt.datetime.fromisoformat(timestamp))


def text(value: object) -> str:
    """A name that every database can store."""
    return "".join(filter(str.isprintable, str(value)))


def _count(value: Any, least: int = 1) -> int:
    if not least <= (number := int(value)) < 2**31:
        raise ValueError(f"{number} is out of range")
    return number


def _idle(need: Need) -> Need:
    """Blazar works out usage from a lease's events, so without them it uses nothing."""
    return replace(need, resources={})


def _events(document: Document, kind: str) -> list[Document]:
    return [e for e in document.get("events") or () if e["event_type"] == kind and e["time"]]


def _seconds(timestamp: str | None) -> float | None:
    if not timestamp:
        return None
    return dt.datetime.fromisoformat(timestamp).replace(tzinfo=dt.UTC).timestamp()
