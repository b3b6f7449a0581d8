"""Follows a repository through a renaming or a transfer. New addresses come from the forge's API, never a payload."""

from contextlib import suppress

from bot.base.repo_names import forge_of, path_of
from bot.forges.errors import ForgeError, RefusedError
from bot.forges.interface import Access, Forge
from bot.store import repos
from bot.store.database import Database
from bot.store.repos import Repo


class ReplacedRepoError(RefusedError):
    """Another repository has taken the name, and two trackers must not be merged."""


def record_access(database: Database, repo: Repo, access: Access) -> Repo:
    if repo.forge_id and access.forge_id and repo.forge_id != access.forge_id:
        raise ReplacedRepoError(
            f"{repo.path} is now another repository than the one whose history is stored. Give the old one's new name "
            "in the config or, to start afresh, list this one under a new forge name"
        )
    path = access.path or repo.path
    with database.writing() as db:
        repos.change(
            db,
            repo,
            private=repo.private if access.private is None else access.private,
            forge_id=access.forge_id or repo.forge_id,
            moved_to=None if path.casefold() == path_of(repo.name).casefold() else path,
        )
        return repos.find(db, repo.name) or repo


def follow_rename(database: Database, forge: Forge, name: str, configured: list[str]) -> None:
    """When the config gives a new name to a repository whose renaming we missed, its id finds its history."""
    with database.reading() as db:
        stored = repos.everything(db)
    orphans = [r for r in stored if r.forge_id and forge_of(r.name) == forge_of(name) and r.name not in configured]
    if orphans and all(repo.name != name for repo in stored):
        with suppress(ForgeError):
            access = forge.access(path_of(name))
            for orphan in (orphan for orphan in orphans if orphan.forge_id == access.forge_id):
                record_access(database, orphan, access)
