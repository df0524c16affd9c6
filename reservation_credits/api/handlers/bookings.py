"""Bookings."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any

from reservation_credits.api import fields, views
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Paged, Schema, Time, minute
from reservation_credits.api.items import Items, Wanted, needs_of
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain import bookings
from reservation_credits.domain.bookings import Origin, Status
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.inventory import Host
from reservation_credits.domain.needs import Kind
from reservation_credits.domain.spans import moment_of
from reservation_credits.services.requests import Amendment

routes = Routes()


class NewBooking(Wanted, kw_only=True):
    id: fields.Id | None = None
    name: fields.Text = ""


class CreateBooking(Schema):
    booking: NewBooking


class Changes(Schema, kw_only=True):
    name: fields.Text | None = None
    start: Time | None = None
    end: Time | None = None
    duration_minutes: fields.Duration | None = None
    items: Items | None = None


class UpdateBooking(Schema):
    booking: Changes


class BookingQuery(Paged, kw_only=True):
    project_id: fields.Name | None = None
    all_projects: bool = False
    site: fields.Name | None = None
    name: fields.Text | None = None
    lease_id: fields.Name | None = None
    status: fields.Name | None = None


class Booking(View):
    id: str
    name: str
    project_id: str
    user_id: str
    site: str
    status: Status
    status_reason: str | None
    start: dt.datetime
    end: dt.datetime
    cost: dict[str, float]
    lease_ids: list[str]
    items: list[dict[str, Any]]
    origin: Origin
    created_at: dt.datetime
    updated_at: dt.datetime


class OneBooking(View):
    booking: Booking


class Bookings(View):
    bookings: list[Booking]
    links: list[Link]


class Extension(View):
    end: dt.datetime
    fits_until: dt.datetime
    latest_end: dt.datetime
    cost: dict[str, float]
    limited_by: str


class OneExtension(View):
    extension: Extension


@routes("POST", "/v1/bookings", "booking:create")
def create_booking(call: Call, body: CreateBooking) -> OneBooking:
    new = body.booking
    if call.identity.project_id is None:
        raise InvalidInput("token", "a booking is made in the token's project, and it has none")
    booking, is_new = call.use_cases.bookings.create(call.caller, new.request(), new.name, new.id)
    call.created("bookings", booking.id, is_new=is_new)
    return OneBooking(*_bookings(call, [booking]))


@routes("GET", "/v1/bookings", "booking:get")
def list_bookings(call: Call, query: BookingQuery) -> Bookings:
    project_id = call.project_or_all(query.project_id, query.all_projects)
    try:
        statuses = [Status(name) for name in query.status.split(",")] if query.status else []
    except ValueError:
        raise InvalidInput("status", f"expected some of {', '.join(Status)}") from None
    filters = {"site": query.site, "name": query.name, "lease_id": query.lease_id}
    found, links = call.page(
        query,
        lambda page: call.use_cases.bookings.find(page, statuses, project_id=project_id, **filters),
        lambda booking: booking.id,
    )
    return Bookings(_bookings(call, found), links)


@routes("GET", "/v1/bookings/{id}", "booking:get")
def show_booking(call: Call, booking_id: str) -> OneBooking:
    return OneBooking(*_bookings(call, [_stored(call, booking_id)]))


@routes("PATCH", "/v1/bookings/{id}", "booking:update")
def update_booking(call: Call, booking_id: str, body: UpdateBooking) -> OneBooking:
    booking, changes = _stored(call, booking_id), body.booking
    amendment = Amendment(
        changes.name,
        minute(changes.start),
        minute(changes.end),
        changes.duration_minutes,
        needs_of(changes.items) if changes.items else None,
    )
    changed = call.use_cases.bookings.change(call.caller, booking, amendment)
    return OneBooking(*_bookings(call, [changed]))


@routes("DELETE", "/v1/bookings/{id}", "booking:cancel")
def cancel_booking(call: Call, booking_id: str) -> None:
    call.use_cases.bookings.cancel(call.caller, _stored(call, booking_id))


@routes("GET", "/v1/bookings/{id}/extension", "booking:get")
def show_extension(call: Call, booking_id: str) -> OneExtension:
    found = call.use_cases.advice.extension(_stored(call, booking_id).id)
    end, fits_until, latest_end = map(moment_of, (found.end, found.fits_until, found.latest_end))
    cost = views.cost(found.cost)
    return OneExtension(Extension(end, fits_until, latest_end, cost, found.limited_by))


def _stored(call: Call, booking_id: str) -> bookings.Booking:
    booking = call.use_cases.bookings.get(booking_id)
    call.require_on("booking", booking_id, booking.project_id, booking.user_id)
    return booking


def _bookings(call: Call, found: Sequence[bookings.Booking]) -> list[Booking]:
    core = call.use_cases.core
    sites = {b.site for b in found} & core.sites.keys() if call.may("host:list") else set()
    hosts = {name: core.site(name).hosts for name in sites}
    return [
        Booking(
            booking.id,
            booking.name,
            booking.project_id,
            booking.user_id,
            booking.site,
            booking.status,
            booking.status_reason or None,
            moment_of(booking.span.start),
            moment_of(booking.span.end),
            views.cost(booking.cost),
            booking.lease_ids,
            [_item(item, hosts.get(booking.site)) for item in booking.shown_items],
            booking.origin,
            views.timestamp(booking.created_at),
            views.timestamp(booking.updated_at),
        )
        for booking in found
    ]


def _item(item: bookings.Item, hosts: Mapping[str, Host] | None) -> dict[str, Any]:
    shown = views.item(item.claim)
    shown["start"], shown["end"] = moment_of(item.claim.span.start), moment_of(item.claim.span.end)
    shown["reservation_id"] = item.reservation_id
    if item.claim.need.kind is not Kind.HOST:
        # Blazar gives a reservation's private flavor the reservation's id.
        shown["reserved_flavor_id"] = item.reservation_id
    if hosts is not None:
        shown["host_names"] = [hosts[id_].name if id_ in hosts else id_ for id_ in item.claim.hosts]
    return shown
