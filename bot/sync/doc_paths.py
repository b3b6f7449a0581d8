"""Finds the files that a repository's `docs` patterns name, and lists no folder that cannot hold one."""

from collections.abc import Callable, Collection, Sequence

from bot.forges.project import Entry
from classifier.patterns import matches_any

MOST_FOLDERS = 40
MOST_PAGES = 100
TEXT_FILES = ("*.md", "*.mdx", "*.markdown", "*.rst", "*.txt")


def wanted(entries: Sequence[Entry], patterns: Collection[str]) -> list[Entry]:
    """Keep the text files that a pattern names, and the folders on the way to one. `*` stops at a slash."""
    return [entry for entry in entries if any(_fits(entry, pattern.strip("/").split("/")) for pattern in patterns)]


def files_under(top: Sequence[Entry], patterns: Collection[str], folder: Callable[[str], list[Entry]]) -> list[Entry]:
    entries, opened = list(top), 0
    for entry in entries:
        if entry.is_folder and opened < MOST_FOLDERS:
            entries += wanted(folder(entry.path), patterns)
            opened += 1
    return [entry for entry in entries if not entry.is_folder][:MOST_PAGES]


def _fits(entry: Entry, pattern: list[str]) -> bool:
    names = entry.path.split("/")
    is_text = "." not in names[-1] or matches_any(names[-1], TEXT_FILES)
    is_at_depth = len(names) < len(pattern) if entry.is_folder else is_text and len(names) == len(pattern)
    return is_at_depth and all(matches_any(name, [part]) for name, part in zip(names, pattern, strict=False))
