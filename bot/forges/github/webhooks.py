"""GitHub's webhooks, sent as JSON or as a form."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from bot.forges.changes_and_docs import Project
from bot.forges.events import Event, EventKind, same_secret, sign
from bot.issues.records import CommentRecord, IssueRecord, Login

KINDS: dict[tuple[str, str], EventKind] = {
    ("issues", "opened"): "issue_opened",
    ("issues", "edited"): "issue_changed",
    ("issues", "closed"): "issue_changed",
    ("issues", "reopened"): "issue_changed",
    ("issues", "labeled"): "issue_changed",
    ("issues", "unlabeled"): "issue_changed",
    ("issues", "typed"): "issue_changed",
    ("issues", "untyped"): "issue_changed",
    ("issues", "assigned"): "issue_changed",
    ("issues", "unassigned"): "issue_changed",
    ("issues", "deleted"): "issue_deleted",
    # It may have gone to a private repository.
    ("issues", "transferred"): "issue_deleted",
    ("issue_comment", "created"): "comment_saved",
    ("issue_comment", "edited"): "comment_saved",
    ("issue_comment", "deleted"): "comment_deleted",
    **{("label", action): "labels_changed" for action in ("created", "edited", "archived", "unarchived", "deleted")},
    ("repository", "created"): "repo_changed",
    ("repository", "renamed"): "repo_changed",
    ("repository", "transferred"): "repo_changed",
    ("repository", "publicized"): "repo_changed",
    ("repository", "privatized"): "repo_changed",
    **{("pull_request", action): "change_saved" for action in ("opened", "edited", "closed", "reopened")},
    **{("release", action): "repo_changed" for action in ("published", "edited", "unpublished", "deleted")},
    **{("discussion", action): "repo_changed" for action in ("answered", "unanswered")},
    ("discussion", "deleted"): "issue_deleted",
    ("discussion", "transferred"): "issue_deleted",
    ("create", "tag"): "repo_changed",
    ("delete", "tag"): "repo_changed",
}
EVENTS = sorted({name for name, _ in KINDS})
# An app was installed, removed, suspended or given other repositories, or the account that it is on was renamed.
INSTALLATION_EVENTS = ("installation", "installation_repositories", "installation_target")


class _Action(BaseModel):
    # The events for a new or a deleted tag have no action.
    action: str = Field("", validation_alias=AliasChoices("action", "ref_type"))


class _Payload(BaseModel):
    repo_path: str = Field(validation_alias=AliasPath("repository", "full_name"))
    private: bool | None = Field(None, validation_alias=AliasPath("repository", "private"))
    repo_id: int | None = Field(None, validation_alias=AliasPath("repository", "id"))
    sender: Login = None
    issue: dict[str, Any] = Field({}, validation_alias=AliasChoices("issue", "discussion"))
    pull_request: dict[str, Any] = {}
    comment: dict[str, Any] = {}
    moved_from: Any = Field(None, validation_alias=AliasPath("changes", "old_issue"))


def is_authentic(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    return same_secret(headers.get("X-Hub-Signature-256"), sign(body, secret))


def delivery_id(headers: Mapping[str, str]) -> str | None:
    return headers.get("X-GitHub-Delivery")


def parse(headers: Mapping[str, str], body: bytes) -> Event | None:
    name, body = headers.get("X-GitHub-Event", ""), json_body(headers, body)
    action = action_of(name, body)
    if name in INSTALLATION_EVENTS:
        return Event(kind="repo_changed", repo_path="")
    if (kind := KINDS.get((name, action))) is None:
        return None
    payload = _Payload.model_validate_json(body)
    if payload.issue.get("pull_request"):
        return None
    event = Event(kind=kind, repo_path=payload.repo_path, repo_private=payload.private, actor=payload.sender)
    event.repo_forge_id = str(payload.repo_id) if payload.repo_id else None
    if kind == "change_saved":
        event.change = Project.change_record(payload.pull_request)
    if kind in ("repo_changed", "change_saved", "labels_changed"):
        return event
    event.issue = IssueRecord.model_validate(payload.issue)
    if name == "issue_comment":
        event.comment = CommentRecord.model_validate(payload.comment | {"issue": event.issue.number})
    elif action in ("labeled", "unlabeled", "typed", "untyped"):
        event.relabels = True
    elif payload.moved_from:
        event.kind, event.moved_here = "issue_changed", True
    return event


def json_body(headers: Mapping[str, str], body: bytes) -> bytes:
    if headers.get("Content-Type", "").startswith("application/x-www-form-urlencoded"):
        return parse_qs(body.decode()).get("payload", [""])[0].encode()
    return body


def action_of(event_name: str, body: bytes) -> str:
    action = _Action.model_validate_json(body).action
    if not action and event_name in ("issues", "issue_comment", "label"):
        raise ValueError("'action' is missing")
    return action
