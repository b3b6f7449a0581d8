"""Turns a file's records into the classifier's issues, for the commands that store nothing."""

from collections.abc import Collection
from dataclasses import replace

from bot.issues.duplicate_links import original_at_closing
from bot.issues.records import CommentRecord, IssueRecord
from classifier.issues import Comment, Issue


def as_issue(record: IssueRecord, mirror_accounts: Collection[str] = ()) -> Issue:
    thread = (comment.credited(mirror_accounts) for comment in record.comments or () if not comment.has_marker)
    issue = Issue(
        number=record.number,
        title=record.title,
        body=record.body,
        author=record.credited(mirror_accounts).author,
        created_at=record.created_at,
        labels=tuple(dict.fromkeys(record.labels or ())),
        state=record.state,
        state_reason=record.state_reason,
        closed_at=record.closed_at,
        duplicate_of=record.duplicate_of,
        comments=tuple(map(as_comment, thread)),
        url=record.url,
        author_association=record.author_association,
    )
    return replace(issue, duplicate_of=original_at_closing(issue, repo_path=""))


def as_comment(record: CommentRecord) -> Comment:
    return Comment(
        record.body,
        record.author,
        record.author_association,
        record.created_at,
        record.reactions,
        record.id,
        record.url,
        record.updated_at,
    )
