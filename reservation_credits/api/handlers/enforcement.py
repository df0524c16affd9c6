"""What Blazar calls: its enforcement hook, and this service's plugin."""

import contextlib
import hmac
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from reservation_credits.api import fields
from reservation_credits.api.call import Call
from reservation_credits.api.errors import HookRefusal
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import View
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


class PlacementQuestion(msgspec.Struct):
    """About a new reservation, by key and position, or about a changed one, by its id."""

    region_name: str | None
    lease_id: fields.Id
    key: fields.Id | None = None
    position: Annotated[int, msgspec.Meta(ge=0, lt=hook.MOST_RESERVATIONS)] = 0
    reservation_id: fields.Id | None = None


class Placement(View):
    hosts: dict[str, int]


@routes("POST", "/v1/enforcement/check-create", None)
def check_create(call: Call, body: Event) -> None:
    with _at_site(call, body.context.get("region_name")) as (site, _):
        call.use_cases.enforcement.check_create(site, hook.new_lease(body.context, body.lease))


@routes("POST", "/v1/enforcement/check-update", None)
def check_update(call: Call, body: UpdateEvent) -> None:
    with _at_site(call, body.context.get("region_name")) as (site, reader):
        now = call.use_cases.core.clock.time()
        update = hook.lease_update(reader, body.current_lease, body.lease, now)
        call.use_cases.enforcement.check_update(site, update)


@routes("POST", "/v1/enforcement/on-end", None)
def on_end(call: Call, body: EndEvent) -> None:
    with _at_site(call, body.context.get("region_name")) as (site, reader):
        lease = hook.stored_lease(reader, body.lease, call.use_cases.core.clock.time())
        call.use_cases.enforcement.on_end(site, lease)


@routes("GET", "/v1/enforcement/placement", None)
def check_reachable(call: Call) -> None:
    try:
        call.use_cases.sites.all()
    except Refusal as refusal:
        raise HookRefusal(str(refusal)) from refusal


@routes("POST", "/v1/enforcement/placement", None)
def show_placement(call: Call, body: PlacementQuestion) -> Placement:
    placements = call.use_cases.placements
    with _at_site(call, body.region_name) as (site, _):
        if body.reservation_id:
            return Placement({**placements.for_changed(site, body.lease_id, body.reservation_id)})
        return Placement({**placements.for_new(site, body.lease_id, body.key or "", body.position)})


@contextlib.contextmanager
def _at_site(call: Call, region: str | None) -> Iterator[tuple[str, LeaseReader]]:
    try:
        site = call.use_cases.enforcement.site_in(region)
        driver = call.use_cases.core.sites[site].driver
        assert isinstance(driver, BlazarSite)
        yield site, driver.reader
    except RecursionError:
        raise hook.Malformed("lease", "its properties are nested too deeply") from None
    except hook.Malformed:
        raise
    except Refusal as refusal:
        raise HookRefusal(str(refusal)) from refusal
