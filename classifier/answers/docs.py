"""A passage of the project's own documentation that spells out the reporter's error."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Section:
    """The text under one heading, or one entry of the release notes."""

    # The file's path, or the release's name.
    path: str
    heading: str
    # Raw Markdown.
    text: str
    url: str | None = None
    # For an entry of the release notes, the version that it stands under.
    release: str | None = None
