"""Grants, balances and entries."""

import datetime as dt
from collections.abc import Sequence

from reservation_credits.api import fields, views
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Paged, Schema, Time, minute
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import Link, View
from reservation_credits.domain import ledger
from reservation_credits.domain.amounts import hours, ticks
from reservation_credits.domain.spans import moment_of
from reservation_credits.services.credit import GrantTerms
from reservation_credits.services.store import Page

routes = Routes()


class Terms(Schema, kw_only=True):
    amount: fields.Hours | None = None
    start: Time | None = None
    end: Time | None = None
    reference: fields.Text | None = None
    reason: fields.Text = ""

    def terms(self) -> GrantTerms:
        amount = None if self.amount is None else ticks(self.amount)
        return GrantTerms(amount, minute(self.start), minute(self.end), self.reference)


class NewGrant(Terms, kw_only=True):
    project_id: fields.Name
    unit: fields.Name
    amount: fields.SomeHours
    end: Time
    id: fields.Id | None = None


class CreateGrant(Schema):
    grant: NewGrant


class UpdateGrant(Schema):
    grant: Terms


class Revocation(Schema, kw_only=True):
    reason: fields.Text = ""


class ProjectQuery(Paged, kw_only=True):
    project_id: fields.Name | None = None
    all_projects: bool = False


class GrantQuery(ProjectQuery, kw_only=True):
    unit: fields.Name | None = None
    reference: fields.Text | None = None


class BalanceQuery(ProjectQuery, kw_only=True):
    at: Time | None = None


class EntryQuery(ProjectQuery, kw_only=True):
    unit: fields.Name | None = None
    grant_id: fields.Name | None = None
    booking_id: fields.Name | None = None
    since: Time | None = None
    until: Time | None = None


class Grant(View):
    id: str
    project_id: str
    project_name: str | None
    unit: str
    amount: float
    used: float
    reserved: float
    available: float
    start: dt.datetime
    end: dt.datetime
    reference: str
    status: str
    created_at: dt.datetime


class OneGrant(View):
    grant: Grant


class Grants(View):
    grants: list[Grant]
    links: list[Link]


class Balance(View):
    project_id: str
    project_name: str | None
    unit: str
    granted: float
    used: float
    reserved: float
    available: float


class Balances(View):
    balances: list[Balance]
    links: list[Link]


class Entry(View):
    id: int
    created_at: dt.datetime
    project_id: str
    unit: str
    kind: ledger.EntryKind
    amount: float
    grant_id: str
    booking_id: str | None
    start: dt.datetime | None
    end: dt.datetime | None
    actor: str
    reason: str


class Entries(View):
    entries: list[Entry]
    links: list[Link]


@routes("POST", "/v1/grants", "grant:create")
def create_grant(call: Call, body: CreateGrant) -> OneGrant:
    new = body.grant
    project_id = call.use_cases.projects.id_of(new.project_id)
    call.require(project_id)
    standing, is_new = call.use_cases.credit.grant(
        call.identity.user_id, project_id, new.unit, new.terms(), new.reason, new.id
    )
    call.created("grants", standing.grant.id, is_new=is_new)
    return OneGrant(*grant_views(call, [standing]))


@routes("GET", "/v1/grants", "grant:get")
def list_grants(call: Call, query: GrantQuery) -> Grants:
    project_id = call.project_or_widest(query.project_id, query.all_projects)
    standings, links = call.page(
        query,
        lambda page: call.use_cases.credit.standings(
            page, project_id=project_id, unit=query.unit, reference=query.reference
        ),
        lambda standing: standing.grant.id,
    )
    return Grants(grant_views(call, standings), links)


@routes("GET", "/v1/grants/{id}", "grant:get")
def show_grant(call: Call, grant_id: str) -> OneGrant:
    return OneGrant(*grant_views(call, [permitted_standing(call, grant_id)]))


@routes("PATCH", "/v1/grants/{id}", "grant:update")
def update_grant(call: Call, grant_id: str, body: UpdateGrant) -> OneGrant:
    standing = call.use_cases.credit.set_terms(
        call.identity.user_id,
        permitted_standing(call, grant_id).grant,
        body.grant.terms(),
        body.grant.reason,
    )
    return OneGrant(*grant_views(call, [standing]))


@routes("DELETE", "/v1/grants/{id}", "grant:revoke")
def revoke_grant(call: Call, grant_id: str, query: Revocation) -> None:
    grant = permitted_standing(call, grant_id).grant
    call.use_cases.credit.revoke(call.identity.user_id, grant, query.reason)


@routes("GET", "/v1/balances", "balance:list")
def list_balances(call: Call, query: BalanceQuery) -> Balances:
    project_id = call.project_or_all(query.project_id, query.all_projects)

    def fetch(page: Page) -> list[ledger.Balance]:
        found = call.use_cases.credit.balances(project_id, minute(query.at))
        after = page.marker.rpartition("/")[::2] if page.marker else ()
        return [balance for balance in found if (balance.project_id, balance.unit) > after]

    balances, links = call.page(query, fetch, lambda b: f"{b.project_id}/{b.unit}")
    names = call.project_names({balance.project_id for balance in balances})
    shown = [
        Balance(
            b.project_id,
            names.get(b.project_id),
            b.unit,
            *map(hours, (b.granted, b.used, b.reserved, b.available)),
        )
        for b in balances
    ]
    return Balances(shown, links)


@routes("GET", "/v1/entries", "entry:list")
def list_entries(call: Call, query: EntryQuery) -> Entries:
    project_id = call.project_or_all(query.project_id, query.all_projects)
    since, until = (None if time is None else time * 60 for time in (query.since, query.until))
    filters = {"unit": query.unit, "grant_id": query.grant_id, "booking_id": query.booking_id}
    entries, links = call.page(
        query,
        lambda page: call.use_cases.credit.entries(
            page, since, until, project_id=project_id, **filters
        ),
        lambda entry: entry.id,
    )
    return Entries([_entry(entry) for entry in entries], links)


def permitted_standing(call: Call, grant_id: str) -> ledger.Standing:
    standing = call.use_cases.credit.standing(grant_id)
    call.require_on("grant", grant_id, standing.grant.project_id)
    return standing


def grant_views(call: Call, standings: Sequence[ledger.Standing]) -> list[Grant]:
    names = call.project_names({standing.grant.project_id for standing in standings})
    now = call.use_cases.core.minute()
    return [
        Grant(
            grant.id,
            grant.project_id,
            names.get(grant.project_id),
            grant.unit,
            hours(grant.amount),
            hours(standing.used),
            hours(standing.reserved),
            hours(grant.available),
            moment_of(grant.span.start),
            moment_of(grant.span.end),
            grant.reference,
            grant.status(now),
            views.timestamp(grant.created_at),
        )
        for standing in standings
        if (grant := standing.grant)
    ]


def _entry(entry: ledger.Entry) -> Entry:
    return Entry(
        entry.id,
        views.timestamp(entry.created_at),
        entry.project_id,
        entry.unit,
        entry.kind,
        hours(entry.amount),
        entry.grant_id,
        entry.booking_id,
        moment_of(entry.span.start) if entry.span else None,
        moment_of(entry.span.end) if entry.span else None,
        entry.actor,
        entry.reason,
    )
