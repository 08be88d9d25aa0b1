"""Keep the rules' grade, the drivers and the doubt with each prediction."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("ALTER TABLE predictions ADD rules_grade text, ADD drivers json, ADD doubt real")
