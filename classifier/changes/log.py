"""What is known of one repository's pull requests and releases."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from classifier.changes.releases import Releases
from classifier.project import Change


@dataclass(frozen=True, slots=True)
class ChangeLog:
    """Pull requests are looked up as they are needed, and never all read."""

    repo: str
    fetch: Callable[[Collection[int]], Mapping[int, Change]]
    # Gives, for keys of `classifier.changes.keys`, the numbers of the pull requests that have each.
    with_keys: Callable[[Collection[str]], Mapping[str, Sequence[int]]]
    # Gives the files of each pull request that was merged after the first moment, and by the second.
    files_merged_between: Callable[[datetime, datetime], Mapping[int, Sequence[str]]]
    releases: Releases
    # What reporters call the project's version, beside the repository's own name.
    version_names: Collection[str] = ()
    has_changes: bool = True
    # The issues that are marked as duplicates of a match, by its number. Set for one triage.
    marked_reports: Mapping[int, Sequence[int]] = field(default_factory=dict)
