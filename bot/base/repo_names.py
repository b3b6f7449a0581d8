"""Repository names, FORGE:OWNER/NAME."""

from collections.abc import Collection

from bot.base.errors import UserError


def forge_of(repo: str) -> str:
    return repo.rpartition(":")[0]


def path_of(repo: str) -> str:
    return repo.rpartition(":")[2]


def is_wildcard(repo: str) -> bool:
    return "*" in repo


def resolve(typed: str, known: Collection[str]) -> str | None:
    """The known repository that `typed` names, in full or as OWNER/NAME. Forges ignore case, so this does too."""
    wanted = typed.casefold()
    found = [repo for repo in known if repo.casefold() == wanted]
    found = found or [repo for repo in known if path_of(repo).casefold() == wanted]
    if len(found) > 1:
        raise UserError(f"'{typed}' could be {' or '.join(sorted(found))}. Give the name in full.")
    return found[0] if found else None
