"""The schema. Minutes and seconds count from the epoch in UTC, and amounts are in ticks."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows by itself only for a plain INTEGER.
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Document = sa.Text().with_variant(mysql.LONGTEXT(), "mysql", "mariadb")
Id = sa.String(64)
Name = sa.String(255)
Minute = sa.BigInteger()
Ticks = sa.BigInteger()
Seconds = sa.Double[float]()


def _table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    """MariaDB's other collations ignore case, or at least trailing spaces."""
    return sa.Table(
        name, metadata, *parts, mysql_charset="utf8mb4", mysql_collate="utf8mb4_nopad_bin"
    )


def _required(name: str, *details: Any) -> sa.Column[Any]:
    return sa.Column(name, *details, nullable=False)


def _order() -> sa.Column[int]:
    """Lists are in order of creation, whatever ids their clients choose."""
    return sa.Column("seq", Serial, primary_key=True)


units = _table("units", sa.Column("name", Id, primary_key=True), _required("description", Name))

projects = _table("projects", sa.Column("id", Name, primary_key=True), _required("name", Name))

rates = _table(
    "rates",
    sa.Column("id", Serial, primary_key=True),
    sa.Column("resource_class", Name),
    sa.Column("flavor", Name),
    _required("unit", Id, sa.ForeignKey("units.name")),
    _required("per_minute", Ticks),
    _required("per", sa.BigInteger()),
    _required("start_minute", Minute),
    _required("end_minute", Minute),
    _required("actor", Name),
    _required("created_at", Seconds),
    _required("largest_share", sa.Boolean()),
)

grants = _table(
    "grants",
    _order(),
    _required("id", Id),
    _required("project_id", Name),
    _required("unit", Id, sa.ForeignKey("units.name")),
    _required("start_minute", Minute),
    _required("end_minute", Minute),
    _required("amount", Ticks),
    _required("held", Ticks),
    _required("charged", Ticks),
    _required("reference", Name),
    _required("revoked", sa.Boolean()),
    _required("is_debt", sa.Boolean()),
    _required("fingerprint", Id),
    _required("created_at", Seconds),
    _required("generation", sa.BigInteger()),
    _required("moved", Ticks),
    _required("award_id", Id),
    _required("part_months", sa.Integer()),
    _required("carry_over_percent", sa.Integer()),
    _required("carried", sa.Boolean()),
    sa.UniqueConstraint("id"),
    sa.Index(None, "project_id", "end_minute"),
)

entries = _table(
    "entries",
    sa.Column("id", Serial, primary_key=True),
    _required("project_id", Name),
    _required("unit", Id),
    _required("grant_id", Id, sa.ForeignKey("grants.id")),
    _required("kind", sa.String(16)),
    _required("amount", Ticks),
    _required("actor", Name),
    _required("reason", Name),
    _required("created_at", Seconds),
    sa.Column("booking_id", Id),
    sa.Column("start_minute", Minute),
    sa.Column("end_minute", Minute),
    sa.Column("per_minute", Ticks),
    sa.Column("user_id", Name),
    sa.Column("site", Id),
    sa.Index(None, "project_id", "id"),
    sa.Index(None, "booking_id"),
    sa.Index(None, "grant_id", "end_minute", "start_minute", "per_minute"),
    sa.Index(
        "ix_entries_spending",
        *("project_id", "unit", "user_id", "site", "end_minute", "start_minute", "per_minute"),
    ),
)

caps = _table(
    "caps",
    _order(),
    _required("id", Id),
    _required("project_id", Name),
    _required("user_id", Name),
    _required("user_name", Name),
    _required("unit", Id, sa.ForeignKey("units.name")),
    _required("amount", Ticks),
    _required("start_minute", Minute),
    _required("end_minute", Minute),
    sa.UniqueConstraint("id"),
    sa.Index(None, "project_id", "user_id"),
)

credit_requests = _table(
    "credit_requests",
    _order(),
    _required("id", Id),
    _required("project_id", Name),
    _required("status", sa.String(16)),
    sa.Column("seedcorn_of", Name),  # the project, if this was its one seedcorn request
    _required("document", Document),
    sa.UniqueConstraint("id"),
    sa.UniqueConstraint("seedcorn_of"),
    sa.Index(None, "project_id", "seq"),
)

alerts = _table(
    "alerts",
    _order(),
    _required("id", Id),
    _required("project_id", Name),
    _required("unit", Id),
    _required("kind", sa.String(16)),
    _required("level", sa.Integer()),
    _required("end_minute", Minute),
    _required("granted", sa.String(32)),  # in digits, since a sum of grants can pass 64 bits
    _required("spent", sa.String(32)),
    _required("mail_due", sa.Boolean()),
    sa.UniqueConstraint("id"),
    sa.Index(None, "end_minute"),
)

sites = _table(
    "sites",
    sa.Column("name", Id, primary_key=True),
    _required("enabled", sa.Boolean()),
    _required("generation", sa.BigInteger()),
    _required("setup_generation", sa.BigInteger()),
    _required("installed_at", Seconds),
    sa.Column("synced_at", Seconds),
    sa.Column("hook_heard_at", Seconds),
    sa.Column("notification_heard_at", Seconds),
)

# A site's hosts and flavors are only ever read and replaced together.
inventories = _table(
    "inventories",
    sa.Column("site", Id, sa.ForeignKey("sites.name"), primary_key=True),
    _required("document", Document),
)

maintenance_windows = _table(
    "maintenance_windows",
    _order(),
    _required("id", Id),
    _required("site", Id, sa.ForeignKey("sites.name")),
    _required("host_ids", Document),
    _required("start_minute", Minute),
    _required("end_minute", Minute),
    _required("reason", Name),
    sa.UniqueConstraint("id"),
)

# The document is the booking. The other columns repeat parts of it, to be searched by.
bookings = _table(
    "bookings",
    _order(),
    _required("id", Id),
    _required("site", Id, sa.ForeignKey("sites.name")),
    _required("project_id", Name),
    _required("user_id", Name),
    _required("name", Name),
    _required("origin", sa.String(16)),
    _required("status", sa.String(16)),
    _required("start_minute", Minute),
    _required("end_minute", Minute),
    sa.Column("trouble", sa.String(16)),
    sa.Column("due", Seconds),
    _required("generation", sa.BigInteger()),
    _required("unsettled", sa.Boolean()),
    sa.Column("claims", Document),
    _required("document", Document),
    sa.UniqueConstraint("id"),
    sa.Index(None, "site", "generation"),
    sa.Index(None, "site", "due"),
    sa.Index(None, "project_id", "seq"),
)

# Every lease that a booking has had, or was about to have.
leases = _table(
    "leases",
    sa.Column("lease_id", Id, primary_key=True),
    sa.Column("booking_id", Id, sa.ForeignKey("bookings.id"), primary_key=True),
    sa.Index(None, "booking_id"),
)
