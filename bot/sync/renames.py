"""Follows a repository's name and visibility, and its labels' names. All come from the forge's API, never a payload."""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.base.repo_names import forge_of, path_of
from bot.forges.errors import BadTokenError, ForgeError, NotFoundError, RefusedError
from bot.forges.interface import Access, Forge
from bot.store import issues, label_renames, labels, repos, suggestions, threads
from bot.store.database import Database
from bot.store.repos import Repo


class ReplacedRepoError(RefusedError):
    """Another repository has taken the name, and two trackers must not be merged."""


def read_access(database: Database, forge: Forge, repo: Repo) -> Repo:
    """Asks the forge about the repository. One that it hides or refuses may have turned private, and counts as that."""
    try:
        access = forge.access(repo.path)
    except (NotFoundError, RefusedError) as error:
        if not isinstance(error, BadTokenError):
            forget_visibility(database, repo)
        raise
    return record_access(database, repo, access)


def forget_visibility(database: Database, repo: Repo) -> None:
    """It then feeds no other repository, and no private one feeds it."""
    with database.writing() as db:
        repos.change(db, repo, private=None)


def read_labels(database: Database, forge: Forge, repo: Repo, clock: Clock) -> None:
    """Stores the forge's labels. They are followed by id, so a renamed one keeps all that is known of it."""
    asked_at, listed = clock.now(), forge.labels(repo.path)
    with database.writing() as db:
        repos.lock(db, repo)
        # Another job may have asked later, and got its answer sooner.
        if (repos.by_id(db, repo.id).labels_read_at or asked_at) > asked_at:
            return
        before = labels.existing(db, repo) or set()
        if label_renames.detect(db, repo, listed) or before - {label.name for label in listed}:
            suggestions.want_again_where_unsent(db, repo, asked_at)
        labels.replace_all(db, repo, listed)
        repos.change(db, repo, labels_read_at=asked_at)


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
        if access.private is not None:
            repos.change(db, repo, private=access.private)
        repos.change(
            db,
            repo,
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
