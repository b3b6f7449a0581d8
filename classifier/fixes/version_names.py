"""Learn which package name or form field holds the project's version, by comparing its values with the releases."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from classifier.fixes.releases import RECENT_RELEASES, Releases
from classifier.issues import Issue
from classifier.report.versions import StatedVersions
from classifier.text.versions import comparable, is_development

# Forms change, so the newest issues tell most.
MOST_ISSUES = 300
RELEARN_AFTER = 50
FEWEST_REPORTS = 3
# Some other package may share one number with the project, but it does not keep step.
FEWEST_VERSIONS = 2
LEAST_SHARE = 0.8
# Of the reports of a name, this share must give one of the few newest releases of their day.
LEAST_RECENT_SHARE = 0.4
# A name that is far rarer than the best one is a coincidence, or a product that is released in step.
LEAST_SHARE_OF_BEST = 0.1


class Stated(NamedTuple):
    """The versions that one issue gives, by name."""

    filed: datetime | None
    versions: Mapping[str, str]


def stated_versions(issue: Issue) -> Stated:
    given = StatedVersions(f"{issue.title}\n{issue.body}").by_name()
    return Stated(issue.created_at, {name: version for name, version in given.items() if not is_development(version)})


def learning_round(issues: int) -> int:
    """It changes when it is time to learn again. A young tracker learns from every issue."""
    return issues if issues < RELEARN_AFTER else issues - issues % RELEARN_AFTER


def learn_version_names(issues: Sequence[Stated], releases: Releases) -> frozenset[str]:
    reports = defaultdict(list)
    for filed, versions in issues:
        for name, version in versions.items():
            reports[name].append((filed, version))
    fitting = {name: len(given) for name, given in reports.items() if _keeps_step(given, releases)}
    return frozenset(name for name, count in fitting.items() if count >= LEAST_SHARE_OF_BEST * max(fitting.values()))


def _keeps_step(reports: Sequence[tuple[datetime | None, str]], releases: Releases) -> bool:
    if len(reports) < FEWEST_REPORTS:
        return False
    ages = [(version, age) for filed, version in reports if (age := _age(version, filed, releases)) is not None]
    return (
        len(ages) >= LEAST_SHARE * len(reports)
        and len({version for version, _ in ages}) >= FEWEST_VERSIONS
        and sum(age < RECENT_RELEASES for _, age in ages) >= LEAST_RECENT_SHARE * len(reports)
    )


def _age(version: str, filed: datetime | None, releases: Releases) -> int | None:
    """Count the higher final releases that were out when the issue was filed. None if the version was not out."""
    own = releases.at(comparable(version))
    if own is None or (filed and own.release.published_at and not own.came_before(filed)):
        return None
    return sum(e.came_before(filed) and e.is_final and e.version > own.version for e in releases.numbered)
