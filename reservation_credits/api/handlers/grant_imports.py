"""Importing awards."""

import datetime as dt
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from reservation_credits.api import fields
from reservation_credits.api.call import Call
from reservation_credits.api.fields import Schema, Time
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import View
from reservation_credits.domain.amounts import hours, ticks
from reservation_credits.domain.awards import Terms
from reservation_credits.domain.errors import BadRow, InvalidInput
from reservation_credits.domain.importing import Action
from reservation_credits.domain.months import MONTHS_IN
from reservation_credits.domain.spans import Span, moment_of
from reservation_credits.services.grant_import import Imported, Row

routes = Routes(largest_body=64 * 2**20)


class Numbered(msgspec.Struct):
    row: fields.Quantity


class NewRow(Schema, kw_only=True):
    row: fields.Quantity
    project_id: fields.Name
    unit: fields.Name
    amount: fields.Hours
    start: Time
    end: Time
    reference: fields.Text | None = None


class NewImport(Schema, kw_only=True):
    # Each row is decoded by itself, so that one bad row does not hide the rest.
    rows: Annotated[list[msgspec.Raw], Meta(max_length=100_000)]
    dry_run: bool = False
    reason: fields.Text = ""
    split: Literal["quarters", "months"] | None = None
    carry_over_percent: Annotated[int, Meta(ge=0, le=100)] | None = None


class CreateImport(Schema):
    grant_import: NewImport


class Previous(View):
    amount: float
    start: dt.datetime
    end: dt.datetime


class ImportedRow(View):
    row: int
    action: Action
    project_id: str
    project_name: str
    unit: str
    amount: float
    start: dt.datetime
    end: dt.datetime
    reference: str
    previous: Previous | None
    grant_ids: list[str]


class GrantImport(View):
    dry_run: bool
    rows: list[ImportedRow]


class OneImport(View):
    grant_import: GrantImport


_decode_row = msgspec.json.Decoder(NewRow, dec_hook=fields.decode).decode


@routes("POST", "/v1/grant-imports", "grant:import")
def import_grants(call: Call, body: CreateImport) -> OneImport:
    call.require(None)
    new = body.grant_import
    if new.carry_over_percent and not new.split:
        raise InvalidInput("carry_over_percent", "it needs split")
    rows, unreadable = [], []
    for position, raw in enumerate(new.rows, 1):
        try:
            rows.append(_row(_decode_row(raw), new))
        except msgspec.ValidationError as error:
            invalid = fields.invalid(error)
            field = "row" if invalid.field == "request" else invalid.field
            unreadable.append(BadRow(_number(raw, position), field, invalid.problem))
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            unreadable.append(BadRow(position, "row", "it is not JSON"))
    done = call.use_cases.grant_import.run(
        call.identity.user_id, rows, new.reason, dry_run=new.dry_run, unreadable=unreadable
    )
    return OneImport(GrantImport(new.dry_run, [_imported(each) for each in done]))


def _row(row: NewRow, new: NewImport) -> Row:
    terms = Terms(
        row.project_id,
        row.unit,
        ticks(row.amount),
        Span(int(row.start), int(row.end)),
        (row.reference or "").strip(),
        MONTHS_IN[new.split] if new.split else None,
        new.carry_over_percent,
    )
    return Row(row.row, terms)


def _number(raw: msgspec.Raw, position: int) -> int:
    try:
        return msgspec.json.decode(raw, type=Numbered).row
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return position


def _imported(imported: Imported) -> ImportedRow:
    step = imported.step
    return ImportedRow(
        imported.number,
        step.action,
        imported.project.id,
        imported.project.name,
        step.terms.unit,
        *_figures(step.terms),
        step.terms.reference,
        Previous(*_figures(step.previous)) if step.previous else None,
        step.grant_ids,
    )


def _figures(terms: Terms) -> tuple[float, dt.datetime, dt.datetime]:
    return hours(terms.amount), moment_of(terms.span.start), moment_of(terms.span.end)
