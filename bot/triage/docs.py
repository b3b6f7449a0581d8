"""Keeps each repository's documentation ready to search, until a page or a release changes."""

from bot.store import pages
from bot.store.database import Database
from bot.store.repos import Repo
from classifier import owners
from classifier.changes.releases import Releases
from classifier.docs import Docs


class DocsCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: dict[int, tuple[dict[str, str], Releases, Docs]] = {}

    def of(self, repo: Repo, releases: Releases) -> Docs:
        with self._database.reading() as db:
            hashes, kept = pages.hashes(db, repo), self._kept.get(repo.id)
            if kept is None or kept[:2] != (hashes, releases):
                docs = [page for page in pages.everything(db, repo) if page.path not in owners.PATHS]
                kept = self._kept[repo.id] = hashes, releases, Docs(docs, releases)
        return kept[2]
