"""Issues that look mislabelled to the model, and that a maintainer has dealt with."""

from sqlalchemy import Connection, delete, insert, select

from bot.store.repos import Repo
from bot.store.tables import label_dismissals


def numbers(db: Connection, repo: Repo, name: str) -> set[int]:
    return set(db.scalars(select(label_dismissals.c.number).filter_by(repo_id=repo.id, name=name)))


def put(db: Connection, repo: Repo, name: str, number: int, *, dismissed: bool) -> None:
    key = {"repo_id": repo.id, "name": name, "number": number}
    db.execute(delete(label_dismissals).filter_by(**key))
    if dismissed:
        db.execute(insert(label_dismissals).values(key))
