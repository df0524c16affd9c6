"""Alembic runs this, on the connection that `schema.upgrade` gives it."""

from alembic import context

from reservation_credits.db.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
with context.begin_transaction():
    context.run_migrations()
