"""GitLab's JSON for issues, notes and merge requests, in its API and its webhooks. GitCode's are alike."""

from typing import Any

from pydantic import AliasPath, BaseModel, Field

from bot.forges.events import Event
from bot.issues.project_records import ChangeRecord
from bot.issues.records import CommentRecord, IssueRecord, Login


class _Kind(BaseModel):
    object_kind: str = ""


class Payload(BaseModel):
    object_kind: str
    event_type: str | None = None
    repo_path: str = Field(validation_alias=AliasPath("project", "path_with_namespace"))
    repo_id: int | None = Field(None, validation_alias=AliasPath("project", "id"))
    visibility: int | None = Field(None, validation_alias=AliasPath("project", "visibility_level"))
    user: Login = None
    user_id: Any = Field(None, validation_alias=AliasPath("user", "id"))
    object_attributes: dict[str, Any] = {}
    issue: dict[str, Any] | None = None
    labels: list[Any] | None = None
    assignees: list[Any] | None = None
    changes: dict[str, Any] | None = None

    @property
    def changes_labels(self) -> bool:
        return "labels" in (self.changes or {})


def parse_payload(body: bytes) -> Payload | None:
    """Parses a webhook, and returns None if it is of no interest. Header names vary, so the body decides."""
    is_wanted = _Kind.model_validate_json(body).object_kind in ("issue", "note", "merge_request", "release", "tag_push")
    return Payload.model_validate_json(body) if is_wanted else None


def event_of(payload: Payload) -> Event | None:
    event = Event(kind="issue_changed", repo_path=payload.repo_path, actor=payload.user)
    if payload.object_kind in ("release", "tag_push"):
        event.kind = "repo_changed"
    elif payload.object_kind == "merge_request":
        event.kind, event.change = "change_saved", change_record(_with_author(payload.object_attributes, payload))
    else:
        return _issue_event(event, payload) if payload.object_kind == "issue" else _note_event(event, payload)
    return event


def change_record(item: dict[str, Any]) -> ChangeRecord:
    """A webhook says that a merge request was merged or closed, and not always when."""
    state, changed_at = item.get("state"), item.get("updated_at")
    merged_at = (item.get("merged_at") or changed_at) if state == "merged" else None
    renamed = {
        "number": item.get("iid"),
        "body": item.get("description"),
        "html_url": item.get("web_url"),
        "merged_at": merged_at,
        "closed_at": (item.get("closed_at") or changed_at) if state == "closed" else merged_at,
        # A fast-forward merge makes no commit of its own.
        "merge_commit": merged_at
        and (item.get("merge_commit_sha") or item.get("squash_commit_sha") or item.get("sha")),
    }
    return ChangeRecord.model_validate(item | renamed)


def issue_record(fields: dict[str, Any]) -> IssueRecord:
    renamed = {"number": fields.get("iid"), "body": fields.get("description"), "html_url": fields.get("web_url")}
    return IssueRecord.model_validate(fields | renamed)


def comment_record(note: dict[str, Any], number: int) -> CommentRecord:
    return CommentRecord.model_validate(note | {"issue": number})


def is_public_note(note: dict[str, Any]) -> bool:
    """Whether a person wrote the note, and everyone may read it."""
    return not (note.get("system") or note.get("confidential") or note.get("internal"))


def _issue_event(event: Event, payload: Payload) -> Event:
    fields = payload.object_attributes
    event.issue = issue_record(
        _with_author(fields, payload) | {"labels": payload.labels, "assignees": payload.assignees}
    )
    event.relabels = payload.changes_labels
    if fields.get("action") == "open":
        event.kind = "issue_opened"
    elif fields.get("action") == "delete":
        event.kind = "issue_deleted"
    return event


def _note_event(event: Event, payload: Payload) -> Event | None:
    if not (note := payload.object_attributes):
        raise ValueError("'object_attributes' is missing")
    # Merge requests have numbers of their own, which overlap the issues'.
    if note.get("noteable_type") != "Issue" or not is_public_note(note):
        return None
    event.issue = issue_record(_with_author(payload.issue or {}, payload) | {"labels": None})
    if not event.issue.confidential and payload.event_type != "confidential_note":
        event.kind = "comment_deleted" if note.get("action") == "delete" else "comment_saved"
        edits_anothers = note.get("action") == "update" and note.get("author_id") not in (None, payload.user_id)
        fields = {"body": note.get("note"), "author": None if edits_anothers else payload.user}
        event.comment = comment_record(note | fields, event.issue.number)
    return event


def _with_author(fields: dict[str, Any], payload: Payload) -> dict[str, Any]:
    """Adds the author's name if the author is the webhook's actor. GitLab gives an author only as an id."""
    is_actor = payload.user_id is not None and fields.get("author_id") == payload.user_id
    return {"author": payload.user} | fields if is_actor else fields
