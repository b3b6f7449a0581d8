"""Has the next sync read a private GitCode repository again: all its issues were mistaken for confidential ones."""

from alembic import op

revision = "0007"
down_revision = "0006"

# Of the synced repositories, only GitCode's have no id.
AFFECTED = "SELECT id FROM repos WHERE private AND forge_id IS NULL AND synced_at IS NOT NULL"


def upgrade() -> None:
    # With its date, a withheld issue would come back only once it changed.
    op.execute(f"UPDATE issues SET updated_at = NULL WHERE withheld = 'confidential' AND repo_id IN ({AFFECTED})")
    op.execute(f"UPDATE repos SET sync_state = '{{}}' WHERE id IN ({AFFECTED})")
