"""The values that a comment's template gets. Each is safe Markdown already. `docs/comments.md` lists them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from bot.answer import Answer
from bot.comment.quoting import block_quote, code, plain, quote_answer
from bot.comment.references import change_reference, issue_reference
from classifier.answers import Evidence, Fix, FixedIn, FixSource, LabelSuggestion, Match, Standing
from classifier.issues import Issue
from classifier.traces import Reading

# A longer fix is linked, not cut: half a code block misleads. GitCode is safe up to 16 KB.
LONGEST_QUOTE_BYTES = 8000


def template_values(said: Answer, home: str) -> dict[str, Any]:
    duplicate, standing, fix = said.duplicate, said.standing, said.fix
    return {
        "answer": said.reply and quote_answer(said.reply),
        "confirmed": said.is_confirmed,
        "duplicate": duplicate and _match(duplicate, home),
        "related": [_match(match, home) for match in said.likely_matches if match is not duplicate],
        "standing": duplicate and standing and _standing(standing, duplicate.issue),
        "fix": fix and _fix(fix, home),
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


def _standing(standing: Standing, original: Issue) -> dict[str, Any]:
    return {
        "kind": standing.kind,
        "fixed_by": [change_reference(c, original) for c in standing.fixed_in if c.kind != "version"],
        "fixed_in": [change_reference(c, original) for c in standing.fixed_in if c.kind == "version"],
        "reporter_version": standing.reporter_version and code(standing.reporter_version),
    }


def _fix(fix: Fix, home: str) -> dict[str, Any]:
    quote = block_quote(fix.source.text, trusted=fix.source.by_maintainer)
    return {
        "reference": issue_reference(fix.thread, fix.repo, home, fix.source.link),
        "confirmed_by": fix.confirmed_by,
        "quote": quote if len(quote.encode()) <= LONGEST_QUOTE_BYTES else "",
    }


def sample_answers(repo: str) -> Iterator[Answer]:
    """Yield made-up answers of every shape, to find a template's faults before an issue does."""
    nothing, issue = Answer(Reading(), (), (), (), None), Issue(1, "Title", state="closed")
    labels = (LabelSuggestion("a", 1, True), LabelSuggestion("b", 1, True))
    yield from (nothing, replace(nothing, labels=labels), replace(nothing, reply="Reply"))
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
