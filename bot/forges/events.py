"""A webhook, in the same terms whichever forge sent it."""

from typing import Literal

from pydantic import BaseModel

from bot.issues.project_records import ChangeRecord
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

EventKind = Literal[
    "issue_opened",
    "issue_changed",
    "issue_deleted",
    "comment_saved",
    "comment_deleted",
    "label_saved",
    "label_deleted",
    "change_saved",
    # Its name, its visibility, its releases or its discussions: a sync finds out which.
    "repo_changed",
]


class Event(BaseModel):
    """Stored as JSON until it is handled, so a new field needs a default."""

    kind: EventKind
    # OWNER/NAME. Empty for an event that concerns every repository of the forge, such as an app's installation.
    repo_path: str
    # The forge's own id for the repository, which outlives a renaming or a transfer.
    repo_forge_id: str | None = None
    repo_private: bool | None = None
    actor: str | None = None
    issue: IssueRecord | None = None
    # The issue was transferred here with its thread, and counts as an old issue.
    moved_here: bool = False
    comment: CommentRecord | None = None
    # Labels that the actor has just put on the issue. It may list others too, where a forge names only the whole set.
    labels_added: list[str] = []
    # The actor has just taken labels off, where a forge says so.
    removes_labels: bool = False
    label: LabelRecord | None = None
    label_renamed_from: str | None = None
    change: ChangeRecord | None = None
