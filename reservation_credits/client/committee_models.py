"""What the committee's calls take and return, under the API's own field names."""

from datetime import datetime
from typing import Literal, TypeAlias

from reservation_credits.client.models import HoursByUnit, Model, Number

Split: TypeAlias = Literal["quarters", "months"]
Step: TypeAlias = Literal["months", "quarters", "years"]
Breakdown: TypeAlias = Literal["project", "user", "site", "month"]


class ImportRow(Model, frozen=True, kw_only=True, omit_defaults=True):
    """One award. `row` is its place in the sheet, and `project_id` may be a name."""

    row: int
    project_id: str
    unit: str
    amount: Number
    start: datetime
    end: datetime
    reference: str = ""


class AwardTerms(Model, frozen=True):
    amount: Number
    start: datetime
    end: datetime


class ImportedRow(Model, frozen=True):
    row: int
    action: str
    project_id: str
    project_name: str
    unit: str
    amount: Number
    start: datetime
    end: datetime
    reference: str
    previous: AwardTerms | None
    grant_ids: list[str]


class GrantImport(Model, frozen=True):
    dry_run: bool
    rows: list[ImportedRow]


class Outcome(Model, frozen=True):
    """What became of the credit in one unit."""

    unit: str
    granted: Number
    used: Number
    reserved: Number
    expired: Number
    available: Number
    pace: float | None
    runs_out: datetime | None


class ProjectOutcome(Outcome, frozen=True):
    project_id: str
    project_name: str | None


class UserSpending(Model, frozen=True):
    project_id: str
    project_name: str | None
    user_id: str
    unit: str
    used: Number
    reserved: Number


class SiteSpending(Model, frozen=True):
    site: str
    unit: str
    used: Number
    reserved: Number


class MonthSpending(Model, frozen=True):
    month: str
    unit: str
    granted: Number
    used: Number
    reserved: Number
    expired: Number


class Report(Model, frozen=True):
    start: datetime
    end: datetime
    as_of: datetime
    totals: list[Outcome]
    projects: list[ProjectOutcome]
    users: list[UserSpending]
    sites: list[SiteSpending]
    months: list[MonthSpending]


class StatementLine(Model, frozen=True):
    id: int
    created_at: datetime
    unit: str
    kind: str
    amount: Number
    balance: Number
    reason: str
    actor: str
    grant_id: str
    booking_id: str | None


class SupplyPeriod(Model, frozen=True):
    unit: str
    start: datetime
    end: datetime
    supply: Number
    granted: Number
    granted_percent: Number | None
    after_cut: Number
    after_cut_percent: Number | None


class CutAward(Model, frozen=True):
    project_id: str
    project_name: str | None
    unit: str
    reference: str
    start: datetime
    end: datetime
    amount: Number
    after_cut: Number


class Supply(Model, frozen=True):
    periods: list[SupplyPeriod]
    awards: list[CutAward]


class CreditRequest(Model, frozen=True):
    id: str
    project_id: str
    project_name: str | None
    user_id: str
    status: str
    amounts: HoursByUnit
    granted: HoursByUnit
    start: datetime
    end: datetime
    justification: str
    seedcorn: bool
    grant_ids: list[str]
    reason: str
    decided_by: str | None
    decided_at: datetime | None
    created_at: datetime


class Cap(Model, frozen=True):
    id: str
    project_id: str
    user_id: str
    user_name: str
    unit: str
    amount: Number
    spent: Number
    available: Number
    start: datetime | None
    end: datetime | None
