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
        status, listed = document["status"], document["reservations"]
        starts = _events(document, "start_lease")
        ended = [e for e in _events(document, "end_lease") if e["status"] != "UNDONE"]
        start_failed = any(event["status"] == "ERROR" for event in starts)
        reservations = tuple(
            Reservation(
                each["id"],
                need if starts else _idle(need),
                hosts.get(each["id"], {}),
                never_started=start_failed and not ended and each.get("status") == "error",
            )
            for each in listed
            if (need := self.stored_need(each))
        )
        # If one reservation fails to start, Blazar still starts the others.
        started = (
            status == "ACTIVE"
            or any(event["status"] == "DONE" for event in starts)
            or any(each.get("status") == "active" for each in listed)
        )
        created_at = _seconds(document.get("created_at"))
        span = Span(_real_start(document, starts, created_at), minute(document["end_date"]))
        touched = _seconds(document.get("updated_at")) or created_at or 0
        is_slow = status in ("STARTING", "TERMINATING") or (status == "DELETING" and started)
        patience = _SLOWEST_TEARDOWN_SECONDS if is_slow else self._request_timeout
        stuck = status not in _STABLE and now > touched + patience
        broken = stuck or status == "ERROR"

        if status == "TERMINATED":
            phase = Phase.OVER
        elif started:
            has_let_go = broken and ended and not any(each.hosts for each in reservations)
            phase = Phase.OVER if has_let_go else Phase.RUNNING
        elif (stuck and status != "UPDATING") or (
            broken and (start_failed or now >= span.start * 60)
        ):
            phase = Phase.DEAD
        else:
            phase = Phase.CREATING if status == "CREATING" else Phase.WAITING
        overran = phase is Phase.RUNNING and now > span.end * 60 + _SLOWEST_TEARDOWN_SECONDS
        return Lease(
            document["id"],
            text(document["name"]),
            document["project_id"] or "",
            document["user_id"] or "",
            span,
            reservations,
            phase,
            changing=status not in _STABLE and not stuck,
            stuck=stuck or overran,
            degraded=status == "ERROR" or any(each.get("missing_resources") for each in listed),
            has_extras=any(each["resource_type"] not in _KINDS for each in listed),
            created_at=created_at,
            # The last, since the owner may have added events with any times on them.
            ended_at=max((_seconds(e.get("updated_at")) or now for e in ended), default=None),
        )

    def stored_need(self, reservation: Document) -> Need | None:
        """None for a reservation of something else, or for one that is only half made."""
        if "amount" not in reservation and "min" not in reservation:
            return None
        if reservation["resource_type"] == Kind.FLAVOR:
            source, affinity = reservation["resource_properties"], reservation.get("affinity")
            return self._stored_flavor(source, reservation["amount"], affinity)
        need = requested_need(reservation)
        if need is None:
            return None
        # What steered the lease to its hosts is no part of what its owner asked for.
        terms = _conditions(reservation.get("hypervisor_properties"))
        steering = {c for c in terms if (c.name, c.operator) == ("id", "!=")}
        return replace(need, conditions=tuple(c for c in need.conditions if c not in steering))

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
    wanted = _conditions(reservation.get("resource_properties"))
    if kind is Kind.HOST:
        least, most = _count(reservation["min"]), _count(reservation["max"])
        wanted += _conditions(reservation.get("hypervisor_properties"))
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


def _real_start(document: Document, starts: list[Document], created_at: float | None) -> Minute:
    """A lease can carry events of its owner's making, and then starts with the first of them."""
    planned = minute(document["start_date"])
    first = min((minute(event["time"]) for event in starts), default=planned)
    return min(planned, max(first, int((created_at or 0) // 60)))


def _conditions(given: object) -> tuple[conditions.Condition, ...]:
    """Of a nested "and", Blazar reads only the first term."""
    expression = json.loads(given or "[]") if isinstance(given, str) else given
    if isinstance(expression, list) and expression[:1] == ["and"]:
        return tuple(_conditions(term)[0] for term in expression[1:] if term)
    return conditions.parse(expression)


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
