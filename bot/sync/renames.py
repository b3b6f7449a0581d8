"""Follows a repository through a renaming or a transfer. New addresses come from the forge's API, never a payload."""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from bot.base.repo_names import forge_of, path_of
from bot.forges.errors import ForgeError, RefusedError
from bot.forges.interface import Access, Forge
from bot.store import issues, repos, threads
from bot.store.database import Database
from bot.store.repos import Repo


class ReplacedRepoError(RefusedError):
    """Another repository has taken the name, and two trackers must not be merged."""


def record_access(database: Database, repo: Repo, access: Access) -> Repo:
    """Stores the id, the visibility and the path that the forge gave, and returns the updated repository."""
    if repo.forge_id and access.forge_id and repo.forge_id != access.forge_id:
        raise ReplacedRepoError(
            f"{repo.path} is now another repository than the one whose history is stored. Give the old one's new name "
            "in the config or, to start afresh, list this one under a new forge name"
        )
    path = access.path or repo.path
    with database.writing() as db:
        if path.casefold() != repo.path.casefold():
            _keep_duplicate_links(db, repo, path)
        repos.change(
            db,
            repo,
            private=repo.private if access.private is None else access.private,
            forge_id=access.forge_id or repo.forge_id,
            moved_to=None if path.casefold() == path_of(repo.name).casefold() else path,
        )
        return repos.find(db, repo.name) or repo


def follow_rename(database: Database, forge: Forge, name: str, configured: list[str]) -> None:
    """Gives a name that is new in the config the history of the same repository, which is found by its id."""
    with database.reading() as db:
        stored, named = repos.everything(db), repos.find(db, name)
        if named and not repos.is_empty(db, named):
            return
    orphans = [r for r in stored if r.forge_id and forge_of(r.name) == forge_of(name) and r.name not in configured]
    if not orphans:
        return
    with suppress(ForgeError):
        access = forge.access(path_of(name))
        if former := next((orphan for orphan in orphans if orphan.forge_id == access.forge_id), None):
            record_access(database, former, access)
            with database.writing(lock="repositories") as db:
                if (named := repos.find(db, name)) and repos.is_empty(db, named):
                    repos.remove_empty(db, named)
                repos.ensure(db, name)


def _keep_duplicate_links(db: Connection, repo: Repo, new_path: str) -> None:
    """Stores the links that comments make by the old path, as in "Duplicate of OWNER/NAME#12", which would be lost."""
    before = {issue.number: issue.duplicate_of for issue in threads.everything(db, repo) if issue.duplicate_of}
    for number, issue in threads.by_number(db, replace(repo, moved_to=new_path), before).items():
        if issue.duplicate_of != before[number]:
            issues.annotate(db, repo, number, duplicate_of=before[number])
