"""What a project has beside its issues: pull requests, releases and pages of documentation."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Change:
    """A pull request. One that is closed and not merged was abandoned."""

    number: int
    title: str = ""
    body: str = ""
    author: str | None = None
    created_at: datetime | None = None
    merged_at: datetime | None = None
    closed_at: datetime | None = None
    files: tuple[str, ...] = ()
    # The issues that it closes, by its closing words or by the forge's own link.
    closes: tuple[int, ...] = ()
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Release:
    """`changes` are the pull requests that it holds and no earlier, lower version does."""

    name: str
    published_at: datetime | None = None
    changes: tuple[int, ...] = ()
    is_prerelease: bool = False
    notes: str = ""
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """A file of the repository's documentation."""

    path: str
    text: str
    url: str | None = None
