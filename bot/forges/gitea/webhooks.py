"""Gitea's and Forgejo's webhooks. None tells of a renamed repository: the next one simply bears the new name."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from bot.forges.events import Event, EventKind
from bot.forges.gitea.payloads import Repository, comment_record, issue_record
from bot.forges.github.webhooks import action_of, json_body
from bot.forges.signatures import same_secret, sign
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
}


class _Payload(BaseModel):
    repository: Repository
    sender: Login = None
    issue: dict[str, Any]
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
    issue = issue_record(payload.issue)
    if action == "label_cleared":
        # It still lists the labels that were cleared.
        issue.labels = []
    elif name == "issue_comment":
        # A comment changes no label, and its list is not known to be complete.
        issue.labels = None
    return Event(
        kind=kind,
        repo_path=repo.full_name,
        repo_forge_id=str(repo.id),
        repo_private=repo.is_hidden,
        actor=payload.sender,
        issue=issue,
        comment=comment_record(payload.comment, issue.number) if name == "issue_comment" else None,
        labels_added=(issue.labels or []) if action == "label_updated" else [],
        removes_labels=action == "label_cleared",
    )


def _header(headers: Mapping[str, str], name: str) -> str | None:
    return headers.get(f"X-Gitea-{name}") or headers.get(f"X-Forgejo-{name}")
