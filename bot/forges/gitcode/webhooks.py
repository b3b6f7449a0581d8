"""GitCode's webhooks, secured by a signature or by a password."""

from collections.abc import Mapping
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from bot.forges.events import Event
from bot.forges.signatures import same_secret, sign
from bot.records import CommentRecord, IssueRecord, Login

# The docs give 1 for a public project, and recordings show 20.
PUBLIC_LEVELS = (1, 20)


class _Kind(BaseModel):
    object_kind: str = ""


class _Payload(BaseModel):
    repo_path: str = Field(validation_alias=AliasPath("project", "path_with_namespace"))
    visibility: int | None = Field(None, validation_alias=AliasPath("project", "visibility_level"))
    user: Login = None
    object_attributes: dict[str, Any]
    issue: dict[str, Any] | None = None
    labels: list[Any] | None = None
    changes: dict[str, Any] | None = None


def is_authentic(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    if signature := headers.get("X-GitCode-Signature-256"):
        return same_secret(signature, sign(body, secret))
    return same_secret(headers.get("X-GitCode-Token"), secret)


def delivery_id(headers: Mapping[str, str]) -> str | None:
    return headers.get("X-GitCode-Delivery")


def parse(headers: Mapping[str, str], body: bytes) -> Event | None:
    """The body says what it is, so the event header may go by GitCode's name or by AtomGit's."""
    kind = _Kind.model_validate_json(body).object_kind
    if kind not in ("issue", "note"):
        return None
    payload = _Payload.model_validate_json(body)
    private = None if payload.visibility is None else payload.visibility not in PUBLIC_LEVELS
    event = Event(kind="issue_changed", repo_path=payload.repo_path, repo_private=private, actor=payload.user)
    return _issue_event(event, payload) if kind == "issue" else _note_event(event, payload)


def _issue_event(event: Event, payload: _Payload) -> Event:
    action = payload.object_attributes.get("action")
    # An empty list also comes for an issue that has labels, so it counts only where labels are what changed.
    labels_changed = "labels" in (payload.changes or {})
    labels = payload.labels if payload.labels or labels_changed else None
    event.issue = _issue(payload.object_attributes | {"labels": labels})
    if labels_changed:
        event.labels_added = event.issue.labels or []
    if action == "open":
        event.kind = "issue_opened"
    elif action == "delete":
        event.kind = "issue_deleted"
    return event


def _note_event(event: Event, payload: _Payload) -> Event | None:
    note = payload.object_attributes
    # Pull requests have numbers of their own, which overlap the issues'.
    if note.get("noteable_type") != "Issue" or note.get("system") or note.get("confidential") or note.get("internal"):
        return None
    event.issue = _issue((payload.issue or {}) | {"labels": None})
    if not event.issue.confidential:
        event.kind = "comment_deleted" if note.get("action") == "delete" else "comment_saved"
        fields = {"body": note.get("note"), "author": payload.user, "issue": event.issue.number}
        event.comment = CommentRecord.model_validate(note | fields)
    return event


def _issue(fields: dict[str, Any]) -> IssueRecord:
    return IssueRecord.model_validate(fields | {"number": fields.get("iid"), "body": fields.get("description")})
