"""Tell where a matched problem stands for the new reporter: open, fixed, fixed in a newer version, or back again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from classifier.answers import FixedIn, Match, Standing
from classifier.fixes.landings import Landing, announces_fix, disputes_fix, landings_of
from classifier.fixes.reading import Reading, read_thread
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


def standing(issue: Issue, match: Match) -> Standing:
    thread = match.issue
    if not thread.is_closed:
        return Standing("open")
    if thread.state_reason == "not_planned":
        return Standing("closed")
    readings = read_thread(thread)
    solution = _likely_solution(thread, readings)
    landings = landings_of(thread, readings, solution) or _landings_on_other_reports(match)
    releases = [release for landing in landings if (release := _release(landing, issue, match.repo))]

    # A fix released on two branches ("2.4" and "1.9.1") is surely missing only from a version older than both.
    if releases and all(release.is_missing for release in releases):
        return Standing("outdated", (releases[0].fixed_in,), releases[0].installed)
    version = releases[0].installed if releases else project_version(issue, match.repo)
    fixed_in = tuple(_named(landing, match.repo) for landing in landings)
    if not (any(landing.is_code_fix for landing in landings) or _ends_with_announcement(thread, readings, solution)):
        return Standing("fixed" if solution else "closed", fixed_in, version)
    may_lack_fix = (
        any(release.is_missing for release in releases) if releases else _may_be_old(version, match, landings)
    )
    return Standing("fixed" if may_lack_fix or _closed_after(thread, issue) else "regression", fixed_in, version)


def _likely_solution(thread: Issue, readings: Sequence[Reading]) -> Reading | None:
    choice = choose(thread, readings) if readings else None
    return choice.reading if choice and choice.is_likely else None


def _landings_on_other_reports(match: Match) -> list[Landing]:
    for report in match.other_reports[:MAX_OTHER_REPORTS]:
        if landings := landings_of(report, read_thread(report), None):
            return landings
    return []


def _release(landing: Landing, issue: Issue, repo: str) -> Release | None:
    if landing.fixed_in.kind != "version":
        return None
    version = landing.fixed_in.reference
    if _is_elsewhere(landing, repo):
        installed = package_version(issue, [str(landing.package)])
    else:
        installed = project_version(issue, repo)
        # A bare name such as "bench" need not be the project's.
        if not installed and "/" not in repo and (guess := only_package_in_series(issue, version)):
            installed = package_version(issue, [guess])
    return Release(_named(landing, repo), installed, is_older(installed, version)) if installed else None


def _is_elsewhere(landing: Landing, repo: str) -> bool:
    return landing.package is not None and landing.package not in project_names(repo)


def _named(landing: Landing, repo: str) -> FixedIn:
    """Another package's version reads "numpy 1.24", lest it pass for this project's."""
    if _is_elsewhere(landing, repo):
        return replace(landing.fixed_in, reference=f"{landing.package} {landing.fixed_in.reference}")
    return landing.fixed_in


def _ends_with_announcement(thread: Issue, readings: Sequence[Reading], solution: Reading | None) -> bool:
    """A "this has been fixed" that names no change. After advice, or from the reporter, it means "fixed for me"."""
    if solution and not solution.does("landed"):
        return False
    for reading in reversed(readings[-LAST_WORDS:]):
        if disputes_fix(reading):
            return False
        says_fixed = any(map(announces_fix, reading.sentences))
        is_user = by_reporter(thread, reading) or reading.does("own_fix")
        if says_fixed and (reading.comment.by_maintainer or not is_user):
            return True
    return False


def _may_be_old(version: str | None, match: Match, landings: Sequence[Landing]) -> bool:
    """With no release to compare: a fix in a package of unknown version, or no upgrade since the first report."""
    if any(_is_elsewhere(landing, match.repo) for landing in landings):
        return True
    first_broken = project_version(match.issue, match.repo)
    return bool(version and first_broken and not is_older(first_broken, version))


def _closed_after(thread: Issue, issue: Issue) -> bool:
    return bool(thread.closed_at and issue.created_at and thread.closed_at >= issue.created_at)
