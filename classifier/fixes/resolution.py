"""One standing and one fix for a case. The comment, the Crashes page and the Backlog all get theirs from here."""

from dataclasses import dataclass

from classifier.fixes.model import Fix, Standing
from classifier.fixes.sources import SEVERAL_FIXES, SOURCES, Case
from classifier.fixes.threads.claims import announces_fix
from classifier.fixes.threads.parsing import parse_thread
from classifier.report import Report


@dataclass(frozen=True, slots=True)
class Resolution:
    standing: Standing | None = None
    # The pull request that the standing comes from.
    change: Fix | None = None
    # What to tell the reporter to do.
    advice: Fix | None = None
    # Everything that was found, weak ones included.
    fixes: tuple[Fix, ...] = ()

    @property
    def has_outcome(self) -> bool:
        """Something is known beyond whether the problem is open."""
        standing = self.standing
        return bool(self.advice or (standing and (standing.is_declined or standing.kind not in ("open", "closed"))))

    @property
    def several_changes(self) -> list[Fix]:
        """The merged pull requests of a problem that has no single fix."""
        merged = [fix for fix in self.fixes if fix.is_merged]
        return merged if len(merged) >= SEVERAL_FIXES and not self.change else []


def resolve(case: Case) -> Resolution:
    fixes = [fix for source in SOURCES for fix in source(case) if case.allows(fix)]
    sure = [fix for fix in fixes if fix.is_sure]
    standings = [fix.standing for fix in sure if fix.standing]
    # A thread may name the version that holds the fix, where no stored release does.
    standing = next((it for it in standings if it.kind != "fixed" or it.names_version), None)
    if standing is None or (standing.kind in ("open", "closed") and standing is not standings[0]):
        standing = next(iter(standings), None)
    change = next((fix for fix in sure if fix.change), None)
    # A release note says less than the pull request itself.
    worded = (
        fix
        for fix in sure
        if (fix.text or fix.position is not None) and not (change and fix.source == "docs" and fix.release)
    )
    # A thread's own come last. Of those, one that may be quoted comes before one that may only be linked.
    advice = max(
        worded, key=lambda it: (1,) if it.source != "thread" else (0, bool(it.text), it.confidence), default=None
    )
    return Resolution(standing, change, advice, tuple(fixes))


def is_settled_by(standing: Standing, report: Report) -> bool:
    """Whether an open issue can be closed as fixed: it is one task, the fix came later, and nobody objects."""
    issue, fixed_at = report.issue, standing.fixed_at
    # A later report with no version may as well be a regression.
    came_later = bool(issue.created_at and fixed_at and issue.created_at < fixed_at)
    if not (standing.kind in ("outdated", "unreleased") or (standing.kind == "fixed" and came_later)):
        return False
    # Whoever wrote after the fix, and did not say that it worked, had a reason to leave the issue open.
    made_at = standing.merged_at or fixed_at
    since = (it for it in parse_thread(issue) if not (made_at and it.raw.created_at and it.raw.created_at < made_at))
    is_agreed = all(
        it.says_it_worked or (any(map(announces_fix, it.sentences)) and not it.does("failure")) for it in since
    )
    return is_agreed and not report.is_tracking and issue.state_reason != "reopened"
