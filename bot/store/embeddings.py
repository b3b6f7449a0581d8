"""The embedding of each issue and pull request. They outlive models, so that each text is embedded once."""

from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, insert, select

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import changes, embeddings, issues
from classifier.matching.pointers import Kind
from classifier.model import Embedding

# Built once, as every triage runs it.
_AFTER = (
    select(*embeddings.c["id", "kind", "number", "checksum", "vector"])
    .filter_by(repo_id=bindparam("repo"), encoder=bindparam("name"))
    .where(embeddings.c.id > bindparam("after"))
    .order_by(embeddings.c.id)
)


def after(db: Connection, repo: Repo, encoder: str, last_id: int = 0) -> Iterator[tuple[int, Embedding]]:
    """Yields those that were stored after the one with that id, each with its own."""
    for row in db.execute(_AFTER, {"repo": repo.id, "name": encoder, "after": last_id}):
        yield row.id, Embedding(row.kind, row.number, row.checksum, np.frombuffer(row.vector, "<f2"))


def save(db: Connection, repo: Repo, encoder: str, made: Sequence[Embedding]) -> None:
    """Leaves out those whose issue or pull request was deleted meanwhile."""
    repos.lock(db, repo)
    for kind, table in (("issue", issues), ("change", changes)):
        numbers = [it.number for it in made if it.kind == kind]
        query = select(table.c.number).where(table.c.repo_id == repo.id, table.c.number.in_(numbers))
        present = set(db.scalars(query.filter_by(withheld=None) if table is issues else query)) if numbers else set()
        if rows := [it for it in made if it.kind == kind and it.number in present]:
            purge(db, repo, rows[0].kind, numbers)
            values = [it._asdict() | {"vector": it.vector.astype("<f2").tobytes()} for it in rows]
            db.execute(insert(embeddings).values(repo_id=repo.id, encoder=encoder), values)


def purge(db: Connection, repo: Repo, kind: Kind, numbers: Sequence[int]) -> None:
    db.execute(delete(embeddings).filter_by(repo_id=repo.id, kind=kind).where(embeddings.c.number.in_(numbers)))


def count(db: Connection, repo: Repo, encoder: str) -> int:
    return db.scalar(select(func.count()).select_from(embeddings).filter_by(repo_id=repo.id, encoder=encoder)) or 0
