"""List the pull requests that may have caused a regression: those in the crashing files since a good release."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from classifier.fixes.changes import Changes
from classifier.fixes.releases import Releases
from classifier.issues import Change
from classifier.text.versions import comparable, is_development
from classifier.traces import Reading

MOST_SUSPECTS = 20
# Nearly every crash passes through the outer frames.
INNERMOST_FILES = 3
END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)

# Gives the files of each pull request that was merged after the first moment, and by the second.
MergedBetween = Callable[[datetime, datetime], Mapping[int, Sequence[str]]]


@dataclass(frozen=True, slots=True)
class Suspects:
    # The version that the list starts after.
    last_good: str
    # Newest first.
    changes: tuple[Change, ...]


def suspects(
    changes: Changes,
    releases: Releases,
    merged_between: MergedBetween,
    files: Collection[str],
    broken: str | None,
    good: str | None = None,
) -> Suspects | None:
    """List the pull requests after version `good`, up to version `broken`, that touched any of these files.

    `files` are paths as a trace prints them. `good` is by default the final release before `broken`. With no `broken`,
    or one that is no release, the list runs to today. None where the last good release or its date is unknown.
    """
    upper = comparable(broken) if broken else None
    below = [each for each in releases.numbered if upper is None or each.version < upper]
    last_good = releases.at(comparable(good)) if good else next((e for e in below[::-1] if e.is_final), None)
    if last_good is None or last_good.release.published_at is None:
        return None
    first_bad = releases.at(upper) if upper and broken and not is_development(broken) else None
    between = [e for e in (*below, *filter(None, [first_bad])) if e.version > last_good.version]
    if first_bad and all(each.release.changes for each in between):
        listed = changes.fetch({number for each in between for number in each.release.changes})
        merged: Mapping[int, Sequence[str]] = {number: change.files for number, change in listed.items()}
    else:
        end = (first_bad and first_bad.release.published_at) or END_OF_TIME
        merged = merged_between(last_good.release.published_at, end)
    numbers = sorted((number for number, changed in merged.items() if touches(changed, files)), reverse=True)
    found = changes.fetch(numbers[:MOST_SUSPECTS])
    return Suspects(last_good.name, tuple(found[number] for number in numbers if number in found))


def crashing_files(reading: Reading) -> list[str]:
    """List the files of the main crash's culprit and of its innermost frames."""
    crash = reading.crash
    frames = [crash.culprit, *reversed(crash.trace.frames)] if crash else []
    return list(dict.fromkeys(frame.file for frame in frames if frame and frame.file))[:INNERMOST_FILES]


def touches(changed: Collection[str], printed: Collection[str]) -> bool:
    """Whether a path in the repository ends as a printed one does: in its name and, if both have one, its folder."""
    endings = [path.replace("\\", "/").split("/")[:-3:-1] for path in printed]
    return any(
        all(ours == theirs for ours, theirs in zip(path.split("/")[:-3:-1], ending, strict=False))
        for path in changed
        for ending in endings
    )
