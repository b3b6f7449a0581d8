"""Finds the repositories that the config's wildcards stand for. The store shares them among all processes."""

from datetime import datetime

from bot.base.repo_names import forge_of, is_wildcard, path_of
from bot.config import Config
from bot.forges.interface import Access, Forge
from bot.store import issues, repos
from bot.store.database import Database
from bot.store.repos import Repo
from bot.sync.renames import record_access


def follow_found(database: Database, config: Config) -> None:
    """Serve what any process has found."""
    if config.wildcards:
        with database.reading() as db:
            config.take_found(repos.found_names(db))


def discover(database: Database, config: Config, forge_name: str, forge: Forge) -> None:
    """Ask the forge. A repository that it lists no more is no longer served, and its history is kept."""
    owners = {path_of(it).rpartition("/")[0] for it in config.wildcards if forge_of(it) == forge_name}
    if not owners:
        return
    listed = [access for owner in sorted(owners) for access in forge.repositories(owner)]
    with database.reading() as db:
        stored = [repo for repo in repos.everything(db) if forge_of(repo.name) == forge_name]
    names = set(filter(None, (_name_for(database, config, forge_name, access, stored) for access in listed)))
    with database.writing(lock="repositories") as db:
        kept = {repos.ensure(db, name).id for name in sorted(names)}
        for repo in repos.everything(db):
            if forge_of(repo.name) == forge_name and bool(repo.found) != (repo.id in kept):
                repos.change(db, repo, found=repo.id in kept)
    follow_found(database, config)


def admit(database: Database, config: Config, name: str) -> None:
    """Serve a repository that a signed webhook has named, without waiting for the next listing."""
    with database.writing(lock="repositories") as db:
        repos.change(db, repos.ensure(db, name), found=True)
    follow_found(database, config)


def connect(database: Database, config: Config, repo: Repo, now: datetime) -> None:
    """Starts serving the repository. Issues that were filed before this moment get no comment."""
    if repo.connected_at is None:
        with database.writing() as db:
            repos.change(db, repo, connected_at=now)
            issues.credit_mirrors(db, repo, config.mirror_accounts(repo.name))


def _name_for(database: Database, config: Config, forge: str, access: Access, stored: list[Repo]) -> str | None:
    """None where no wildcard covers it, or where it has an entry of its own, perhaps under a former name."""
    name = f"{forge}:{access.path}"
    same = [it for it in stored if it.is_now_called(name) or (access.forge_id and it.forge_id == access.forge_id)]
    own_entries = {entry.casefold() for entry in config.repos if not is_wildcard(entry)}
    if not config.wildcard_over(name) or own_entries & {name.casefold(), *(it.name.casefold() for it in same)}:
        return None
    if same and not same[0].is_now_called(name):
        record_access(database, same[0], access)
    return name
