"""Requests for credit."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec import Meta

from reservation_credits.api import fields, views
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Schema, Time, minute
from reservation_credits.api.handlers.credit import ProjectQuery
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain.amounts import Cost, ticks
from reservation_credits.domain.credit_requests import CreditRequest, RequestStatus
from reservation_credits.domain.spans import moment_of

routes = Routes()


class NewRequest(Schema, kw_only=True):
    amounts: Annotated[dict[fields.UnitName, fields.SomeHours], Meta(min_length=1, max_length=32)]
    justification: fields.Prose
    project_id: fields.Name | None = None
    start: Time | None = None
    end: Time | None = None
    id: fields.Id | None = None


class CreateRequest(Schema):
    request: NewRequest


class Approval(Schema, kw_only=True):
    amounts: dict[fields.UnitName, fields.Hours] | None = None
    start: Time | None = None
    end: Time | None = None
    reason: fields.Text = ""


class Approve(Schema):
    approval: Approval


class Rejection(Schema, kw_only=True):
    reason: fields.Name


class Reject(Schema):
    rejection: Rejection


class RequestQuery(ProjectQuery, kw_only=True):
    status: RequestStatus | None = None


class Request(View):
    id: str
    project_id: str
    project_name: str | None
    user_id: str
    status: RequestStatus
    amounts: dict[str, float]
    granted: dict[str, float]
    start: dt.datetime
    end: dt.datetime
    justification: str
    seedcorn: bool
    grant_ids: list[str]
    reason: str
    decided_by: str | None
    decided_at: dt.datetime | None
    created_at: dt.datetime


class OneRequest(View):
    request: Request


class Requests(View):
    requests: list[Request]
    links: list[Link]


@routes("POST", "/v1/requests", "request:create")
def create_request(call: Call, body: CreateRequest) -> OneRequest:
    new = body.request
    # Looking the project up lets allocators see its name before it has had any credit.
    project_id = call.use_cases.projects.id_of(call.project(new.project_id))
    request, is_new = call.use_cases.credit_requests.create(
        call.identity.user_id,
        project_id,
        _cost(new.amounts),
        new.justification,
        minute(new.start),
        minute(new.end),
        new.id,
    )
    call.created("requests", request.id, is_new=is_new)
    return OneRequest(*_requests(call, [request]))


@routes("GET", "/v1/requests", "request:get")
def list_requests(call: Call, query: RequestQuery) -> Requests:
    project_id = call.project_or_widest(query.project_id, query.all_projects)
    status = query.status and query.status.value
    found, links = call.page(
        query,
        lambda page: call.use_cases.credit_requests.find(
            page, project_id=project_id, status=status
        ),
        lambda request: request.id,
    )
    return Requests(_requests(call, found), links)


@routes("GET", "/v1/requests/{id}", "request:get")
def show_request(call: Call, request_id: str) -> OneRequest:
    return OneRequest(*_requests(call, [_permitted(call, request_id)]))


@routes("POST", "/v1/requests/{id}/approval", "request:decide")
def approve_request(call: Call, request_id: str, body: Approve) -> OneRequest:
    approval = body.approval
    request = call.use_cases.credit_requests.approve(
        call.identity.user_id,
        _permitted(call, request_id).id,
        _cost(approval.amounts or {}),
        minute(approval.start),
        minute(approval.end),
        approval.reason,
    )
    return OneRequest(*_requests(call, [request]))


@routes("POST", "/v1/requests/{id}/rejection", "request:decide")
def reject_request(call: Call, request_id: str, body: Reject) -> OneRequest:
    request = call.use_cases.credit_requests.reject(
        call.identity.user_id, _permitted(call, request_id).id, body.rejection.reason
    )
    return OneRequest(*_requests(call, [request]))


def _permitted(call: Call, request_id: str) -> CreditRequest:
    request = call.use_cases.credit_requests.get(request_id)
    call.require_on("request", request_id, request.project_id, request.user_id)
    return request


def _cost(amounts: Mapping[str, float]) -> Cost:
    return {unit: ticks(amount) for unit, amount in amounts.items()}


def _requests(call: Call, requests: Sequence[CreditRequest]) -> list[Request]:
    names = call.project_names({request.project_id for request in requests})
    return [
        Request(
            request.id,
            request.project_id,
            names.get(request.project_id),
            request.user_id,
            request.status,
            views.cost(request.amounts),
            views.cost(request.granted),
            moment_of(request.span.start),
            moment_of(request.span.end),
            request.justification,
            request.is_seedcorn,
            [grant.id for grant in request.grants],
            request.reason,
            request.decided_by,
            None if request.decided_at is None else views.timestamp(request.decided_at),
            views.timestamp(request.created_at),
        )
        for request in requests
    ]
