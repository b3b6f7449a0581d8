"""Leaves what is still to be sent to the action log alone, and keeps a mirror's account apart from whom it names."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

NEW_COLUMNS: dict[str, dict[str, Any]] = {
    "actions": {"follows": sa.Integer(), "tried_at": sa.DateTime(), "forge_id": sa.Text()},
    "repos": {"labels_read_at": sa.DateTime(), "mirror_accounts": sa.JSON()},
    "issues": {"claimed_author": sa.Text()},
    "comments": {"mirrored_by": sa.Text(), "claimed_author": sa.Text()},
    "access_tokens": {"teams": sa.JSON()},
    "sign_ins": {"teams": sa.JSON()},
}
REWORDED_SILENCES = {
    "nothing was likely enough": "no past issue is like it, and no label is sure enough",
    "it found only labels that the page implies, or that a maintainer who files an issue can set": (
        "it found only labels, and they would tell the reporter nothing new"
    ),
}


def upgrade() -> None:
    for table, columns in NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    _upgrade_the_log()
    _upgrade_mirrored_posts()
    for old, new in REWORDED_SILENCES.items():
        op.execute(sa.text("UPDATE suggestions SET silence = :new WHERE silence = :old").bindparams(old=old, new=new))
    # The sync at the start reads the labels.
    op.execute("DELETE FROM events WHERE kind IN ('label_saved', 'label_deleted') AND handled_at IS NULL")
    # These models are in a format that is no longer read, and would be rebuilt anyway.
    op.execute("DELETE FROM models WHERE CAST(figures AS TEXT) NOT LIKE '%by_target%'")


def _upgrade_the_log() -> None:
    op.execute("UPDATE actions SET tried_at = created_at WHERE status = 'pending' AND attempts > 0")
    op.execute(
        """UPDATE issue_labels SET state = 'present' WHERE state = 'planned' AND (
            SELECT kind || ' ' || status FROM actions
            WHERE repo_id = issue_labels.repo_id AND number = issue_labels.number AND content = issue_labels.name
                AND kind IN ('label', 'unlabel')
            ORDER BY id DESC LIMIT 1
        ) = 'label done'"""
    )
    op.execute("DELETE FROM issue_labels WHERE state = 'planned'")
    op.add_column("suggestions", sa.Column("discarded", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        """UPDATE suggestions SET discarded = TRUE WHERE (
            SELECT reason FROM actions
            WHERE repo_id = suggestions.repo_id AND number = suggestions.number AND kind IN ('comment', 'question')
            ORDER BY id DESC LIMIT 1
        ) = 'discarded'"""
    )
    # Undo would bring planned labels back. Without it, Put back only returns the issue to the inbox.
    op.execute("UPDATE suggestions SET undo = NULL")


def _upgrade_mirrored_posts() -> None:
    """The authors stay until the repository is first opened, when the config says which accounts are mirrors."""
    op.execute("UPDATE issues SET claimed_author = author WHERE mirrored_by <> '(migration)'")
    # A comment's account was not stored. Its issue's mirror stands in, until the next sync has read everything again.
    op.execute(
        """UPDATE comments SET mirrored_by = COALESCE(
            (SELECT mirrored_by FROM issues WHERE repo_id = comments.repo_id AND number = comments.number), ''
        ) WHERE mirrored"""
    )
    op.execute("UPDATE comments SET claimed_author = author WHERE mirrored_by <> '(migration)'")
    op.execute(
        "UPDATE repos SET sync_state = '{}' WHERE id IN (SELECT repo_id FROM comments WHERE claimed_author IS NOT NULL)"
    )
    op.drop_column("comments", "mirrored")
