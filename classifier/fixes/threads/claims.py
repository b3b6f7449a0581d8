"""Finds claims such as "fixed in #412" in a thread: the pull request, commit or version that holds the fix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from classifier.fixes.model import FixedIn
from classifier.fixes.threads.parsing import ParsedComment, Sentence
from classifier.issues import Issue
from classifier.text.phrases import words_of
from classifier.text.references import Project, with_plain_references
from classifier.text.versions import VERSION

MAX_CLAIMS = 3
LOOK_BACK = 5

# "#412", "9f2c1ab", "https://example.org/octo/widgets/commit/9f2c1ab", "numpy v2.4"
TARGET = (
    r"(?:#(?P<pull>\d{1,9})\b"
    r"|(?:https?://\S{1,200}/commit/)?(?P<commit>(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40})\b"
    rf"|(?:(?P<package>[a-z][\w-]{{0,40}})(?: |==|>=|@))?v?(?P<version>{VERSION}))"
)
FILLER = r"(?:(?:the|this|my|pr|pull request|commit|version|release|latest|new|版本)|[ :(\[`*]){0,10}"
FIXED = "fixed|resolved|solved|closed|addressed|implemented|landed|merged|released|shipped|added|corrected"
CLAIM_WORDINGS = [
    # "fixed in 2.4", "resolved this on master by #412", "修复于 2.4"
    rf"(?:\b(?:{FIXED})(?: [a-z]+){{0,3}}? (?:in|by|via|with|since|as of)\b|修复[于在见]){FILLER}{TARGET}",
    # "#412 fixes this", "#412 has merged", "已在 2.4 版本中修复"
    rf"(?<![a-z0-9./]){TARGET}[`)]? ?(?:(?:has |was |is )(?:been |now )?(?:merged|landed)"
    r"|(?:should )?(?:fix|fixes|fixed|resolves|solves|closes) (?:this|it|that|the)\b"
    r"|(?:版本)?[中里]?(?:已经?)?(?:修复|解决))",
]
CLAIM_PATTERNS = [re.compile(wording, re.ASCII) for wording in CLAIM_WORDINGS]
# "upgrade to 2.4", "updating numpy to v2.4", "升级到 2.4"
UPGRADE = re.compile(
    r"(?:\b(?:upgrad|updat)(?:e|ed|ing) (?:your )?(?:(?P<upgraded>[\w-]{1,40}) )?to\b|(?:升级|更新)[到至])"
    rf"{FILLER}(?:(?P<package>[a-z][\w-]{{0,40}})(?: |==|>=))?v?(?P<version>{VERSION})",
    re.ASCII,
)
# Every claim holds a digit and one of these words, which are far quicker to look for than the claim.
FIX_WORDS = frozenset({*FIXED.split("|"), "fix", "fixes", "resolves", "solves", "closes", "修", "解"})
# "Rolling back to 2.3 fixed it" names a version from before the bug.
GOING_BACK = re.compile(r"\b(?:roll\w* ?back|downgrad|revert\w* to|go\w* back|pinn)|回退|回滚|降级")
DIGIT = re.compile(r"[0-9]")
DOUBTS = frozenset(
    {"not", "never", "isnt", "wasnt", "hasnt", "doesnt", "dont", "didnt", "if", "once", "when", "whether", "will"}
    | {"would", "could", "can", "might", "may", "maybe", "perhaps", "supposedly", "partially", "partly", "wip"}
    | {"thought", "没", "未", "将", "会"}
)
NOT_PACKAGES = frozenset(
    {"it", "version", "release", "least", "stable", "nightly", "beta", "in", "and", "that", "the", "our", "v"}
    | {"upcoming", "next", "latest", "master", "main", "tag", "build", "patch"}
)


@dataclass(frozen=True, slots=True)
class FixClaim:
    fixed_in: FixedIn
    # False for "upgrade to 2.4", which is advice and tells of no change to the code.
    is_code_fix: bool = True


def undisputed_claims(
    thread: Issue, comments: Sequence[ParsedComment], solution: ParsedComment | None, project: Project
) -> list[FixClaim]:
    """Claims that nobody later disputed, the newest first. Advice to upgrade counts only in the solution."""
    found: list[FixClaim] = []
    for comment in comments:
        # Anyone can add to a closed thread, where no maintainer looks any more.
        if comment.raw.author_association and not comment.raw.by_maintainer and _came_after_closing(thread, comment):
            continue
        claims = claims_of(comment, project)
        if comment is solution:
            claims += upgrades_in(comment, project)
        if not claims and disputes_fix(comment) and not (thread.is_closed and _came_after_closing(thread, comment)):
            found = []
        found = claims + found
    unique: dict[FixedIn, FixClaim] = {}
    for claim in found:
        if claim.fixed_in not in unique or claim.is_code_fix:
            unique[claim.fixed_in] = claim
    return list(unique.values())[:MAX_CLAIMS]


def claims_of(comment: ParsedComment, project: Project) -> list[FixClaim]:
    return [claim for sentence in comment.sentences for claim in _claims_in(sentence, project)]


def upgrades_in(comment: ParsedComment, project: Project) -> list[FixClaim]:
    return [advice for sentence in comment.sentences for advice in _upgrades_in(sentence, project)]


def announces_fix(sentence: Sentence) -> bool:
    """True for "this has been fixed", with or without the change's name."""
    return "landed" in sentence.acts and not FIX_WORDS.isdisjoint(sentence.words) and DOUBTS.isdisjoint(sentence.words)


def disputes_fix(comment: ParsedComment) -> bool:
    return comment.does("failure") and not comment.does("success", "landed")


def _came_after_closing(thread: Issue, comment: ParsedComment) -> bool:
    """Whether it was written after the thread closed. A "still broken" then mostly comes from an old install."""
    written = comment.raw.created_at
    return bool(written and thread.closed_at and written > thread.closed_at)


def _claims_in(sentence: Sentence, project: Project) -> Iterator[FixClaim]:
    if "question" in sentence.acts or FIX_WORDS.isdisjoint(sentence.words) or not DIGIT.search(sentence.text):
        return
    # "#412 has been merged into this issue" names a duplicate.
    if "dismissal" in sentence.acts and "landed" not in sentence.acts:
        return
    text = with_plain_references(sentence.text, project).lower()
    for pattern in CLAIM_PATTERNS:
        for found in pattern.finditer(text):
            wording = {*words_of(text[: found.start()])[-LOOK_BACK:], *words_of(found[0])}
            if found["version"] and GOING_BACK.search(text, 0, found.end()):
                continue
            if DOUBTS.isdisjoint(wording) and "test" not in wording and (claim := _as_claim(found, project)):
                yield claim


def _as_claim(found: re.Match[str], project: Project) -> FixClaim | None:
    if not found["version"]:
        return FixClaim(FixedIn("commit", found["commit"][:7]) if found["commit"] else FixedIn("pull", found["pull"]))
    # "solved by using 1.0" and "fixed with numpy==1.2" tell of a workaround, not of a release.
    if found["package"] not in (None, *NOT_PACKAGES) and {"by", "with", "via"} & set(words_of(found[0])):
        return None
    return FixClaim(FixedIn("version", found["version"], _other_package(found["package"], project)))


def _upgrades_in(sentence: Sentence, project: Project) -> Iterator[FixClaim]:
    if sentence.acts.isdisjoint({"failure", "me_too"}):
        for advice in UPGRADE.finditer(sentence.text.lower()):
            package = _other_package(advice["package"] or advice["upgraded"], project)
            yield FixClaim(FixedIn("version", advice["version"], package), is_code_fix=False)


def _other_package(word: str | None, project: Project) -> str | None:
    return None if word in NOT_PACKAGES | project.names else word
