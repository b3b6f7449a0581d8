"""Reads the reporter's replies: the error or the version that the report lacked, and whether a fix helped."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Literal

from classifier.conversation.gaps import is_cut
from classifier.fixes.phrases import acts_of, words_of
from classifier.fixes.versions import INSTALLED, named_versions, project_names, project_version
from classifier.issues import Comment, Issue
from classifier.text.filler import FILLER
from classifier.traces import Reading, read

MOST_REPLIES = 10
LONGEST_REMARK = 600
# What follows a ">" is somebody else's, often the bot's own "fixed in 2.4.1".
_QUOTED = re.compile(r"^ {0,3}>.*$", re.MULTILINE)
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?= )|[。！？]|$)", re.MULTILINE)
_VERSION = re.compile(rf"(?<![\w./-])v?({INSTALLED})", re.ASCII)
_OTHER_SOFTWARE = re.compile(r"(?i)\b(?:python|node|java|cuda|gcc|pip|ubuntu|macos|windows|linux)\W{0,3}v?[\d.]+")


def replies_of(issue: Issue, after: datetime | None = None) -> list[Comment]:
    own = (comment for comment in issue.comments if issue.author and comment.author == issue.author)
    return [comment for comment in own if not (after and comment.created_at and comment.created_at < after)]


def with_replies(issue: Issue, repo: str) -> Issue:
    """Add to the report's text the first error, if it had none, and the version that the reporter runs now."""
    replies = replies_of(issue)[:MOST_REPLIES]
    if replies and not _has_error(read(issue.body, title=issue.title)):
        shown = next((reply.body for reply in replies if _has_error(read(reply.body))), None)
        issue = replace(issue, body=f"{issue.body}\n\n{shown}") if shown else issue
    for reply in replies:
        if version := _version_in(reply.body, repo, is_known=bool(project_version(issue, repo))):
            issue = replace(issue, body=f"{issue.body}\n\n{min(project_names(repo))} version: {version}")
    return issue


def outcome_in(reply: str) -> Literal["worked", "failed"] | None:
    acts = _acts_in(reply)
    if ("success" in acts) == ("failure" in acts) or "own_fix" in acts:
        return None
    return "worked" if "success" in acts else "failed"


def _has_error(reading: Reading) -> bool:
    return bool(reading.crash or reading.bare_errors) and not is_cut(reading)


def _acts_in(reply: str) -> set[str]:
    sentences = _SENTENCE.findall(_QUOTED.sub("", reply)[:LONGEST_REMARK])
    return {act for sentence in sentences for act in acts_of(sentence, words_of(sentence))}


def _version_in(reply: str, repo: str, *, is_known: bool) -> str | None:
    """Only a version that has the problem counts: "2.4.1 fixed it" and "I will try 2.4.1" name none."""
    acts, own = _acts_in(reply), Issue(0, body=_OTHER_SOFTWARE.sub("", _QUOTED.sub("", reply)))
    if "failure" not in acts and (is_known or acts & {"success", "promise", "question"} or "try" in words_of(reply)):
        return None
    if stated := project_version(own, repo):
        return stated
    versions = set(_VERSION.findall(own.body)) if len(own.body) <= LONGEST_REMARK else set()
    is_anothers = any(name not in FILLER for name in named_versions(own))
    return versions.pop() if len(versions) == 1 and not is_anothers else None
