"""Where a problem stands by what its threads say: open, declined, fixed, fixed in a newer version, or back again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from classifier.fixes.model import Standing
from classifier.fixes.threads.claims import (
    FixClaim,
    announces_fix,
    claims_of,
    disputes_fix,
    undisputed_claims,
    upgrades_in,
)
from classifier.fixes.threads.parsing import ParsedComment, parse_thread
from classifier.fixes.threads.solution import Solution, find_solution
from classifier.issues import Issue
from classifier.patterns import matches_any
from classifier.report import Report
from classifier.text.references import Project
from classifier.text.versions import is_dated, is_older

# An announcement that names no change counts only near the end of its thread.
LAST_WORDS = 3
DECLINING_LABELS = ("*wontfix*", "*won?t?fix*", "*as?intended*", "*by?design*", "*not?a?bug*", "*not?planned*")


@dataclass(frozen=True)
class ReadThread:
    """A thread, which is parsed once."""

    thread: Issue
    project: Project

    @cached_property
    def comments(self) -> list[ParsedComment]:
        return parse_thread(self.thread)

    @cached_property
    def solution(self) -> Solution | None:
        return find_solution(self.thread, self.comments)

    @cached_property
    def claims(self) -> list[FixClaim]:
        likely = self.solution.comment if self.solution and self.solution.is_likely else None
        return undisputed_claims(self.thread, self.comments, likely, self.project)

    @property
    def claims_in_solution(self) -> list[FixClaim]:
        said = self.solution.comment if self.solution else None
        return claims_of(said, self.project) + upgrades_in(said, self.project) if said else []

    @property
    def solution_is_announcement(self) -> bool:
        said = self.solution.comment if self.solution else None
        is_fixed = any(claim.is_code_fix for claim in self.claims_in_solution) or (said and said.does("landed"))
        return bool(said and is_fixed and not said.does("workaround"))

    @property
    def is_declined(self) -> bool:
        said = [comment for comment in self.comments[-LAST_WORDS:] if comment.raw.by_maintainer]
        is_labelled = any(matches_any(label, DECLINING_LABELS) for label in self.thread.labels)
        return is_labelled or (any(comment.does("declining") for comment in said) and not self.claims)

    @property
    def ends_with_announcement(self) -> bool:
        """Whether it ends with "this has been fixed". After advice, or from a user, that means "fixed for me"."""
        if self.solution and self.solution.is_likely and not self.solution.comment.does("landed"):
            return False
        for comment in reversed(self.comments[-LAST_WORDS:]):
            if disputes_fix(comment):
                return False
            is_user = self.thread.is_by_reporter(comment.raw) or comment.does("own_fix")
            if any(map(announces_fix, comment.sentences)) and (comment.raw.by_maintainer or not is_user):
                return True
        return False

    def installed(self, claim: FixClaim, report: Report, version: str | None) -> str | None:
        """The reporter's version of the package that the claim names a version of."""
        fixed_in, stated = claim.fixed_in, report.versions
        if fixed_in.kind != "version":
            return None
        if fixed_in.package:
            return stated.of_package([fixed_in.package])
        # A bare name such as "bench" need not be the project's.
        if (
            not version
            and "/" not in self.project.repo
            and (guess := stated.only_package_in_series(fixed_in.reference))
        ):
            return stated.of_package([guess])
        return version if version and is_dated(version) == is_dated(fixed_in.reference) else None

    def is_missing(self, claim: FixClaim, report: Report, version: str | None) -> bool | None:
        """Whether the reporter lacks the version that the claim names. None where that is unknown."""
        installed = self.installed(claim, report, version)
        return is_older(installed, claim.fixed_in.reference) if installed else None


def thread_standing(
    threads: Sequence[ReadThread], report: Report, version: str | None, unmerged: Collection[int], *, is_tracking: bool
) -> Standing:
    """The root's thread comes first. A claim that one of the `unmerged` pull requests fixed it is not believed."""
    root = threads[0]
    if not root.thread.is_closed:
        return Standing("open")
    if root.thread.state_reason == "not_planned" or root.is_declined:
        return Standing("closed", is_declined=root.is_declined)
    claims = next((read.claims for read in threads if read.claims), [])
    if is_tracking or any(it.fixed_in.kind == "pull" and int(it.fixed_in.reference) in unmerged for it in claims):
        return Standing("closed")
    # Naming a package that the reporter does not have would be telling them to install it.
    claims = [it for it in claims if not it.fixed_in.package or it.fixed_in.package in report.text.lower()]
    compared = [(it, installed) for it in claims if (installed := root.installed(it, report, version))]
    missing = [is_older(installed, claim.fixed_in.reference) for claim, installed in compared]
    # A fix that was released on two branches ("2.4" and "1.9.1") is surely missing only from a version older than both.
    if compared and all(missing):
        return Standing("outdated", (compared[0][0].fixed_in,), compared[0][1], fixed_at=root.thread.closed_at)
    fixed_in = tuple(claim.fixed_in for claim in claims if claim.is_code_fix)
    if not (fixed_in or root.ends_with_announcement):
        return Standing("closed")
    holds_fix = any(claim.is_code_fix for claim, _ in compared) and not any(missing)
    installed = compared[0][1] if compared else version
    return Standing("regression" if holds_fix else "fixed", fixed_in, installed, fixed_at=root.thread.closed_at)
