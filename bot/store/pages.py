"""Reads and writes the pages of a repository's documentation."""

import hashlib
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select

from bot.issues.project_records import PageRecord
from bot.store import citations, repos, suggestions
from bot.store.repos import Repo
from bot.store.tables import comments, pages
from classifier.issues import MAINTAINER_ROLES, Page

MOST_REPLIES_READ = 1000

_HASHES = select(*pages.c["path", "sha"]).filter_by(repo_id=bindparam("repo"))


def save(db: Connection, repo: Repo, records: Sequence[PageRecord]) -> set[str]:
    """Stores pages, and returns the paths of those that are new or changed."""
    repos.lock(db, repo)
    changed = set()
    for record in records:
        values = record.model_dump() | {"sha": record.sha or hashlib.sha256(record.text.encode()).hexdigest()}
        row = db.execute(select(*pages.c[tuple(values)]).filter_by(repo_id=repo.id, path=record.path)).first()
        if row is None or row._asdict() != values:
            db.execute(delete(pages).filter_by(repo_id=repo.id, path=record.path))
            follow_edit(db, repo, record.path, row.text if row else "", record.text)
            db.execute(insert(pages).values(repo_id=repo.id, **values))
            changed.add(record.path)
    return changed


def remove(db: Connection, repo: Repo, paths: Collection[str]) -> None:
    db.execute(delete(pages).where(pages.c.repo_id == repo.id, pages.c.path.in_(paths)))
    purge_quotes(db, repo, paths)


def purge_quotes(db: Connection, repo: Repo, paths: Collection[str]) -> None:
    """Takes deleted pages out of comments and stored answers. Release notes count as a page, by the release's name."""
    citations.purge_items(db, repo, "page", paths)
    for path in paths:
        suggestions.purge_docs(db, repo, path)


def follow_edit(db: Connection, repo: Repo, path: str, old: str, new: str) -> None:
    lost = citations.lost_words(old, new)
    citations.follow_items(db, repo, "page", [path], lost)
    if lost:
        suggestions.purge_docs(db, repo, path, lost)


def everything(db: Connection, repo: Repo) -> list[Page]:
    rows = db.execute(select(*pages.c["path", "text", "url"]).filter_by(repo_id=repo.id).order_by(pages.c.path))
    return [Page(*row) for row in rows]


def replace_imported(db: Connection, repo: Repo, records: Sequence[PageRecord]) -> set[str]:
    """Stores a folder's pages in place of the last folder's. Those from the forge, which have an address, stay."""
    stored = {row.path: row.url for row in db.execute(select(*pages.c["path", "url"]).filter_by(repo_id=repo.id))}
    remove(db, repo, {path for path, url in stored.items() if not url} - {it.path for it in records})
    return save(db, repo, [it for it in records if not stored.get(it.path)])


def replies_with_links(db: Connection, repo: Repo) -> list[str]:
    """The newest comments in which maintainers give an address."""
    query = select(comments.c.body).filter_by(repo_id=repo.id, deleted=False).where(comments.c.body.contains("://"))
    query = query.where(comments.c.author_association.in_(MAINTAINER_ROLES))
    return list(db.scalars(query.order_by(comments.c.id.desc()).limit(MOST_REPLIES_READ)))


def first_text(db: Connection, repo: Repo, paths: Sequence[str]) -> str:
    rows = db.execute(select(*pages.c["path", "text"]).filter_by(repo_id=repo.id).where(pages.c.path.in_(paths)))
    return next((row.text for row in sorted(rows, key=lambda row: paths.index(row.path))), "")


def hashes(db: Connection, repo: Repo) -> dict[str, str]:
    """Gives each page's hash by its path, so that a sync or a cache can tell what has changed."""
    return {row.path: row.sha for row in db.execute(_HASHES, {"repo": repo.id})}
