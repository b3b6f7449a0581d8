"""Gives the status of a matched problem for the new reporter: open, fixed, fixed in a newer version, or regressed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from classifier.answers import FixedIn, Match, Standing
from classifier.fixes.fix_claims import FixClaim, announces_fix, disputes_fix, undisputed_claims
from classifier.fixes.parsing import ParsedComment, parse_thread
from classifier.fixes.replies import by_reporter
from classifier.fixes.solution import choose
from classifier.fixes.versions import (
    is_older,
    only_package_in_series,
    package_version,
    project_names,
    project_version,
)
from classifier.issues import Issue

MAX_OTHER_REPORTS = 2
# An announcement that names no change counts only near the end of its thread.
LAST_WORDS = 3


@dataclass(frozen=True, slots=True)
class Release:
    """A version that holds the fix, beside the reporter's version of the same package."""

    fixed_in: FixedIn
    installed: str
    is_missing: bool


def standing(issue: Issue, match: Match, version_names: Collection[str] = ()) -> Standing:
    """Go by the match's thread alone. `version_names` are what else reporters call the project."""
    thread = match.issue
    if not thread.is_closed:
        return Standing("open")
    if thread.state_reason == "not_planned":
        return Standing("closed")
    comments = parse_thread(thread)
    solution = _likely_solution(thread, comments)
    claims = undisputed_claims(thread, comments, solution) or _claims_on_other_reports(match)
    claims = [replace(x, package=None) if x.package in version_names else x for x in claims]
    releases = [release for claim in claims if (release := _release(claim, issue, match.repo, version_names))]

    # A fix released on two branches ("2.4" and "1.9.1") is surely missing only from a version older than both.
    if releases and all(release.is_missing for release in releases):
        return Standing("outdated", (releases[0].fixed_in,), releases[0].installed)
    version = releases[0].installed if releases else project_version(issue, match.repo, version_names)
    fixed_in = tuple(_qualified(claim, match.repo) for claim in claims)
    if not (any(claim.is_code_fix for claim in claims) or _ends_with_announcement(thread, comments, solution)):
        return Standing("fixed" if solution else "closed", fixed_in, version)
    if releases:
        may_lack_fix = any(release.is_missing for release in releases)
    else:
        may_lack_fix = _may_lack_fix(version, match, claims, version_names)
    return Standing("fixed" if may_lack_fix or _closed_after(thread, issue) else "regression", fixed_in, version)


def _likely_solution(thread: Issue, comments: Sequence[ParsedComment]) -> ParsedComment | None:
    choice = choose(thread, comments) if comments else None
    return choice.comment if choice and choice.is_likely else None


def _claims_on_other_reports(match: Match) -> list[FixClaim]:
    for report in match.other_reports[:MAX_OTHER_REPORTS]:
        if claims := undisputed_claims(report, parse_thread(report), None):
            return claims
    return []


def _release(claim: FixClaim, issue: Issue, repo: str, version_names: Collection[str]) -> Release | None:
    if claim.fixed_in.kind != "version":
        return None
    version = claim.fixed_in.reference
    if _is_other_package(claim, repo):
        installed = package_version(issue, [str(claim.package)])
    else:
        installed = project_version(issue, repo, version_names)
        # A bare name such as "bench" need not be the project's.
        if not installed and "/" not in repo and (guess := only_package_in_series(issue, version)):
            installed = package_version(issue, [guess])
    return Release(_qualified(claim, repo), installed, is_older(installed, version)) if installed else None


def _is_other_package(claim: FixClaim, repo: str) -> bool:
    return claim.package is not None and claim.package not in project_names(repo)


def _qualified(claim: FixClaim, repo: str) -> FixedIn:
    """The claim's reference, with the package's name before another project's version: "numpy 1.24"."""
    if _is_other_package(claim, repo):
        return replace(claim.fixed_in, reference=f"{claim.package} {claim.fixed_in.reference}")
    return claim.fixed_in


def _ends_with_announcement(thread: Issue, comments: Sequence[ParsedComment], solution: ParsedComment | None) -> bool:
    """Whether the thread ends with "this has been fixed". After advice, or from a user, that means "fixed for me"."""
    if solution and not solution.does("landed"):
        return False
    for comment in reversed(comments[-LAST_WORDS:]):
        if disputes_fix(comment):
            return False
        says_fixed = any(map(announces_fix, comment.sentences))
        is_user = by_reporter(thread, comment) or comment.does("own_fix")
        if says_fixed and (comment.raw.by_maintainer or not is_user):
            return True
    return False


def _may_lack_fix(version: str | None, match: Match, claims: Sequence[FixClaim], names: Collection[str]) -> bool:
    """Whether the reporter may lack the fix: it is in another package, or they run the first report's version."""
    if any(_is_other_package(claim, match.repo) for claim in claims):
        return True
    first_broken = project_version(match.issue, match.repo, names)
    return bool(version and first_broken and not is_older(first_broken, version))


def _closed_after(thread: Issue, issue: Issue) -> bool:
    return bool(thread.closed_at and issue.created_at and thread.closed_at >= issue.created_at)
