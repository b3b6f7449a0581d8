"""The named replies that a repository keeps."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from bot.store.repos import Repo
from bot.store.tables import saved_replies

Closes = Literal["", "completed", "not planned"]


@dataclass(frozen=True)
class SavedReply:
    name: str
    text: str
    labels: list[str] = field(default_factory=list)
    closes: Closes = ""


def by_name(db: Connection, repo: Repo) -> dict[str, SavedReply]:
    query = select(*saved_replies.c["name", "text", "labels", "closes"]).filter_by(repo_id=repo.id)
    return {row.name: SavedReply(*row) for row in db.execute(query.order_by("name"))}


def save(db: Connection, repo: Repo, reply: SavedReply) -> None:
    remove(db, repo, reply.name)
    db.execute(insert(saved_replies).values(repo_id=repo.id, **asdict(reply)))


def remove(db: Connection, repo: Repo, name: str) -> None:
    db.execute(delete(saved_replies).filter_by(repo_id=repo.id, name=name))
