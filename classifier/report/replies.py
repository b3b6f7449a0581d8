"""Reads the reporter's replies: the version that the report lacked, and whether a fix helped."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Literal

from classifier.issues import Comment, Issue
from classifier.report.versions import StatedVersions
from classifier.text.filler import FILLER
from classifier.text.phrases import acts_of, words_of
from classifier.text.versions import INSTALLED

LONGEST_REMARK = 600
# What follows a ">" is somebody else's, often the bot's own "fixed in 2.4.1".
_QUOTED = re.compile(r"^ {0,3}>.*$", re.MULTILINE)
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?= )|[。！？]|$)", re.MULTILINE)
_VERSION = re.compile(rf"(?<![\w./-])v?({INSTALLED})", re.ASCII)
_OTHER_SOFTWARE = re.compile(r"(?i)\b(?:python|node|java|cuda|gcc|pip|ubuntu|macos|windows|linux)\W{0,3}v?[\d.]+")


def replies_of(issue: Issue, after: datetime | None = None) -> list[Comment]:
    own = filter(issue.is_by_reporter, issue.comments)
    return [comment for comment in own if not (after and comment.created_at and comment.created_at < after)]


def outcome_in(reply: str) -> Literal["worked", "failed"] | None:
    acts = _acts_in(reply)
    if ("success" in acts) == ("failure" in acts) or "own_fix" in acts:
        return None
    return "worked" if "success" in acts else "failed"


def _acts_in(reply: str) -> set[str]:
    sentences = _SENTENCE.findall(_QUOTED.sub("", reply)[:LONGEST_REMARK])
    return {act for sentence in sentences for act in acts_of(sentence, words_of(sentence))}


def version_in(reply: str, names: Collection[str], *, is_known: bool) -> str | None:
    """Only a version that has the problem counts: "2.4.1 fixed it" and "I will try 2.4.1" name none."""
    acts, own = _acts_in(reply), _OTHER_SOFTWARE.sub("", _QUOTED.sub("", reply))
    if "failure" not in acts and (is_known or acts & {"success", "promise", "question"} or "try" in words_of(reply)):
        return None
    stated = StatedVersions(own)
    if version := stated.of_project(names):
        return version
    versions = set(_VERSION.findall(own)) if len(own) <= LONGEST_REMARK else set()
    is_anothers = any(name not in FILLER for name in stated.by_name())
    return versions.pop() if len(versions) == 1 and not is_anothers else None
