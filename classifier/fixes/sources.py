"""The places where fixes are looked for. A new one is a function that yields them, and a line in `SOURCES`."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from classifier.fixes.changes import Changes, Lineage, changes_only_docs, says_it_fixes
from classifier.fixes.delivery import delivery
from classifier.fixes.docs import Docs
from classifier.fixes.model import Fix, Problem
from classifier.fixes.releases import Releases
from classifier.fixes.threads.excerpt import excerpt_of
from classifier.fixes.threads.parsing import parse_comment
from classifier.fixes.threads.solution import explains
from classifier.fixes.threads.standing import ReadThread, thread_standing
from classifier.fixes.workarounds import workaround_in
from classifier.issues import Change, Issue
from classifier.matching.pointers import FIRST_REPLIES, pointers_in
from classifier.report import Report
from classifier.text.references import Project
from classifier.text.vouching import is_plain_advice

# No further thread is opened once those already read held this many comments.
COMMENT_BUDGET = 12
# With this many merged fixes, and none for more of its reports than any other, a problem has no single fix.
SEVERAL_FIXES = 3
# A thread only says so, where closing words are the pull request's own.
SAID_IN_THREAD = 0.5
EXPLANATION_CONFIDENCE = 0.5
LONGEST_POINTER = 120
CLOSED_TOGETHER = timedelta(days=7)

# A fenced block without its language, or a code span
_CODE = re.compile(r"```\w*\s([^`]+)```|`([^`\n]+)`")


@dataclass
class Case:
    """One report, and what may hold its fix. `problem` is the one that it is taken to be a report of."""

    report: Report
    project: Project
    changes: Changes
    releases: Releases
    problem: Problem | None = None
    # A pull request that is taken to fix it, although no earlier report says so.
    change: int | None = None
    docs: Docs | None = None
    pinned_reply: str | None = None
    # The issues and pull requests whose fixes people have rejected for this report, each with its repository.
    rejected: Collection[tuple[str, int]] = ()

    def for_report(self, report: Report) -> "Case":
        """The same case for another report, with the threads that were read already."""
        other = copy(self)
        other.report = report
        return other

    def allows(self, fix: Fix) -> bool:
        """A rejected issue takes with it the pull request that fixed it."""
        fixed = (*fix.change.closes, self.problem and self.problem.root.number) if fix.change else ()
        return not any((fix.repo, number) in self.rejected for number in (fix.number, *fixed))

    @property
    def version(self) -> str | None:
        """The reporter's version of this project, which is not their own where it is upstream."""
        is_own = self.project.repo == self.report.project.repo
        return self.report.version if is_own else self.report.versions.of_package(self.project.names)

    @cached_property
    def threads(self) -> list[ReadThread]:
        read, comments = [], 0
        for thread in self.problem.threads if self.problem else ():
            if comments < COMMENT_BUDGET or thread.marked_fix:
                read.append(ReadThread(thread, self.project))
                # One long thread must not crowd out the short report that holds the fix.
                comments += min(len(thread.comments), COMMENT_BUDGET // 2)
        return read

    @cached_property
    def lineages(self) -> dict[int, Lineage]:
        return self.changes.lineages(self.closers.keys())

    @cached_property
    def closers(self) -> dict[int, float]:
        """How many of the problem's reports each pull request fixes."""
        closers: dict[int, float] = {self.change: 1} if self.change else {}
        if self.problem:
            claims = (claim.fixed_in for it in self.threads if it.thread.is_closed for claim in it.claims)
            closers |= {int(claim.reference): SAID_IN_THREAD for claim in claims if claim.kind == "pull"}
            closers |= self.changes.closing(self.problem.numbers)
        return closers


def from_pins(case: Case) -> Iterator[Fix]:
    """The reply that maintainers pinned to the crash, or set for the error."""
    if case.pinned_reply:
        yield Fix("pin", case.report.project.repo, 1.0, text=case.pinned_reply, by_maintainer=True, is_sure=True)


def from_changes(case: Case) -> Iterator[Fix]:
    """The pull requests that close a report, the likeliest first. Of equals, the older did not suffice."""
    problem, closers = case.problem, case.closers
    in_force = {number: lineage for number, lineage in case.lineages.items() if not lineage.is_reverted}
    closes_root = case.changes.closing([problem.root.number]) if problem else {}

    def rank(number: int) -> tuple[float, ...]:
        lineage = in_force[number]
        is_code = not changes_only_docs(lineage.change)
        fits_state = not problem or problem.root.is_closed == bool(lineage.change.merged_at)
        return fits_state, is_code, not lineage.is_backport, number in closes_root, closers[number], number

    ranked = sorted(in_force, key=rank, reverse=True)
    merged = [n for n in ranked if in_force[n].change.merged_at and not in_force[n].is_backport]
    for place, number in enumerate(ranked):
        is_single = len(merged) < SEVERAL_FIXES or all(
            closers[number] > max(closers[n], 1) for n in merged if n != number
        )
        is_meant = number != case.change or says_it_fixes(in_force[number].change)
        is_sure = (
            place == 0 and is_single and is_meant and all(rank(number)[:2]) and not (problem and problem.is_tracking)
        )
        yield replace(change_as_fix(in_force[number], case), confidence=1 / (place + 1) ** 2, is_sure=is_sure)


def change_as_fix(lineage: Lineage, case: Case) -> Fix:
    change, delivered = lineage.change, delivery(lineage.change, lineage.copies, case.releases, case.version)
    release = delivered.release.name if delivered.release else None
    fix = Fix("change", case.project.repo, 1.0, change.number, standing=delivered.standing, release=release)
    return with_change(fix, change)


def with_change(fix: Fix, change: Change) -> Fix:
    """Nothing of a pull request that nobody has vouched for is repeated. Whoever has it needs no workaround."""
    fix = replace(fix, change=change, url=change.url, author=change.author)
    if not change.is_vouched_for:
        return fix
    has_it = fix.standing and fix.standing.kind == "regression"
    return replace(fix, title=change.title, text="" if has_it else workaround_in(change.body))


def from_docs(case: Case) -> Iterator[Fix]:
    """The passage of the documentation that spells out the error, unless the reporter has linked its page."""
    section = case.docs and case.docs.find(case.report.reading, case.version)
    if section and (section.release or section.path not in case.report.text):
        fix = Fix("docs", case.report.project.repo, 1.0, key=section.path, title=section.heading, url=section.url)
        yield replace(fix, text=section.text, release=section.release, by_maintainer=True, is_sure=True)


def from_threads(case: Case) -> Iterator[Fix]:
    """Where the threads say that it stands, the comment that solved each, and the reasons that maintainers gave."""
    if not (problem := case.problem):
        return
    repo, unmerged = (
        case.project.repo,
        {n for n, it in case.lineages.items() if it.is_reverted or not it.change.merged_at},
    )
    standing = thread_standing(case.threads, case.report, case.version, unmerged, is_tracking=problem.is_tracking)
    yield Fix("thread", repo, 0, problem.root.number, standing=standing, is_sure=True)
    for read in case.threads:
        if solution := read.solution:
            fix = Fix("thread", repo, solution.confidence, read.thread.number, confirmed_by=solution.confirmed_by)
            fix = with_comment(fix, read.thread, solution.comment.position, case.report.text)
            excerpt = excerpt_of(solution.comment.raw.body)
            is_useful = excerpt and not _was_tried(excerpt, case.report) and not _adds_nothing(excerpt, read, case)
            holds = not (read.solution_is_announcement and _was_outlived(read.thread, problem.root))
            is_sure = solution.is_likely and bool(is_useful) and holds
            yield replace(fix, is_sure=is_sure, is_announcement=read.solution_is_announcement)
    if standing.kind in ("open", "closed"):
        for thread, position in _explanations(case, problem):
            fix = Fix("thread", repo, EXPLANATION_CONFIDENCE, thread.number, is_sure=True, is_explanation=True)
            yield with_comment(fix, thread, position)


def with_comment(fix: Fix, thread: Issue, position: int, report: str = "") -> Fix:
    """Something to run, install or download is repeated only if a maintainer wrote it, or someone else confirmed it."""
    comment = thread.comments[position]
    text = excerpt_of(comment.body) or comment.body
    # A stranger who filed the thread too could have put any name into it.
    known = report if thread.is_by_reporter(comment) else f"{report} {thread.title} {thread.body}"
    may_repeat = comment.by_maintainer or fix.confirmed_by or is_plain_advice(text, known)
    fix = replace(fix, key=comment.id, position=position, url=comment.url or thread.url, author=comment.author)
    return replace(
        fix, text=text if may_repeat else "", by_maintainer=comment.by_maintainer, edited_at=comment.updated_at
    )


def with_text(fix: Fix, thread: Issue | None, change: Change | None) -> Fix | None:
    """Give a stored fix its text as it is now, or None if that is gone."""
    if fix.source == "change":
        return with_change(fix, change) if change else None
    if fix.source != "thread":
        return fix
    for position, comment in enumerate(thread.comments if thread else ()):
        if thread and comment.id == fix.key and (fix.key or position == fix.position):
            is_same = comment.by_maintainer or comment.updated_at == fix.edited_at
            return with_comment(fix if is_same else replace(fix, confirmed_by=None), thread, position)
    return None


# In order of precedence.
SOURCES: Sequence[Callable[[Case], Iterator[Fix]]] = (from_pins, from_docs, from_changes, from_threads)


def _explanations(case: Case, problem: Problem) -> Iterator[tuple[Issue, int]]:
    """A closed problem's last words or first answer, and what an earlier reporter was told who was sent to it."""
    if problem.root.is_closed:
        said = [comment for comment in case.threads[0].comments if comment.raw.by_maintainer]
        first = (comment for comment in said[:-2] if comment.position < FIRST_REPLIES)
        yield from ((problem.root, comment.position) for comment in (*said[::-1][:2], *first) if explains(comment))
    for thread in problem.sent_here.values():
        for pointer in (it for it in pointers_in(thread, case.project) if it.is_early and it.target in problem.numbers):
            if explains(parse_comment(pointer.comment, position := thread.comments.index(pointer.comment))):
                yield thread, position


def _was_outlived(thread: Issue, root: Issue) -> bool:
    """Whether the problem stayed open after this report of it was settled, so that only a part of it was fixed."""
    ended, root_ended = thread.closed_at, root.closed_at
    return not root.is_closed or bool(ended and root_ended and root_ended - ended > CLOSED_TOGETHER)


def _was_tried(fix: str, report: Report) -> bool:
    """Whether the report already holds every command or line of code that the fix would give."""
    pieces = [" ".join((block or span).split()) for block, span in _CODE.findall(fix)]
    text = " ".join(report.text.split())
    return any(" " in piece for piece in pieces) and all(piece in text for piece in pieces)


def _adds_nothing(fix: str, read: ReadThread, case: Case) -> bool:
    """Whether it only says "fixed in #8", as the standing does, or says "upgrade" to someone who has."""
    claims = read.claims_in_solution
    if any(claim.is_code_fix for claim in claims) and len(fix) < LONGEST_POINTER and "```" not in fix:
        return True
    return any(read.is_missing(claim, case.report, case.version) is False for claim in claims)
