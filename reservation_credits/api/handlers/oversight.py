"""For admins: hosts, maintenance windows and problems."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from reservation_credits.api import fields
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Paged, Schema, Time
from reservation_credits.api.handlers.capacity import SpanQuery
from reservation_credits.api.handlers.prices import SiteQuery
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain.inventory import MaintenanceWindow
from reservation_credits.domain.spans import Span, moment_of
from reservation_credits.services import oversight

routes = Routes()


class HostPeriod(View):
    start: dt.datetime
    end: dt.datetime
    free: dict[str, int]


class Host(View):
    id: str
    name: str
    site: str
    reservable: bool
    traits: list[str]
    properties: dict[str, str | int | float]
    capacity: dict[str, int]
    periods: list[HostPeriod]


class Hosts(View):
    hosts: list[Host]


class NewWindow(Schema, kw_only=True):
    hosts: Annotated[list[fields.Name], Meta(min_length=1)]
    end: Time
    start: Time | None = None
    site: fields.Name | None = None
    reason: fields.Text = ""


class CreateWindow(Schema):
    maintenance_window: NewWindow


class WindowQuery(Paged, kw_only=True):
    site: fields.Name | None = None


class Window(View):
    id: str
    site: str
    hosts: list[str]
    start: dt.datetime
    end: dt.datetime
    reason: str
    booking_ids: list[str]


class OneWindow(View):
    maintenance_window: Window


class Windows(View):
    maintenance_windows: list[Window]
    links: list[Link]


class Problem(View):
    kind: str
    site: str
    detail: str
    host: str | None
    start: dt.datetime
    end: dt.datetime
    booking_ids: list[str]


class Problems(View):
    problems: list[Problem]


@routes("GET", "/v1/hosts", "host:list")
def list_hosts(call: Call, query: SpanQuery) -> Hosts:
    core = call.use_cases.core
    span = query.span(core.minute())
    return Hosts(
        [
            Host(
                host.id,
                host.name,
                site.name,
                host.reservable,
                [*host.traits, *host.child_traits],
                {**host.properties},
                {name: resource.capacity for name, resource in host.resources.items()},
                [
                    HostPeriod(moment_of(part.start), moment_of(part.end), free)
                    for part, free in site.timeline.free_on(host, span)
                ],
            )
            for site in map(core.site, _site_names(call, query.site))
            for host in site.hosts.values()
        ]
    )


@routes("POST", "/v1/maintenance-windows", "maintenance:create")
def create_window(call: Call, body: CreateWindow) -> OneWindow:
    new, core = body.maintenance_window, call.use_cases.core
    span = Span(core.minute() if new.start is None else int(new.start), int(new.end))
    window = call.use_cases.maintenance.add(core.site_name(new.site), new.hosts, span, new.reason)
    call.created("maintenance-windows", window.id)
    return OneWindow(*_windows(call, [window]))


@routes("GET", "/v1/maintenance-windows", "maintenance:get")
def list_windows(call: Call, query: WindowQuery) -> Windows:
    found, links = call.page(
        query, lambda page: call.use_cases.maintenance.find(query.site, page), lambda each: each.id
    )
    return Windows(_windows(call, found), links)


@routes("GET", "/v1/maintenance-windows/{id}", "maintenance:get")
def show_window(call: Call, window_id: str) -> OneWindow:
    return OneWindow(*_windows(call, [call.use_cases.maintenance.get(window_id)]))


@routes("DELETE", "/v1/maintenance-windows/{id}", "maintenance:delete")
def delete_window(call: Call, window_id: str) -> None:
    call.use_cases.maintenance.remove(call.use_cases.maintenance.get(window_id))


@routes("GET", "/v1/problems", "problem:list")
def list_problems(call: Call, query: SiteQuery) -> Problems:
    return Problems(
        [
            Problem(
                each.kind,
                each.site,
                each.detail,
                each.host,
                moment_of(each.span.start),
                moment_of(each.span.end),
                each.booking_ids,
            )
            for site in _site_names(call, query.site)
            for each in oversight.problems(call.use_cases.core, site)
        ]
    )


def _site_names(call: Call, asked: str | None) -> list[str]:
    """Admins see disabled sites too."""
    if asked:
        return [call.use_cases.core.site_name(asked)]
    return [setup.name for setup, record in call.use_cases.sites.all() if record.synced_at]


def _windows(call: Call, windows: Sequence[MaintenanceWindow]) -> list[Window]:
    core = call.use_cases.core
    hit = call.use_cases.maintenance.bookings_hit(windows)
    sites = {window.site for window in windows} & core.sites.keys()
    names = {(s, host.id): host.name for s in sites for host in core.site(s).hosts.values()}
    return [
        Window(
            window.id,
            window.site,
            [names.get((window.site, host_id), host_id) for host_id in window.host_ids],
            moment_of(window.span.start),
            moment_of(window.span.end),
            window.reason,
            hit[window.id],
        )
        for window in windows
    ]
