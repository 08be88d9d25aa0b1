"""An evaluation of some folds only describes no model. Release 0.1.0 tied it to one."""

from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.execute(
        "UPDATE evaluations SET fingerprints = '{}' WHERE result->>'protocol' LIKE '%folds only%'"
    )
