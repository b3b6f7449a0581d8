"""Tell where a matched problem stands for the new reporter: open, fixed, fixed in a newer version, or back again."""

from collections.abc import Sequence

from classifier.answers import Match, Standing
from classifier.fixes.landings import Landing, disputes_fix, landings_of
from classifier.fixes.reading import Reading, read_thread
from classifier.fixes.solution import choose
from classifier.fixes.versions import is_older, package_version, project_names, project_version
from classifier.issues import Issue


def standing(issue: Issue, match: Match) -> Standing:
    thread = match.issue
    if not thread.is_closed:
        return Standing("open")
    readings = read_thread(thread)
    if thread.state_reason in ("not_planned", "duplicate") or not readings:
        return Standing("closed")
    choice = choose(thread, readings)
    landings = landings_of(thread, readings, choice.reading if choice.is_likely else None)
    fixed_in = tuple(landing.fixed_in for landing in landings)
    releases = [landing for landing in landings if landing.fixed_in.kind == "version"]

    if outdated := _outdated(issue, match.repo, releases):
        return outdated
    version = project_version(issue, match.repo)
    if _code_was_fixed(match.repo, readings, landings):
        is_back = _closed_before(thread, issue) and not _may_be_old_install(version, match, releases)
        return Standing("regression" if is_back else "fixed", fixed_in, version)
    return Standing("fixed" if choice.is_likely or landings else "closed", fixed_in, version)


def _outdated(issue: Issue, repo: str, releases: Sequence[Landing]) -> Standing | None:
    """A fix released on two branches ("2.4" and "1.9.1") is missing only from a version older than both."""
    behind = []
    for release in releases:
        if release.package is None or release.package in project_names(repo):
            installed = project_version(issue, repo)
        else:
            installed = package_version(issue, [release.package])
        if installed and not is_older(installed, release.fixed_in.reference):
            return None
        if installed:
            behind.append(Standing("outdated", (release.fixed_in,), installed))
    return behind[0] if behind else None


def _code_was_fixed(repo: str, readings: Sequence[Reading], landings: Sequence[Landing]) -> bool:
    if landings:
        return any(landing.is_code_fix and landing.package in (None, *project_names(repo)) for landing in landings)
    last_word = next((r for r in reversed(readings) if r.does("landed") or disputes_fix(r)), None)
    return last_word is not None and last_word.does("landed")


def _closed_before(thread: Issue, issue: Issue) -> bool:
    """Without dates, a stored issue that is closed was closed before the new one came."""
    return not (thread.closed_at and issue.created_at) or thread.closed_at < issue.created_at


def _may_be_old_install(version: str | None, match: Match, releases: Sequence[Landing]) -> bool:
    """Where no release is named, a version no newer than the first reporter's cannot hold the fix."""
    first_broken = project_version(match.issue, match.repo)
    return bool(version and first_broken and not releases and not is_older(first_broken, version))
