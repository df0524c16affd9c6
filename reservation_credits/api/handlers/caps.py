"""Caps on users."""

import datetime as dt
from collections.abc import Sequence

from reservation_credits.api import fields
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Paged, Schema, Time
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain import caps
from reservation_credits.domain.amounts import hours, ticks
from reservation_credits.domain.spans import FOREVER, Span, moment_of

routes = Routes()


class NewCap(Schema, kw_only=True):
    user_id: fields.Name
    unit: fields.Name
    amount: fields.Hours
    project_id: fields.Name | None = None
    start: Time | None = None
    end: Time | None = None


class SetCap(Schema):
    cap: NewCap


class CapQuery(Paged, kw_only=True):
    project_id: fields.Name | None = None


class Cap(View):
    id: str
    project_id: str
    user_id: str
    user_name: str
    unit: str
    amount: float
    spent: float
    available: float
    start: dt.datetime | None
    end: dt.datetime | None


class OneCap(View):
    cap: Cap


class Caps(View):
    caps: list[Cap]
    links: list[Link]


@routes("POST", "/v1/caps", "cap:set")
def set_cap(call: Call, body: SetCap) -> OneCap:
    new = body.cap
    span = Span(int(new.start or 0), FOREVER if new.end is None else int(new.end))
    cap, is_new = call.use_cases.caps.set(
        call.project(new.project_id), new.user_id, new.unit, ticks(new.amount), span
    )
    call.created("caps", cap.id, is_new=is_new)
    return OneCap(*_caps(call, [cap]))


@routes("GET", "/v1/caps", "cap:get")
def list_caps(call: Call, query: CapQuery) -> Caps:
    project_id = call.project(query.project_id)
    found, links = call.page(
        query, lambda page: call.use_cases.caps.find(page, project_id=project_id), lambda c: c.id
    )
    return Caps(_caps(call, found), links)


@routes("GET", "/v1/caps/{id}", "cap:get")
def show_cap(call: Call, cap_id: str) -> OneCap:
    return OneCap(*_caps(call, [_permitted(call, cap_id)]))


@routes("DELETE", "/v1/caps/{id}", "cap:set")
def remove_cap(call: Call, cap_id: str) -> None:
    call.use_cases.caps.remove(_permitted(call, cap_id))


def _permitted(call: Call, cap_id: str) -> caps.Cap:
    cap = call.use_cases.caps.get(cap_id)
    call.require_on("cap", cap_id, cap.project_id)
    return cap


def _caps(call: Call, found: Sequence[caps.Cap]) -> list[Cap]:
    spent = call.use_cases.caps.spent(found)
    return [
        Cap(
            cap.id,
            cap.project_id,
            cap.user_id,
            cap.user_name,
            cap.unit,
            hours(cap.amount),
            hours(spent[cap.id]),
            hours(max(0, cap.amount - spent[cap.id])),
            moment_of(cap.span.start) if cap.span.start else None,
            None if cap.span.end == FOREVER else moment_of(cap.span.end),
        )
        for cap in found
    ]
