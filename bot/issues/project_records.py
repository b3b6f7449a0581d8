"""Pull requests, releases and pages of documentation on their way into the store.

The aliases cover dejabug's own files, GitHub's REST API and those shaped like it, and the JSON of `gh`.
"""

from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field, model_validator

from bot.issues.records import Key, Login, Moment, Number, Record, Text, either
from classifier.issues import Change, Release
from classifier.text.references import Project, closed_by


def _inner(*keys: str) -> BeforeValidator:
    """Takes a value that comes bare, or inside an object under one of these keys."""

    def unwrap(value: Any) -> Any:
        return next((value[key] for key in keys if key in value), value) if isinstance(value, dict) else value

    return BeforeValidator(unwrap)


FilePath = Annotated[Text, _inner("path", "filename")]
LinkedNumber = Annotated[Number, _inner("number")]


class ChangeRecord(Record):
    """A pull request. `files` and `closes` are None where the source does not say, and what is stored then stays."""

    number: Number
    title: Text
    body: Text = ""
    author: Login = either("author", "user")
    author_association: Text | None = either("author_association", "authorAssociation")
    # Its description has changed since it was merged.
    is_rewritten: bool = False
    created_at: Moment | None = either("created_at", "createdAt")
    updated_at: Moment | None = either("updated_at", "updatedAt")
    merged_at: Moment | None = either("merged_at", "mergedAt")
    closed_at: Moment | None = either("closed_at", "closedAt")
    url: Text | None = either("html_url", "url")
    files: list[FilePath] | None = None
    # The forge's or the file's own links. Closing words are read from the text.
    closes: list[LinkedNumber] | None = either("closes", "closingIssuesReferences")
    # The commit that its merging made, by which a sync finds the releases that hold it.
    merge_commit: Key | None = either("merge_commit", "merge_commit_sha")

    @model_validator(mode="before")
    @classmethod
    def _own_issues_only(cls, value: Any) -> Any:
        """Leaves out the issues of other repositories, which gh lists too."""
        if not isinstance(value, dict) or not isinstance(linked := value.get("closingIssuesReferences"), list):
            return value
        home = str(value.get("url", "")).rpartition("/pull/")[0]
        own = [x for x in linked if not (home and isinstance(x, dict)) or str(x.get("url")).startswith(f"{home}/")]
        return value | {"closingIssuesReferences": own}


class ReleaseRecord(Record):
    """A release or a tag. `changes` is None where the source does not say, and what is stored then stays."""

    # A forge's "name" is a free title, so the tag comes first.
    name: Key = Field(validation_alias=AliasChoices("tag_name", "tagName", "name"))
    published_at: Moment | None = either("published_at", "publishedAt")
    changes: list[Number] | None = None
    is_prerelease: bool = either("is_prerelease", "prerelease", "isPrerelease", default=False)
    is_draft: bool = either("is_draft", "draft", "isDraft", default=False)
    notes: Text = either("notes", "body", default="")
    url: Text | None = either("html_url", "url")


class CommitRecord(Record):
    sha: Key = Field(validation_alias=AliasChoices("sha", "id"))
    message: Text = either("message", AliasPath("commit", "message"), default="")
    made_at: Moment | None = either("committed_date", AliasPath("commit", "committer", "date"))


class PageRecord(Record):
    path: Key
    text: Text = ""
    url: Text | None = None
    # The forge's hash of the file, by which a sync knows that it has not changed.
    sha: Key | None = None


def as_change(record: ChangeRecord, repo_path: str) -> Change:
    closes = dict.fromkeys([*(record.closes or ()), *closed_by(record.title, record.body, Project(repo_path))])
    return Change(
        record.number,
        record.title,
        record.body,
        record.author,
        record.created_at,
        record.merged_at,
        record.closed_at,
        tuple(record.files or ()),
        tuple(closes),
        record.url,
        record.author_association,
        record.is_rewritten,
    )


def as_release(record: ReleaseRecord) -> Release:
    changes = tuple(record.changes or ())
    return Release(record.name, record.published_at, changes, record.is_prerelease, record.notes, record.url)
