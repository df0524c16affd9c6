"""The parts of replies that several endpoints share."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

import msgspec

from reservation_credits.domain import conditions
from reservation_credits.domain.amounts import Cost, hours
from reservation_credits.domain.needs import Claim, Kind
from reservation_credits.domain.offers import Offer, OfferKind
from reservation_credits.domain.spans import moment_of

SERVICE_TYPE = "reservation-credits"
VERSIONS = ["1.0"]


class View(msgspec.Struct, gc=False):
    pass


class Link(View):
    rel: str
    href: str


class Alternative(View):
    kind: OfferKind
    site: str
    start: dt.datetime
    end: dt.datetime
    items: list[dict[str, Any]]
    cost: dict[str, float]
    affordable: bool


def cost(amounts: Cost) -> dict[str, float]:
    return {unit: hours(amount) for unit, amount in sorted(amounts.items())}


def timestamp(seconds: float) -> dt.datetime:
    return dt.datetime.fromtimestamp(int(seconds), dt.UTC)


def item(claim: Claim) -> dict[str, Any]:
    """An item in the form in which it can be asked for."""
    need = claim.need
    if need.kind is Kind.FLAVOR:
        affinity = {} if need.affinity is None else {"affinity": need.affinity}
        return {"flavor": need.flavor, "count": need.count, **affinity}
    wanted: Mapping[str, Any] = {
        "properties": conditions.expression(need.conditions),
        "traits": need.traits,
        "resources": need.resources,
    }
    size = (
        {"hosts": max(claim.count, need.count)} if need.kind is Kind.HOST else {"count": need.count}
    )
    return size | {key: value for key, value in wanted.items() if value}


def alternative(offer: Offer) -> Alternative:
    return Alternative(
        offer.kind,
        offer.site,
        moment_of(offer.span.start),
        moment_of(offer.span.end),
        [item(claim) for claim in offer.claims],
        cost(offer.cost),
        offer.affordable,
    )
