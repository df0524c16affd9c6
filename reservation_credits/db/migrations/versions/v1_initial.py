"""The first schema, with the default units and rates."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "1"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
DOCUMENT = sa.Text().with_variant(mysql.LONGTEXT(), "mysql", "mariadb")

UNITS = {"cpu-hours": "One core for one hour", "gpu-hours": "One GPU for one hour"}
RATES = [
    ("VCPU", "cpu-hours", 1),
    ("PCPU", "cpu-hours", 1),
    ("MEMORY_MB", "cpu-hours", 0),
    ("DISK_GB", "cpu-hours", 0),
    ("VGPU", "gpu-hours", 1),
    ("PGPU", "gpu-hours", 1),
    ("CUSTOM_GPU", "gpu-hours", 1),
]
TICKS_PER_MINUTE = 1_000_000
FOREVER = 4_223_371_679


def upgrade() -> None:
    # MariaDB and MySQL have their own names for the collation that compares text exactly.
    is_mariadb = getattr(op.get_bind().dialect, "is_mariadb", False)
    collation = "utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin"
    options: dict[str, Any] = {"mysql_charset": "utf8mb4", "mysql_collate": collation}
    op.create_table(
        "projects",
        sa.Column("id", sa.String(255), nullable=False),
        sa.Column("name", sa.String(255), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        **options,
    )
    op.create_table(
        "sites",
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("setup_generation", sa.BigInteger(), nullable=False),
        sa.Column("installed_at", sa.Double(), nullable=False),
        sa.Column("synced_at", sa.Double()),
        sa.Column("hook_heard_at", sa.Double()),
        sa.Column("notification_heard_at", sa.Double()),
        sa.PrimaryKeyConstraint("name"),
        **options,
    )
    units = op.create_table(
        "units",
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("description", sa.String(255), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        **options,
    )
    op.create_table(
        "bookings",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("site", sa.String(64), nullable=False),
        sa.Column("project_id", sa.String(255), nullable=False),
        sa.Column("user_id", sa.String(255), nullable=False),
        sa.Column("name", sa.String(255), nullable=False),
        sa.Column("origin", sa.String(16), nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("start_minute", sa.BigInteger(), nullable=False),
        sa.Column("end_minute", sa.BigInteger(), nullable=False),
        sa.Column("trouble", sa.String(16)),
        sa.Column("due", sa.Double()),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("unsettled", sa.Boolean(), nullable=False),
        sa.Column("claims", DOCUMENT),
        sa.Column("document", DOCUMENT, nullable=False),
        sa.ForeignKeyConstraint(["site"], ["sites.name"], name="fk_bookings_site"),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id", name="uq_bookings_id"),
        **options,
    )
    op.create_index("ix_bookings_project_id_seq", "bookings", ["project_id", "seq"])
    op.create_index("ix_bookings_site_due", "bookings", ["site", "due"])
    op.create_index("ix_bookings_site_generation", "bookings", ["site", "generation"])
    op.create_table(
        "grants",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("project_id", sa.String(255), nullable=False),
        sa.Column("unit", sa.String(64), nullable=False),
        sa.Column("start_minute", sa.BigInteger(), nullable=False),
        sa.Column("end_minute", sa.BigInteger(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("held", sa.BigInteger(), nullable=False),
        sa.Column("charged", sa.BigInteger(), nullable=False),
        sa.Column("reference", sa.String(255), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("is_debt", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.String(64), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("moved", sa.BigInteger(), nullable=False),
        sa.Column("award_id", sa.String(64), nullable=False),
        sa.Column("part_months", sa.Integer(), nullable=False),
        sa.Column("carry_over_percent", sa.Integer(), nullable=False),
        sa.Column("carried", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["unit"], ["units.name"], name="fk_grants_unit"),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id", name="uq_grants_id"),
        **options,
    )
    op.create_index("ix_grants_project_id_end_minute", "grants", ["project_id", "end_minute"])
    op.create_table(
        "inventories",
        sa.Column("site", sa.String(64), nullable=False),
        sa.Column("document", DOCUMENT, nullable=False),
        sa.ForeignKeyConstraint(["site"], ["sites.name"], name="fk_inventories_site"),
        sa.PrimaryKeyConstraint("site"),
        **options,
    )
    op.create_table(
        "maintenance_windows",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("site", sa.String(64), nullable=False),
        sa.Column("host_ids", DOCUMENT, nullable=False),
        sa.Column("start_minute", sa.BigInteger(), nullable=False),
        sa.Column("end_minute", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.String(255), nullable=False),
        sa.ForeignKeyConstraint(["site"], ["sites.name"], name="fk_maintenance_windows_site"),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id", name="uq_maintenance_windows_id"),
        **options,
    )
    rates = op.create_table(
        "rates",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("resource_class", sa.String(255)),
        sa.Column("flavor", sa.String(255)),
        sa.Column("unit", sa.String(64), nullable=False),
        sa.Column("per_minute", sa.BigInteger(), nullable=False),
        sa.Column("per", sa.BigInteger(), nullable=False),
        sa.Column("start_minute", sa.BigInteger(), nullable=False),
        sa.Column("end_minute", sa.BigInteger(), nullable=False),
        sa.Column("actor", sa.String(255), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("largest_share", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["unit"], ["units.name"], name="fk_rates_unit"),
        sa.PrimaryKeyConstraint("id"),
        **options,
    )
    op.create_table(
        "entries",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("project_id", sa.String(255), nullable=False),
        sa.Column("unit", sa.String(64), nullable=False),
        sa.Column("grant_id", sa.String(64), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("actor", sa.String(255), nullable=False),
        sa.Column("reason", sa.String(255), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("booking_id", sa.String(64)),
        sa.Column("start_minute", sa.BigInteger()),
        sa.Column("end_minute", sa.BigInteger()),
        sa.Column("per_minute", sa.BigInteger()),
        sa.Column("user_id", sa.String(255)),
        sa.Column("site", sa.String(64)),
        sa.ForeignKeyConstraint(["grant_id"], ["grants.id"], name="fk_entries_grant_id"),
        sa.PrimaryKeyConstraint("id"),
        **options,
    )
    op.create_index("ix_entries_booking_id", "entries", ["booking_id"])
    op.create_index(
        "ix_entries_grant_id_end_minute_start_minute_per_minute",
        "entries",
        ["grant_id", "end_minute", "start_minute", "per_minute"],
    )
    op.create_index("ix_entries_project_id_id", "entries", ["project_id", "id"])
    op.create_index(
        "ix_entries_spending",
        "entries",
        ["project_id", "unit", "user_id", "site", "end_minute", "start_minute", "per_minute"],
    )
    op.create_table(
        "caps",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("project_id", sa.String(255), nullable=False),
        sa.Column("user_id", sa.String(255), nullable=False),
        sa.Column("user_name", sa.String(255), nullable=False),
        sa.Column("unit", sa.String(64), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("start_minute", sa.BigInteger(), nullable=False),
        sa.Column("end_minute", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["unit"], ["units.name"], name="fk_caps_unit"),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id", name="uq_caps_id"),
        **options,
    )
    op.create_index("ix_caps_project_id_user_id", "caps", ["project_id", "user_id"])
    op.create_table(
        "credit_requests",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("project_id", sa.String(255), nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("seedcorn_of", sa.String(255)),
        sa.Column("document", DOCUMENT, nullable=False),
        sa.UniqueConstraint("seedcorn_of", name="uq_credit_requests_seedcorn_of"),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id", name="uq_credit_requests_id"),
        **options,
    )
    op.create_index("ix_credit_requests_project_id_seq", "credit_requests", ["project_id", "seq"])
    op.create_table(
        "alerts",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("project_id", sa.String(255), nullable=False),
        sa.Column("unit", sa.String(64), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("end_minute", sa.BigInteger(), nullable=False),
        sa.Column("granted", sa.String(32), nullable=False),
        sa.Column("spent", sa.String(32), nullable=False),
        sa.Column("mail_due", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id", name="uq_alerts_id"),
        **options,
    )
    op.create_index("ix_alerts_end_minute", "alerts", ["end_minute"])
    op.create_table(
        "leases",
        sa.Column("lease_id", sa.String(64), nullable=False),
        sa.Column("booking_id", sa.String(64), nullable=False),
        sa.ForeignKeyConstraint(["booking_id"], ["bookings.id"], name="fk_leases_booking_id"),
        sa.PrimaryKeyConstraint("lease_id", "booking_id"),
        **options,
    )
    op.create_index("ix_leases_booking_id", "leases", ["booking_id"])
    op.bulk_insert(units, [{"name": name, "description": text} for name, text in UNITS.items()])
    always = {
        "per": 1,
        "largest_share": False,
        "start_minute": 0,
        "end_minute": FOREVER,
        "actor": "reservation-credits",
        "created_at": 0,
    }
    op.bulk_insert(
        rates,
        [
            {"resource_class": name, "unit": unit, "per_minute": hours * TICKS_PER_MINUTE, **always}
            for name, unit, hours in RATES
        ],
    )
