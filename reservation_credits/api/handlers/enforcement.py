"""Blazar's enforcement hook."""

import contextlib
import hmac
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from reservation_credits.api import fields
from reservation_credits.api.call import Call
from reservation_credits.api.errors import HookRefusal
from reservation_credits.api.routing import Routes
from reservation_credits.domain.errors import Refusal
from reservation_credits.sites.blazar import hook
from reservation_credits.sites.blazar.documents import LeaseReader
from reservation_credits.sites.blazar.site import BlazarSite

# Blazar describes a host in full for every instance that it plans to put there.
_LARGEST_BODY = 64 * 2**20


def _check_token(call: Call) -> None:
    expected = call.conf.enforcement.token
    given = call.request.environ.get("HTTP_X_AUTH_TOKEN", "").encode("latin-1")
    if not (expected and hmac.compare_digest(given, expected.encode())):
        raise HookRefusal("Blazar and the booking service do not share a token; ask an operator.")


routes = Routes(_check_token, _LARGEST_BODY)


class Event(msgspec.Struct):
    context: dict[str, Any]
    lease: dict[str, Any]


class StoredReservation(msgspec.Struct):
    id: fields.Id


class StoredLease(msgspec.Struct):
    """The parts of a lease that go into a booking just as they came."""

    name: Annotated[str, msgspec.Meta(max_length=255)] | None
    reservations: list[StoredReservation]


class UpdateEvent(Event):
    current_lease: dict[str, Any]

    def __post_init__(self) -> None:
        msgspec.convert(self.current_lease, StoredLease)


class EndEvent(Event):
    def __post_init__(self) -> None:
        msgspec.convert(self.lease, StoredLease)


@routes("POST", "/v1/enforcement/check-create", None)
def check_create(call: Call, body: Event) -> None:
    with _at_site(call, body) as (site, _):
        call.use_cases.enforcement.check_create(site, hook.new_lease(body.context, body.lease))


@routes("POST", "/v1/enforcement/check-update", None)
def check_update(call: Call, body: UpdateEvent) -> None:
    with _at_site(call, body) as (site, reader):
        now = call.use_cases.core.clock.time()
        update = hook.lease_update(reader, body.current_lease, body.lease, now)
        call.use_cases.enforcement.check_update(site, update)


@routes("POST", "/v1/enforcement/on-end", None)
def on_end(call: Call, body: EndEvent) -> None:
    with _at_site(call, body) as (site, reader):
        lease = hook.stored_lease(reader, body.lease, call.use_cases.core.clock.time())
        call.use_cases.enforcement.on_end(site, lease)


@contextlib.contextmanager
def _at_site(call: Call, event: Event) -> Iterator[tuple[str, LeaseReader]]:
    try:
        site = call.use_cases.enforcement.site_in(event.context.get("region_name"))
        driver = call.use_cases.core.sites[site].driver
        assert isinstance(driver, BlazarSite)
        yield site, driver.reader
    except RecursionError:
        raise hook.Malformed("lease", "its properties are nested too deeply") from None
    except hook.Malformed:
        raise
    except Refusal as refusal:
        raise HookRefusal(str(refusal)) from refusal
