"""The three reads of Azimuth's quota page, which expects one current allocation for a project."""

import datetime as dt
import hmac
import math

from reservation_credits.api.call import Call
from reservation_credits.api.errors import HttpRefusal
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import View
from reservation_credits.domain.amounts import hours
from reservation_credits.domain.spans import moment_of


def _check_token(call: Call) -> None:
    if not (expected := call.conf.azimuth.token):
        raise HttpRefusal(404, "not_found", "This is off until [azimuth] token is set.")
    scheme, _, given = call.request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    matches = hmac.compare_digest(given.encode("latin-1"), expected.encode())
    if scheme.lower() != "bearer" or not matches:
        challenge = {"WWW-Authenticate": "Bearer"}
        raise HttpRefusal(401, "unauthorized", "The request needs its bearer token.", challenge)


routes = Routes(_check_token)


class Account(View):
    project_id: str
    account: str


class Allocation(View):
    id: str
    account: str
    start: dt.datetime
    end: dt.datetime


class ResourceClass(View):
    name: str


class Resource(View):
    resource_class: ResourceClass
    allocated_resource_hours: int
    resource_hours: float


@routes("GET", "/azimuth/resource_provider_account", None)
def list_accounts(call: Call) -> list[Account]:
    return [Account(project_id, project_id) for project_id in call.use_cases.projects.names(None)]


@routes("GET", "/azimuth/allocation", None)
def list_allocations(call: Call) -> list[Allocation]:
    return [
        Allocation(project_id, project_id, moment_of(span.start), moment_of(span.end))
        for project_id, span in call.use_cases.credit.current_periods().items()
    ]


@routes("GET", "/azimuth/allocation/{id}/resources", None)
def list_resources(call: Call, project_id: str) -> list[Resource]:
    """Azimuth adds " hours" to the name, and blocks every platform if a remainder is negative."""
    return [
        Resource(
            ResourceClass(balance.unit.removesuffix("-hours").upper()),
            math.ceil(hours(balance.granted)),
            hours(max(balance.available, 0)),
        )
        for balance in call.use_cases.credit.balances(project_id)
    ]
