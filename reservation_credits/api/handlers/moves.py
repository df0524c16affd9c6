"""Transfers and corrections."""

from typing import Annotated

from msgspec import Meta

from reservation_credits.api import fields
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Schema
from reservation_credits.api.handlers.credit import OneGrant, grant_views, permitted_standing
from reservation_credits.api.routing import Routes
from reservation_credits.domain.amounts import ticks

routes = Routes()


class Transfer(Schema, kw_only=True):
    project_id: fields.Name
    amount: fields.SomeHours
    reason: fields.Name
    id: fields.Id | None = None


class CreateTransfer(Schema):
    transfer: Transfer


class Correction(Schema, kw_only=True):
    amount: Annotated[float, Meta(ge=-(10**10), le=10**10)]
    reason: fields.Name


class CreateCorrection(Schema):
    correction: Correction


@routes("POST", "/v1/grants/{id}/transfers", "grant:transfer")
def transfer(call: Call, grant_id: str, body: CreateTransfer) -> OneGrant:
    source, new = permitted_standing(call, grant_id).grant, body.transfer
    project_id = call.use_cases.projects.id_of(new.project_id)
    call.require(project_id)
    received_id, is_new = call.use_cases.moves.transfer(
        call.identity.user_id, source, project_id, ticks(new.amount), new.reason, new.id
    )
    call.created("grants", received_id, is_new=is_new)
    return _shown(call, received_id)


@routes("POST", "/v1/grants/{id}/corrections", "grant:correct")
def correct(call: Call, grant_id: str, body: CreateCorrection) -> OneGrant:
    grant, new = permitted_standing(call, grant_id).grant, body.correction
    call.use_cases.moves.correct(call.identity.user_id, grant, ticks(new.amount), new.reason)
    return _shown(call, grant_id)


def _shown(call: Call, grant_id: str) -> OneGrant:
    return OneGrant(*grant_views(call, [call.use_cases.credit.standing(grant_id)]))
