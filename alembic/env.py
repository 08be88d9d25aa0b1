"""Alembic's environment. evgrade.store.schema hands it a connection.

This folder has no __init__.py, so that it can never shadow the Alembic library.
"""

from alembic import context

from evgrade.store.schema import VERSION_TABLE
from evgrade.store.tables import all_tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    version_table=VERSION_TABLE,
    compare_server_default=True,
    include_schemas=True,
)
with context.begin_transaction():
    context.run_migrations()
