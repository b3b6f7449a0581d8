"""Gitea's and Forgejo's webhooks. None tells of a renamed repository: the next one simply bears the new name."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from bot.forges.changes_and_docs import Project
from bot.forges.events import Event, EventKind, same_secret, sign
from bot.forges.gitea.payloads import Repository, comment_record, issue_record
from bot.forges.github.webhooks import action_of, json_body
from bot.issues.records import Login

KINDS: dict[tuple[str, str], EventKind] = {
    ("issues", "opened"): "issue_opened",
    ("issues", "edited"): "issue_changed",
    ("issues", "closed"): "issue_changed",
    ("issues", "reopened"): "issue_changed",
    ("issues", "label_updated"): "issue_changed",
    ("issues", "label_cleared"): "issue_changed",
    ("issues", "deleted"): "issue_deleted",
    ("issue_comment", "created"): "comment_saved",
    ("issue_comment", "edited"): "comment_saved",
    ("issue_comment", "deleted"): "comment_deleted",
    **{("pull_request", action): "change_saved" for action in ("opened", "edited", "closed", "reopened", "deleted")},
    **{("release", action): "repo_changed" for action in ("published", "updated", "deleted")},
    ("create", "tag"): "repo_changed",
    ("delete", "tag"): "repo_changed",
}


class _Payload(BaseModel):
    repository: Repository
    sender: Login = None
    issue: dict[str, Any] = {}
    pull_request: dict[str, Any] | None = None
    comment: dict[str, Any] = {}


def is_authentic(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    return same_secret(_header(headers, "Signature"), sign(body, secret).removeprefix("sha256="))


def delivery_id(headers: Mapping[str, str]) -> str | None:
    return _header(headers, "Delivery")


def parse(headers: Mapping[str, str], body: bytes) -> Event | None:
    name, body = _header(headers, "Event") or "", json_body(headers, body)
    action = action_of(name, body)
    if (kind := KINDS.get((name, action))) is None:
        return None
    payload = _Payload.model_validate_json(body)
    if payload.issue.get("pull_request"):
        return None
    repo = payload.repository
    event = Event(kind=kind, repo_path=repo.full_name, repo_forge_id=str(repo.id), repo_private=repo.is_hidden)
    event.actor = payload.sender
    if kind == "change_saved":
        event.change = Project.change_record(payload.pull_request or {})
    if kind in ("repo_changed", "change_saved"):
        return event
    event.issue = issue = issue_record(payload.issue)
    if action == "label_cleared":
        # It still lists the labels that were cleared.
        issue.labels, event.relabels = [], True
    elif action == "label_updated":
        event.relabels = True
    elif name == "issue_comment":
        # A comment changes no label, and its list is not known to be complete.
        issue.labels, event.comment = None, comment_record(payload.comment, issue.number)
    return event


def _header(headers: Mapping[str, str], name: str) -> str | None:
    return headers.get(f"X-Gitea-{name}") or headers.get(f"X-Forgejo-{name}")
