"""Names the packages that raise many of a repository's crashes, whose trackers may be worth searching too."""

from collections import Counter
from collections.abc import Sequence

from bot.config import RepoConfig
from classifier.issues import Issue
from classifier.text.versions import project_names
from classifier.traces import read

ISSUES_READ = 1000
MOST_NAMED = 3
FEWEST_CRASHES, LEAST_SHARE = 5, 0.03


def upstream_advice(issues: Sequence[Issue], repo: str, config: RepoConfig) -> str | None:
    """`issues` are in filing order, and the newest are read."""
    readings = (read(issue.body, config.frame_rules, issue.title) for issue in issues[-ISSUES_READ:])
    packages = Counter(reading.crash.package for reading in readings if reading.crash)
    covered = {name for known in (repo, *config.all_upstream) for name in project_names(known)}
    fewest = max(FEWEST_CRASHES, LEAST_SHARE * packages.total())
    others = [(name, n) for name, n in packages.most_common() if name and name.lower() not in covered and n >= fewest]
    if not others:
        return None
    listed = ", ".join(f"{name} ({count})" for name, count in others[:MOST_NAMED])
    return (
        f"Of its newest {packages.total():,} crashes, many are raised in {listed}. Where that is another project, "
        "list its repository under 'upstream', and its issues are searched too."
    )
