"""The values that a comment's template gets. Each is safe Markdown already. `docs/comments.md` lists them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, get_args

from bot.answer import Answer
from bot.base.repo_names import path_of
from bot.comment.quoting import block_quote, code, plain, quote_answer
from bot.comment.references import change_reference, issue_reference, pull_request_reference, section_reference
from classifier.answers import (
    Evidence,
    Fix,
    FixedIn,
    FixingChange,
    FixSource,
    LabelSuggestion,
    Match,
    Section,
    Standing,
)
from classifier.conversation import Ask
from classifier.duplicates.judging import DUPLICATE_FROM
from classifier.fixes.sources import pull_requests
from classifier.issues import Issue
from classifier.project import Change
from classifier.traces import Reading

# A longer fix is linked, not cut: half a code block misleads. GitCode is safe up to 16 KB.
LONGEST_QUOTE_BYTES = 8000
LONGEST_SECTION_BYTES = 2500


def template_values(said: Answer, home: str) -> dict[str, Any]:
    duplicate, change, fix = said.duplicate, said.change, said.fix
    return {
        "answer": said.reply and quote_answer(said.reply),
        "confirmed": said.is_confirmed,
        "duplicate": duplicate and _match(duplicate, home),
        "related": [_match(match, home) for match in said.likely_matches if match is not duplicate],
        "standing": duplicate and _standing(said, duplicate),
        "change": change and _change(change, said, home),
        "fix": fix and _fix(fix, said, home),
        "section": said.section and _section(said.section),
        "asks": said.asks,
        "project": code(path_of(home).rpartition("/")[2]),
        "labels": [code(name) for name in said.shown_labels],
    }


def _match(match: Match, home: str) -> dict[str, Any]:
    shared = match.evidence
    found_in = next((report for report in match.other_reports if report.number == shared.found_in), None)
    return {
        "reference": issue_reference(match.issue, match.repo, home),
        "title": plain(match.issue.title),
        "closed": match.issue.is_closed,
        "times_reported": match.times_reported,
        "evidence_in": found_in and issue_reference(found_in, match.repo, home),
        "same_crash": shared.same_crash,
        "exception": code(shared.exception or ""),
        "function": code(shared.function or ""),
        "file": code((shared.file or "").replace("\\", "/").rpartition("/")[2]),
        "error_line": code(shared.error_line or ""),
        "words": [code(word) for word in shared.words],
        "translations": [(code(ours), code(theirs)) for ours, theirs in shared.translations],
    }


def _standing(said: Answer, duplicate: Match) -> dict[str, Any] | None:
    """Give the duplicate's own standing, in the five kinds that every template knows."""
    standing, likely, original = said.standing, said.likely_change, duplicate.issue
    if standing is None or (likely and _fixed_match(likely, said) is not duplicate):
        return None
    if standing.kind == "fix_pending":
        standing = Standing("closed" if original.is_closed else "open")
    elif standing.kind == "unreleased":
        standing = replace(standing, kind="fixed")
    return {
        "kind": standing.kind,
        "fixed_by": [change_reference(c, original) for c in standing.fixed_in if c.kind != "version"],
        "fixed_in": [change_reference(c, original) for c in standing.fixed_in if c.kind == "version"],
        "reporter_version": standing.reporter_version and code(standing.reporter_version),
    }


def _change(fixing: FixingChange, said: Answer, home: str) -> dict[str, Any]:
    standing, match = fixing.standing, _fixed_match(fixing, said)
    is_duplicates = match is not None and match is said.duplicate
    return {
        "reference": pull_request_reference(fixing.change, fixing.repo, home),
        "title": plain(fixing.change.title),
        "kind": standing.kind,
        "sure": is_duplicates or fixing.confidence >= DUPLICATE_FROM,
        "project": code(path_of(fixing.repo)) if fixing.repo != home else None,
        "release": next((code(each.reference) for each in standing.fixed_in if each.kind == "version"), None),
        "reporter_version": standing.reporter_version and code(standing.reporter_version),
        "fixes": match and issue_reference(match.issue, match.repo, home),
        "fixes_duplicate": is_duplicates,
        "error_line": code(fixing.error or ""),
    }


def _fixed_match(fixing: FixingChange, said: Answer) -> Match | None:
    its_own = (m for m in said.likely_matches if (m.repo, m.issue.number) == (fixing.repo, fixing.match))
    return next(its_own, None) if fixing.fixes_match else None


def _fix(fix: Fix, said: Answer, home: str) -> dict[str, Any]:
    change = said.change if fix.source.kind == pull_requests.KIND else None
    in_thread = issue_reference(fix.thread, fix.repo, home, fix.source.link)
    quote = block_quote(fix.source.text, trusted=fix.source.by_maintainer)
    return {
        "reference": pull_request_reference(change.change, change.repo, home) if change else in_thread,
        "is_workaround": change is not None,
        "confirmed_by": fix.confirmed_by,
        "quote": quote if len(quote.encode()) <= LONGEST_QUOTE_BYTES else "",
    }


def _section(section: Section) -> dict[str, Any]:
    quote = block_quote(section.text, trusted=True)
    return {
        "reference": section_reference(section),
        "file": code(section.path),
        "release": section.release and code(section.release),
        "quote": quote if len(quote.encode()) <= LONGEST_SECTION_BYTES else "",
    }


def sample_change(repo: str) -> Answer:
    """Make up an answer that holds a pull request and nothing else."""
    standing = Standing("outdated", (FixedIn("version", "2"), FixedIn("pull", "3")), "1")
    change = FixingChange(
        repo, Change(3, "Title"), 1, "merged", standing, "2", error="E: x", is_likely=True, shown=True
    )
    return Answer(Reading(), (), (), (), standing, (change,))


def sample_answers(repo: str) -> Iterator[Answer]:
    """Yield made-up answers of every shape, to find a template's faults before an issue does."""
    nothing, issue = Answer(Reading(), (), (), (), None), Issue(1, "Title", state="closed")
    labels = (LabelSuggestion("a", 1, True), LabelSuggestion("b", 1, True))
    yield from (nothing, replace(nothing, labels=labels), replace(nothing, reply="Reply"))
    yield from (replace(nothing, asks=asks) for asks in (("version",), get_args(Ask)))
    yield from (
        replace(nothing, section=Section("FAQ.md", "Heading", "Text", None, version)) for version in (None, "2")
    )
    landed = (FixedIn("version", "2"), FixedIn("pull", "3"))
    standings = [Standing("open"), Standing("closed"), Standing("fixed", landed), Standing("outdated", landed, "1")]
    standings += [Standing("regression"), Standing("regression", landed, "2")]
    evidence = [Evidence(True, "E", "f", "a.py"), Evidence(error_line="E: x"), Evidence(exception="E", words=("w",))]
    evidence += [Evidence(words=("w",), found_in=1), Evidence(translations=(("a", "b"),)), Evidence()]
    fix = Fix(repo, 1, issue, FixSource("comment", text="Fix"), 1, True)
    for standing, shared in product(standings, evidence):
        duplicate = Match(repo, issue, 1, "duplicate", shared, 2, (issue,))
        related = Match(repo, replace(issue, state="open"), 1, "related", shared)
        yield replace(
            nothing,
            duplicates=(duplicate, related),
            standing=standing,
            labels=labels,
            fixes=(replace(fix, confirmed_by="reporter"),),
        )
    yield replace(nothing, duplicates=(related,), fixes=(fix,))
    yield replace(nothing, duplicates=(duplicate,), is_confirmed=True)
    (change,) = sample_change(repo).changes
    for standing in (*standings[2:], Standing("fixed"), Standing("fix_pending"), Standing("unreleased", landed)):
        yield replace(nothing, standing=standing, changes=(replace(change, standing=standing, confidence=0.5),))
        through = replace(change, standing=standing, match=1, fixes_match=True)
        for match in (duplicate, related):
            yield replace(nothing, duplicates=(match,), standing=standing, changes=(through,), fixes=(fix,))
