"""Which other repositories may lend a repository their issues and their pinned replies."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection

from bot.config import Config
from bot.store import repos
from bot.store.repos import Repo


def may_feed(source: Repo, home: Repo, private_upstream: Collection[str]) -> bool:
    """A repository that is not known to be public feeds only a private one that names it as private."""
    return source.private is False or (home.private is True and source.name in private_upstream)


def searched_upstream(db: Connection, config: Config, home: Repo) -> list[Repo]:
    return _feeding(db, config, home, config.repo(home.name).all_upstream)


def pin_sources(db: Connection, config: Config, home: Repo) -> list[Repo]:
    """List the repositories whose pinned replies count here. The earlier one wins."""
    others = dict.fromkeys([*config.mirrors_of(home.name), *config.repo(home.name).all_upstream])
    return [home, *_feeding(db, config, home, others)]


def _feeding(db: Connection, config: Config, home: Repo, names: Iterable[str]) -> list[Repo]:
    listed, allowed = (repos.find(db, name) for name in names), config.repo(home.name).private_upstream
    return [repo for repo in listed if repo and repo.id != home.id and may_feed(repo, home, allowed)]
