"""Gitea's JSON, which is the same in its API and in its webhooks."""

import re
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from bot.issues.records import CommentRecord, IssueRecord


class Repository(BaseModel):
    id: int
    full_name: str
    private: bool = False
    owner_visibility: str = Field("public", validation_alias=AliasPath("owner", "visibility"))
    can_push: bool | None = Field(None, validation_alias=AliasPath("permissions", "push"))

    @property
    def is_hidden(self) -> bool:
        """A repository that is not private is still hidden if its owner is."""
        return self.private or self.owner_visibility != "public"


def issue_record(item: dict[str, Any]) -> IssueRecord:
    return IssueRecord.model_validate(item | _migrated_author(item) | _with_assets(item))


def comment_record(item: dict[str, Any], number: Any) -> CommentRecord:
    return CommentRecord.model_validate(item | _migrated_author(item) | _with_assets(item) | {"issue": number})


def _migrated_author(item: dict[str, Any]) -> dict[str, Any]:
    """Credits a migrated post to its original author, and marks it as mirrored: here that name may be another's."""
    return {"author": item["original_author"], "mirrored_by": "(migration)"} if item.get("original_author") else {}


def _with_assets(item: dict[str, Any]) -> dict[str, Any]:
    """Gitea shows a post's files below its text. They are kept as links in the body, as other forges write them."""
    body = item.get("body") or ""
    unlinked = [asset for asset in item.get("assets") or () if asset["uuid"] not in body]
    links = [f"[{re.sub(r'[][]', '_', asset['name'])}](/attachments/{asset['uuid']})" for asset in unlinked]
    return {"body": "\n\n".join([body, *links]).lstrip("\n")} if links else {}
