"""Alternatives, the calendar of free capacity, and sites."""

import datetime as dt
from typing import Annotated

from msgspec import Meta

from reservation_credits.api import fields, views
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Schema, Time
from reservation_credits.api.handlers.prices import SiteQuery, flavor_viewer
from reservation_credits.api.items import Wanted
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Alternative, View
from reservation_credits.domain.errors import Blocked
from reservation_credits.domain.offers import OfferKind
from reservation_credits.domain.spans import DAY, Span, moment_of
from reservation_credits.services.requests import checked
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.store import SiteRecord

routes = Routes()


class Question(Wanted, kw_only=True):
    project_id: fields.Name | None = None
    kinds: Annotated[set[OfferKind], Meta(min_length=1)] | None = None
    ranking: fields.Name | None = None


class Requested(View):
    site: str
    start: dt.datetime
    end: dt.datetime
    cost: dict[str, float]
    fits: bool
    affordable: bool
    shortfall: dict[str, float]
    blocked_by: list[str]
    reason: str | None


class Answer(View):
    requested: Requested
    alternatives: list[Alternative]


class SpanQuery(SiteQuery, kw_only=True):
    start: Time | None = None
    end: Time | None = None

    def span(self, now: int) -> Span:
        """The past cannot be booked, and is left out."""
        start = max(int(self.start or 0), now)
        return checked(Span(start, start + 7 * DAY if self.end is None else int(self.end)), now)


class CalendarQuery(SpanQuery, kw_only=True):
    flavor: fields.Name | None = None
    step_minutes: fields.Duration | None = None


class Period(View):
    start: dt.datetime
    end: dt.datetime
    free: int


class Calendar(View):
    site: str
    flavor: str
    total: int
    periods: list[Period]


class Capacity(View):
    capacity: list[Calendar]


class Switch(Schema):
    enabled: bool


class UpdateSite(Schema):
    site: Switch


class Site(View):
    name: str
    driver: str
    enabled: bool
    synced_at: dt.datetime | None
    max_duration_minutes: int | None
    max_lead_minutes: int | None
    allowed_end_times: list[str]
    time_zone: str


class OneSite(View):
    site: Site


class Sites(View):
    sites: list[Site]


@routes("POST", "/v1/alternatives", "alternative:list")
def list_alternatives(call: Call, body: Question) -> Answer:
    project_id = call.project(body.project_id)
    quote = call.use_cases.advice.quote(
        project_id, body.request(), body.kinds, body.ranking, call.identity.user_id
    )
    verdict = quote.verdict
    requested = Requested(
        quote.site,
        moment_of(verdict.span.start),
        moment_of(verdict.span.end),
        views.cost(verdict.cost),
        verdict.slot is not None,
        not verdict.shortfall,
        views.cost(verdict.shortfall),
        [*verdict.blocked.blocked_by] if isinstance(verdict.blocked, Blocked) else [],
        str(verdict.blocked) if verdict.blocked else None,
    )
    return Answer(requested, [views.alternative(offer) for offer in quote.offers])


@routes("GET", "/v1/capacity", "capacity:get")
def show_capacity(call: Call, query: CalendarQuery) -> Capacity:
    span = query.span(call.use_cases.core.minute())
    calendars = call.use_cases.advice.calendars(
        flavor_viewer(call), query.site, query.flavor, span, query.step_minutes
    )
    return Capacity(
        [
            Calendar(
                each.site,
                each.flavor.name,
                each.total,
                [Period(moment_of(s.start), moment_of(s.end), free) for s, free in each.periods],
            )
            for each in calendars
        ]
    )


@routes("GET", "/v1/sites", "site:get")
def list_sites(call: Call) -> Sites:
    return Sites([_site(*pair) for pair in call.use_cases.sites.all()])


@routes("GET", "/v1/sites/{name}", "site:get")
def show_site(call: Call, name: str) -> OneSite:
    return OneSite(_site(*call.use_cases.sites.get(name)))


@routes("PATCH", "/v1/sites/{name}", "site:update")
def update_site(call: Call, name: str, body: UpdateSite) -> OneSite:
    call.use_cases.sites.set_enabled(name, body.site.enabled)
    return show_site(call, name)


def _site(setup: SiteSetup, record: SiteRecord) -> Site:
    rules = setup.rules
    return Site(
        setup.name,
        setup.driver.name,
        record.enabled,
        views.timestamp(record.synced_at) if record.synced_at else None,
        rules.max_duration,
        rules.max_lead,
        [f"{time:%H:%M}" for time in rules.end_times],
        rules.time_zone,
    )
