"""Reads lists of repositories in GitHub's shape, which Gitea and GitCode have copied."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from bot.forges.errors import NotFoundError
from bot.forges.interface import Access, Role

TRIAGE_RIGHTS = ("triage", "push", "maintain", "admin")


def of_owner(read_all: Callable[[str], list[Any]], owner: str) -> list[Any]:
    """The owner may be an organisation or a person."""
    try:
        return read_all(f"/orgs/{owner}/repos")
    except NotFoundError:
        return read_all(f"/users/{owner}/repos")


def in_use(items: Iterable[Any], *, with_ids: bool = True) -> list[Access]:
    return [
        Access(item.get("private"), forge_id=str(item["id"]) if with_ids else None, path=item["full_name"])
        for item in items
        if not item.get("archived") and item.get("has_issues") is not False
    ]


def roles_in(items: Iterable[Any], repos: Collection[str]) -> dict[str, Role]:
    rights = {item["full_name"].casefold(): item.get("permissions") or item.get("permission") or {} for item in items}
    return {
        repo: "triage" if any(map(rights[repo.casefold()].get, TRIAGE_RIGHTS)) else "read"
        for repo in repos
        if repo.casefold() in rights
    }
