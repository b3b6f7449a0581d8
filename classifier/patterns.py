"""The patterns that maintainers write for labels, authors, titles and frames."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.casefold(), as_glob(pattern.casefold())) for pattern in patterns)


def as_glob(pattern: str) -> str:
    """Only `*` and `?` are special: `[` is common in titles and logins, as in `[RFC]*` and `renovate[bot]`."""
    return pattern.replace("[", "[[]")
