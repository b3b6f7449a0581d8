"""The values that a comment's template gets. Each is safe Markdown already. `docs/comments.md` lists them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, get_args

from bot.base.repo_names import path_of
from bot.comment.quoting import block_quote, code, plain, quote_answer
from bot.comment.references import fixed_in_reference, issue_reference, pull_request_reference, section_reference
from classifier.answer import Answer, Match
from classifier.fixes.model import Fix, FixedIn, Standing
from classifier.issues import Change, Issue
from classifier.matching.evidence import Evidence
from classifier.report.gaps import Ask
from classifier.traces import Reading

# A longer fix is linked, not cut: half a code block misleads. GitCode is safe up to 16 KB.
LONGEST_QUOTE_BYTES = 8000
LONGEST_SECTION_BYTES = 2500


def template_values(answer: Answer, home: str) -> dict[str, Any]:
    duplicate, change, fix = answer.duplicate, answer.change, answer.fix
    standing = duplicate.standing if duplicate and answer.shared_error else answer.standing
    return {
        "answer": answer.reply and quote_answer(answer.reply.text),
        "confirmed": bool(duplicate and duplicate.is_confirmed),
        "duplicate": duplicate and _match(duplicate, home),
        "related": [_match(match, home) for match in answer.named_matches if match is not duplicate],
        "standing": duplicate and standing and _standing(standing, duplicate.issue),
        "change": change and change.change and _change(change, change.change, answer, home),
        "fix": fix and _fix(fix, home),
        "section": answer.section and _section(answer.section),
        "asks": answer.asks,
        "attachment": None if answer.attachment is None else _attachment(answer),
        "project": code(path_of(home).rpartition("/")[2]),
        "labels": [code(name) for name in answer.named_labels],
    }


def _match(match: Match, home: str) -> dict[str, Any]:
    shared = match.evidence
    return {
        "reference": issue_reference(match.issue, match.repo, home),
        "title": plain(match.title),
        "closed": match.issue.is_closed,
        "times_reported": match.times_reported,
        "standing": match.standing and _standing(match.standing, match.issue),
        "evidence_in": match.evidence_in and issue_reference(match.evidence_in, match.repo, home),
        "was_sent_here": match.was_sent_here,
        "same_crash": shared.same_crash,
        "exception": code(shared.exception or ""),
        "function": code(shared.function or ""),
        "file": code((shared.file or "").replace("\\", "/").rpartition("/")[2]),
        "error_line": code(shared.error_line or ""),
        "words": [code(word) for word in shared.words],
        "translations": [(code(ours), code(theirs)) for ours, theirs in shared.translations],
    }


def _standing(standing: Standing, issue: Issue) -> dict[str, Any]:
    return {
        "kind": standing.kind,
        "declined": standing.is_declined,
        "fixed_by": [fixed_in_reference(it, issue) for it in standing.fixed_in if it.kind != "version"],
        "fixed_in": [fixed_in_reference(it, issue) for it in standing.fixed_in if it.kind == "version"],
        "reporter_version": standing.reporter_version and code(standing.reporter_version),
    }


def _change(fix: Fix, change: Change, answer: Answer, home: str) -> dict[str, Any]:
    standing, duplicate = answer.standing or Standing("fixed"), None if answer.shared_error else answer.duplicate
    return {
        "reference": pull_request_reference(change, fix.repo, home),
        "title": plain(fix.title),
        "kind": standing.kind,
        "sure": duplicate is not None,
        "proposed": not (change.merged_at or change.is_vouched_for),
        "project": code(path_of(fix.repo)) if fix.repo != home else None,
        "release": next(iter(_standing(standing, Issue(0))["fixed_in"]), None),
        "reporter_version": standing.reporter_version and code(standing.reporter_version),
        "fixes": duplicate and issue_reference(duplicate.issue, duplicate.repo, home),
        "fixes_duplicate": duplicate is not None,
        "error_line": code(answer.shared_error or ""),
    }


def _fix(fix: Fix, home: str) -> dict[str, Any]:
    in_thread = issue_reference(Issue(fix.number or 0, url=fix.url), fix.repo, home)
    quote = block_quote(fix.text, trusted=fix.by_maintainer)
    return {
        "reference": pull_request_reference(fix.change, fix.repo, home) if fix.change else in_thread,
        "is_workaround": fix.change is not None,
        "is_explanation": fix.is_explanation,
        "is_withheld": not fix.text,
        "by_maintainer": fix.by_maintainer,
        "confirmed_by": fix.confirmed_by,
        "quote": quote if len(quote.encode()) <= LONGEST_QUOTE_BYTES else "",
    }


def _attachment(answer: Answer) -> dict[str, Any]:
    name, line = (code(text or "") for text in (answer.attachment, answer.attached_error))
    return {"name": name, "is_image": answer.is_from_image, "error_line": line}


def _section(section: Fix) -> dict[str, Any]:
    quote = block_quote(section.text, trusted=True)
    return {
        "reference": section_reference(section),
        "file": code(section.key or ""),
        "release": section.release and code(section.release),
        "quote": quote if len(quote.encode()) <= LONGEST_SECTION_BYTES else "",
    }


def sample_answers(repo: str) -> Iterator[Answer]:
    """Yield made-up answers of every shape, to find a template's faults before an issue does."""
    nothing, issue = Answer(Reading()), Issue(1, "Title", state="closed")
    yield from (
        nothing,
        replace(nothing, named_labels=("a", "b")),
        replace(nothing, advice=Fix("pin", repo, 1, text="Reply")),
    )
    yield from (replace(nothing, asks=asks) for asks in (*zip(get_args(Ask)), ("steps", "version")))
    yield replace(nothing, asks=("version",), attachment="a.log", attached_error="E: x")
    yield replace(nothing, asks=("version",), attachment="", is_from_image=True)
    section = Fix("docs", repo, 1, key="FAQ.md", title="Heading", text="Text")
    yield from (replace(nothing, advice=it) for it in (section, replace(section, release="2")))
    landed = (FixedIn("version", "2"), FixedIn("pull", "3"))
    fixed = [
        Standing("fixed"),
        Standing("fixed", landed),
        Standing("outdated", landed, "1"),
        Standing("regression", landed, "2"),
    ]
    fixed += [Standing("fix_pending", landed[1:]), Standing("unreleased", landed[1:])]
    evidence = [Evidence(True, "E", "f", "a.py"), Evidence(error_line="E: x"), Evidence(exception="E", words=("w",))]
    evidence += [Evidence(words=("w",)), Evidence(translations=(("a", "b"),)), Evidence()]
    fix = Fix("thread", repo, 1, 1, text="Fix", confirmed_by="reporter")
    for standing, shared in product([Standing("open"), Standing("closed", is_declined=True), *fixed], evidence):
        duplicate = Match(repo, issue, 1, "duplicate", shared, times_reported=2, standing=standing)
        related = replace(duplicate, verdict="related", evidence_in=issue)
        yield replace(nothing, matches=(duplicate, related), standing=standing, named_labels=("a",), advice=fix)
    yield replace(nothing, matches=(related,), advice=replace(fix, text="", confirmed_by=None))
    yield replace(nothing, matches=(replace(duplicate, is_confirmed=True),), advice=replace(fix, is_explanation=True))
    for standing, matches in product(fixed, ((), (duplicate,))):
        change = Fix("change", repo, 1, 3, title="Title", text="Fix", change=Change(3))
        yield replace(nothing, matches=matches, standing=standing, change=change, shared_error="E: x", advice=change)
