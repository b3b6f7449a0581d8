"""Lets a repository's own entry hold only what differs from the wildcard that covers it."""

from typing import Any

from bot.base.repo_names import is_wildcard
from classifier.patterns import matches_any


def with_shared_settings(entries: dict[Any, Any]) -> dict[Any, Any]:
    """It works on the file's raw values, which are validated afterwards."""
    wildcards = sorted((name for name in entries if is_wildcard(str(name))), key=len)
    merged = {}
    for name, own in entries.items():
        for wildcard in reversed(wildcards):
            if wildcard != name and matches_any(str(name), [wildcard]):
                own = _merged(entries[wildcard], own)
        merged[name] = own
    return merged


def _merged(shared: Any, own: Any) -> Any:
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _merged(shared.get(key), value) for key, value in own.items()}
    return shared if own is None else own
