"""Reads "Duplicate of #N" and its Chinese forms from a thread, for forges that keep no such link."""

import re
from collections.abc import Iterable

from classifier.issues import Comment, Issue
from classifier.text.references import Project, with_plain_references

_TARGET = r"#(?P<number>\d{1,9})"
CLAIMS = [
    # Duplicate of #12        Closing as a dupe of #12        duplicates #12        but not: the duplicate issue #12
    re.compile(
        rf"\b(?<!the )(?:duplicated?s?|dupe?)(?: issue| report)?(?: of| with| to)?:? {{0,3}}(?:issue )?{_TARGET}", re.I
    ),
    # 与 #12 重复        和#12是重复的
    re.compile(rf"[与和跟同與] {{0,3}}(?:issue ?)?{_TARGET} {{0,3}}(?:的?问题)?是?重[复複]", re.I),
    # 重复于 #12        这是重复问题，见 #12        but not: 修复了日志重复问题 #12
    re.compile(
        r"(?:(?<![\u4e00-\u9fff])|(?<=[是于为个])|(?<=问题))重[复複](?:的?(?:问题|issue)|提交)?了?[于於：:，, ]{0,3}"
        rf"(?:[请详参]{{0,2}}[见考看])? {{0,3}}{_TARGET}",
        re.I,
    ),
]
CLAUSE_END = re.compile(r"[,;，；]")
# "Duplicate of #12, maybe" doubts the claim. A longer remark is about something else.
LONGEST_QUALIFIER = 20
MENTIONS_DUPLICATE = re.compile(r"dup|重[复複]", re.I)
DOUBT = re.compile(
    r"[?？]|n['’]t\b|\b(?:not|no longer|possibl[ye]|maybe|may|might|perhaps|could|if|whether|unless)\b"
    r"|不是|不算|不重|并[非不]|可能|也许|是否|疑似|吗",
    re.I,
)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


def claimed_original(text: str, repo_path: str) -> int | None:
    """Finds the issue that `text` names as the original. Questions, denials, guesses and quotations do not count."""
    if not MENTIONS_DUPLICATE.search(text):
        return None
    # With no path, no link is known to be the repository's own.
    project = Project(repo_path if "/" in repo_path else "/")
    own = (line.replace("*", "") for line in text.splitlines() if not line.lstrip().startswith(">"))
    lines = (with_plain_references(line, project) for line in own)
    for sentence in (sentence for line in lines for sentence in SENTENCE_END.split(line)):
        for pattern in CLAIMS:
            claim = pattern.search(sentence)
            if claim and not _is_doubted(claim):
                return int(claim["number"])
    return None


def _is_doubted(claim: re.Match[str]) -> bool:
    sentence = claim.string
    clause_end = CLAUSE_END.search(sentence, claim.end())
    has_remark = clause_end and len(sentence[clause_end.end() :].encode()) > LONGEST_QUALIFIER
    return bool(DOUBT.search(sentence[: clause_end.start()] if clause_end and has_remark else sentence))


def original_at_closing(issue: Issue, repo_path: str) -> int | None:
    """Find the original as it was known at the closing. A replay dates a link to then, so no later comment counts."""
    closed = issue.closed_at
    return original_of(
        issue, (c for c in issue.comments if not (closed and c.created_at and c.created_at > closed)), repo_path
    )


def original_of(issue: Issue, comments: Iterable[Comment], repo_path: str) -> int | None:
    """Finds the original: the forge's own link or, on a closed issue, a maintainer's or the reporter's last claim."""
    if issue.duplicate_of is not None or not issue.is_closed:
        return issue.duplicate_of
    trusted = (c for c in comments if c.by_maintainer or (c.author and c.author == issue.author))
    claims = [claimed_original(comment.body, repo_path) for comment in trusted]
    return next((number for number in reversed(claims) if number not in (None, issue.number)), None)
