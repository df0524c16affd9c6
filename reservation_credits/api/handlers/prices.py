"""Units, rates, and flavors with their prices."""

import datetime as dt
from decimal import Decimal
from typing import Annotated

from msgspec import Meta

from reservation_credits.api import fields, views
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Paged, Schema, Time
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain import inventory, ledger, rates
from reservation_credits.domain.amounts import TICKS_PER_MINUTE, hours
from reservation_credits.domain.errors import InvalidInput, NotFound, Unpriced
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import FOREVER, HOUR, Span, moment_of
from reservation_credits.services.store import Page

routes = Routes()


class Unit(Schema, kw_only=True):
    name: fields.UnitName
    description: fields.Text = ""


class OneUnit(Schema):
    unit: Unit


class Units(View):
    units: list[Unit]


class NewRate(Schema, kw_only=True):
    unit: fields.Name
    amount: Annotated[float, Meta(ge=0, le=10**6)]
    resource_class: fields.ResourceClass | None = None
    flavor: fields.Name | None = None
    per: fields.Quantity = 1
    largest_share: bool = False
    start: Time | None = None
    end: Time | None = None


class CreateRate(Schema):
    rate: NewRate


class Rate(View):
    id: int
    resource_class: str | None
    flavor: str | None
    unit: str
    amount: float
    per: int
    largest_share: bool
    start: dt.datetime
    end: dt.datetime | None


class OneRate(View):
    rate: Rate


class Rates(View):
    rates: list[Rate]
    links: list[Link]


class SiteQuery(Schema, kw_only=True):
    site: fields.Name | None = None


class Flavor(View):
    id: str
    name: str
    site: str
    resources: dict[str, int]
    traits: list[str]
    cost_per_hour: dict[str, float] | None


class Flavors(View):
    flavors: list[Flavor]


@routes("GET", "/v1/units", "unit:list")
def list_units(call: Call) -> Units:
    units = call.use_cases.prices.units()
    return Units([Unit(name=unit.name, description=unit.description) for unit in units])


@routes("GET", "/v1/units/{name}", "unit:list")
def show_unit(call: Call, name: str) -> OneUnit:
    for unit in list_units(call).units:
        if unit.name == name:
            return OneUnit(unit)
    raise NotFound("unit", name)


@routes("POST", "/v1/units", "unit:create")
def create_unit(call: Call, body: OneUnit) -> OneUnit:
    call.use_cases.prices.add_unit(ledger.Unit(body.unit.name, body.unit.description))
    call.created("units", body.unit.name)
    return body


@routes("GET", "/v1/rates", "rate:list")
def list_rates(call: Call, query: Paged) -> Rates:
    def fetch(page: Page) -> list[rates.Rate]:
        if page.marker and not page.marker.isdecimal():
            raise InvalidInput("marker", "expected the id of a rate")
        visible = call.use_cases.prices.rates(flavor_viewer(call))
        return [rate for rate in visible if rate.id > int(page.marker or 0)]

    found, links = call.page(query, fetch, lambda rate: rate.id)
    return Rates([_rate(rate) for rate in found], links)


@routes("GET", "/v1/rates/{id}", "rate:list")
def show_rate(call: Call, rate_id: str) -> OneRate:
    for rate in call.use_cases.prices.rates(flavor_viewer(call)):
        if str(rate.id) == rate_id:
            return OneRate(_rate(rate))
    raise NotFound("rate", rate_id)


@routes("POST", "/v1/rates", "rate:create")
def create_rate(call: Call, body: CreateRate) -> OneRate:
    new = body.rate
    if (new.resource_class is None) == (new.flavor is None):
        raise InvalidInput("rate", "give either resource_class or flavor")
    if new.flavor and new.per != 1:
        raise InvalidInput("per", "it goes only with resource_class")
    if new.flavor and new.largest_share:
        raise InvalidInput("largest_share", "it goes only with resource_class")
    per_minute = Decimal(str(new.amount)) * TICKS_PER_MINUTE
    if per_minute % 1:
        raise InvalidInput("amount", "it can have six decimal places; use per for a smaller rate")
    start = call.use_cases.core.minute() if new.start is None else int(new.start)
    span = Span(start, FOREVER if new.end is None else int(new.end))
    rate = rates.Rate(
        new.unit,
        int(per_minute),
        span,
        new.resource_class,
        new.flavor,
        new.per,
        largest_share=new.largest_share,
    )
    rate = call.use_cases.prices.add_rate(call.identity.user_id, rate)
    call.created("rates", str(rate.id))
    return OneRate(_rate(rate))


@routes("GET", "/v1/flavors", "flavor:list")
def list_flavors(call: Call, query: SiteQuery) -> Flavors:
    viewer, now = flavor_viewer(call), call.use_cases.core.minute()
    return Flavors(
        [
            _flavor(flavor, site, now)
            for site in call.use_cases.advice.sites(query.site)
            for flavor in site.flavors_for(viewer)
        ]
    )


def flavor_viewer(call: Call) -> str | None:
    """The project whose flavors the caller may see, or None for all flavors."""
    return None if call.may("flavor:list_private") else call.identity.project_id or ""


def _rate(rate: rates.Rate) -> Rate:
    return Rate(
        rate.id,
        rate.resource_class,
        rate.flavor,
        rate.unit,
        hours(rate.per_minute * HOUR),
        rate.per,
        rate.largest_share,
        moment_of(rate.span.start),
        None if rate.span.end == FOREVER else moment_of(rate.span.end),
    )


def _flavor(flavor: inventory.Flavor, site: Site, now: int) -> Flavor:
    try:
        per_minute = site.tariff.per_minute(flavor.name, flavor.resources, now)
        cost = views.cost({unit: amount * HOUR for unit, amount in per_minute.items()})
    except Unpriced:
        cost = None
    return Flavor(flavor.id, flavor.name, site.name, {**flavor.resources}, [*flavor.traits], cost)
