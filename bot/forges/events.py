"""A webhook, in the same terms whichever forge sent it, and the check of its signature."""

import hashlib
import hmac
from typing import Literal

from pydantic import BaseModel

from bot.issues.project_records import ChangeRecord
from bot.issues.records import CommentRecord, IssueRecord

EventKind = Literal[
    "issue_opened",
    "issue_changed",
    "issue_deleted",
    "comment_saved",
    "comment_deleted",
    "labels_changed",
    # A pull request was opened, changed or deleted.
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
    # The actor has just put labels on the issue, or taken some off.
    relabels: bool = False
    change: ChangeRecord | None = None


def sign(body: bytes, secret: str) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


def same_secret(given: str | None, expected: str) -> bool:
    # WSGI hands over a header's bytes as Latin-1.
    return given is not None and hmac.compare_digest(given.encode("latin-1", "replace"), expected.encode())
