"""Reading what Blazar sends to its enforcement hook."""

import contextlib
from collections.abc import Iterator

from reservation_credits.domain.errors import Conflict, InvalidInput
from reservation_credits.domain.leases import Lease
from reservation_credits.domain.needs import Kind
from reservation_credits.domain.spans import Span
from reservation_credits.services.direct import LeaseUpdate, NewLease
from reservation_credits.sites.blazar import documents
from reservation_credits.sites.blazar.documents import SECRET_KEY, Document, LeaseReader

MOST_RESERVATIONS = 256
_LONGEST_NAME = 80
# Blazar stores these if a user sends them, and they decide who is charged, and whether.
_NOT_FOR_USERS = ("created_at", "updated_at")
_NOT_FOR_UPDATES = (*_NOT_FOR_USERS, "id", "project_id", "user_id", "status", "events")


class Malformed(InvalidInput):
    pass


def new_lease(context: Document, lease: Document) -> NewLease:
    with _reading():
        _forbid(lease, _NOT_FOR_USERS)
        if len(lease["reservations"]) > MOST_RESERVATIONS:
            raise Conflict(f"A lease can have at most {MOST_RESERVATIONS} reservations.")
        if len(str(lease.get("name", ""))) > _LONGEST_NAME:
            raise Conflict(f"A lease's name can have at most {_LONGEST_NAME} characters.")
        needs = map(documents.requested_need, lease["reservations"])
        return NewLease(
            _id(context["project_id"]),
            _id(context["user_id"]),
            documents.text(lease.get("name", "")),
            _span(lease),
            tuple(need for need in needs if need),
            _optional(lease, "id"),
            _optional(lease, SECRET_KEY),
            _plugin_key(lease),
        )


def lease_update(
    reader: LeaseReader, current: Document, change: Document, now: float
) -> LeaseUpdate:
    """A change has only the reservations, and only the fields, that the user sent."""
    lease = stored_lease(reader, current, now)
    with _reading():
        _forbid(change, _NOT_FOR_UPDATES)
        sent = {each["id"]: each for each in change.get("reservations", ())}
        merged = ({**each, **sent.get(each["id"], {})} for each in current["reservations"])
        needs = {each["id"]: need for each in merged if (need := reader.stored_need(each))}
        span = _span({**current, **change})
        if span.start == documents.minute(current["start_date"]):
            span = Span(lease.span.start, span.end)
        return LeaseUpdate(lease, span, needs, _optional(change, SECRET_KEY))


def stored_lease(reader: LeaseReader, lease: Document, now: float) -> Lease:
    """The hook names each host once, and may show the hosts of another reservation."""
    with _reading():
        hosts = {}
        for each in lease["reservations"]:
            ids = [str(host["id"]) for host in each.get("allocations", ()) if host]
            count = int(each.get("amount", len(ids)))
            hosts[each["id"]] = {
                id_: share
                for n, id_ in enumerate(ids)
                if (share := count // len(ids) + (n < count % len(ids)))
            }
        for key in ("id", "project_id", "user_id"):
            _id(lease[key])
        return reader.lease(lease, hosts, now)


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except KeyError as missing:
        raise Malformed("lease", f"{missing} is missing") from None
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise Malformed("lease", str(error)) from None


def _plugin_key(lease: Document) -> str | None:
    """The plugin shows the hook a key where Blazar's own would show its first choice of hosts."""
    flavors = (each for each in lease["reservations"] if each["resource_type"] == Kind.FLAVOR)
    hosts = (host for each in flavors for host in each.get("allocations", ()))
    return _optional(next(hosts, {}), "reservation_credits_key")


def _forbid(lease: Document, keys: tuple[str, ...]) -> None:
    if sent := [key for key in keys if key in lease]:
        raise Conflict(f"A lease's {sent[0]} cannot be set; leave it out.")


def _span(lease: Document) -> Span:
    return Span(documents.minute(lease["start_date"]), documents.minute(lease["end_date"]))


def _optional(lease: Document, key: str) -> str | None:
    return None if lease.get(key) is None else documents.text(lease[key])


def _id(value: object) -> str:
    if not (isinstance(value, str) and value.isprintable() and 0 < len(value) <= 64):
        raise ValueError("an id must be text of at most 64 characters")
    return value
