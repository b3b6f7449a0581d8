"""Applies the label policy to a label's name: whether it may be suggested, its family, and its kind."""

import re
from collections.abc import Collection

from classifier.patterns import matches_any
from classifier.settings import LabelPolicy

# "area: ops", "kind/bug", "A-parser", "类型：缺陷"
_PREFIX = re.compile(r"([^:：/]{1,24}[:：/]|[A-Z]-)\W*\w")

# "Needs-Triage :mag:" reads as "needs triage mag".
_SEPARATORS = re.compile(r"[\W_]+")

# These record what people did or decided about an issue, which its text cannot tell.
_WORKFLOW_PREFIXES = frozenset({"status", "state", "stat", "resolution", "lifecycle", "triage", "closed", "状态"})
_WORKFLOW_PHRASES = (
    *("stale", "stalled", "inactive", "no activity", "no issue activity", "triage", "triaged", "untriaged"),
    *("needs", "need", "needed", "waiting", "awaiting", "pending", "more info", "no response"),
    *("duplicate", "dupe", "wontfix", "won t fix", "wont fix", "not planned", "as designed", "by design", "not a bug"),
    *("good first", "good second", "first timers", "help wanted", "up for grabs", "hacktoberfest"),
    *("pr welcome", "prs welcome", "contributions welcome", "in progress", "on hold"),
    *("cannot reproduce", "can t reproduce", "not reproducible", "works for me", "worksforme"),
)
# Only as the whole name: "invalid" is a verdict, and "invalid input" is a topic.
_WORKFLOW_NAMES = frozenset(
    {"invalid", "spam", "fixed", "resolved", "solved", "done", "closed", "confirmed", "unconfirmed", "verified"}
    | {"accepted", "approved", "rejected", "answered", "released", "blocked", "locked", "outdated", "backlog", "wip"}
    | {"重复", "无效", "过期", "挂起", "搁置"}
)
# "待确认", "已解决", "需要更多信息", "无法复现"
_CHINESE_WORKFLOW = re.compile(
    r"^[待已]|等待|需要?(更多|补充|复现)|[无不][法能予][复重修处解]|不修复|[处进][理行]中|重复(问题|提交)|新手任务|适合新手|欢迎贡献"
)


def is_workflow(name: str) -> bool:
    """Whether the label tracks an issue's handling, such as "stale", and not its subject."""
    prefix = _prefix_of(name)
    words, own_words = _as_words(name), _as_words(name[len(prefix) :])
    return (
        _as_words(prefix) in _WORKFLOW_PREFIXES
        or own_words in _WORKFLOW_NAMES
        or any(f" {phrase} " in f" {words} " for phrase in _WORKFLOW_PHRASES)
        or _CHINESE_WORKFLOW.search(own_words) is not None
    )


def why_excluded(name: str, policy: LabelPolicy, learned_workflow: Collection[str] = ()) -> str | None:
    """Why the policy never suggests the label, or None if it may."""
    if matches_any(name, policy.deny):
        return "on the deny list"
    if policy.allow:
        return None if matches_any(name, policy.allow) else "not on the allow list"
    return "a workflow label" if name in learned_workflow or is_workflow(name) else None


def family_of(name: str, policy: LabelPolicy) -> str | None:
    """The first configured family that holds the label, named by its patterns."""
    return next((", ".join(family) for family in policy.families if matches_any(name, family)), None)


def kind_of(name: str, policy: LabelPolicy) -> str:
    """The label's configured family, else its prefix, else "" for a plain label."""
    return family_of(name, policy) or _prefix_of(name)


def subject_of(name: str) -> str:
    """The name without its prefix: "parser" for "A-parser"."""
    return name[len(_prefix_of(name)) :]


def _prefix_of(name: str) -> str:
    found = _PREFIX.match(name)
    return found[1] if found else ""


def _as_words(name: str) -> str:
    return _SEPARATORS.sub(" ", name.casefold()).strip()
