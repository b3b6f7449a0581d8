"""A repository's labels, and what maintainers have said of each: its switch, and the doubts that they dismissed."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select

from bot.config.schema import LabelMode
from bot.issues.records import LabelRecord
from bot.store.repos import Repo
from bot.store.tables import label_dismissals, label_switches, labels

_SWITCHES = select(label_switches).filter_by(repo_id=bindparam("repo"))


def existing(db: Connection, repo: Repo) -> set[str] | None:
    """Returns the names of the forge's labels, or None until it has listed them."""
    is_known = repo.labels_read_at or repo.synced_at
    return set(db.scalars(select(labels.c.name).filter_by(repo_id=repo.id))) if is_known else None


def replace_all(db: Connection, repo: Repo, records: Sequence[LabelRecord]) -> None:
    db.execute(delete(labels).filter_by(repo_id=repo.id))
    if rows := {record.name: {"name": record.name, "color": record.color, "forge_id": record.id} for record in records}:
        db.execute(insert(labels).values(repo_id=repo.id), list(rows.values()))


def switches(db: Connection, repo: Repo) -> dict[str, LabelMode]:
    """The modes that were set in the dashboard. They win over the config."""
    return {row.name: row.mode for row in db.execute(_SWITCHES, {"repo": repo.id})}


def switch(db: Connection, repo: Repo, name: str, mode: LabelMode) -> None:
    db.execute(delete(label_switches).filter_by(repo_id=repo.id, name=name))
    db.execute(insert(label_switches).values(repo_id=repo.id, name=name, mode=mode))


def dismissed(db: Connection, repo: Repo, name: str) -> set[int]:
    """The issues that look mislabelled to the model, and that a maintainer has found right."""
    return set(db.scalars(select(label_dismissals.c.number).filter_by(repo_id=repo.id, name=name)))


def set_dismissed(db: Connection, repo: Repo, name: str, number: int, *, dismissed: bool) -> None:
    key = {"repo_id": repo.id, "name": name, "number": number}
    db.execute(delete(label_dismissals).filter_by(**key))
    if dismissed:
        db.execute(insert(label_dismissals).values(key))
