"""A repository's labels, and what happened to each on each issue."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection, delete, insert, select, update

from bot.config.schema import LabelMode
from bot.issues.records import LabelRecord
from bot.store.repos import Repo
from bot.store.tables import actions, issue_labels, label_switches, labels


def existing(db: Connection, repo: Repo) -> set[str] | None:
    """Returns the names of the forge's labels, or None until a sync has listed them."""
    return set(db.scalars(select(labels.c.name).filter_by(repo_id=repo.id))) if repo.synced_at else None


def replace_all(db: Connection, repo: Repo, records: Sequence[LabelRecord]) -> None:
    db.execute(delete(labels).filter_by(repo_id=repo.id))
    if rows := {record.name: _row(repo, record) for record in records}:
        db.execute(insert(labels), list(rows.values()))


def save(db: Connection, repo: Repo, record: LabelRecord) -> None:
    remove(db, repo, record.name)
    db.execute(insert(labels).values(_row(repo, record)))


def _row(repo: Repo, record: LabelRecord) -> dict[str, str | int | None]:
    return {"repo_id": repo.id, "name": record.name, "color": record.color, "forge_id": record.id}


def remove(db: Connection, repo: Repo, name: str) -> None:
    db.execute(delete(labels).filter_by(repo_id=repo.id, name=name))


def mirror(db: Connection, repo: Repo, on_forge: Mapping[int, Collection[str]]) -> set[int]:
    """Makes each issue's labels those that the forge shows, and returns the issues that changed."""
    query = select(issue_labels).filter_by(repo_id=repo.id).where(issue_labels.c.number.in_(on_forge))
    stored = {(row.number, row.name): row.state for row in db.execute(query)}
    wanted = {key: "removed" for key, state in stored.items() if state == "present"}
    wanted |= {(number, name): "present" for number, names in on_forge.items() for name in names}
    new_rows, changed = [], set()
    for (number, name), state in wanted.items():
        if (number, name) not in stored:
            new_rows.append({"repo_id": repo.id, "number": number, "name": name, "state": state, "by_bot": False})
        elif stored[number, name] != state:
            change(db, repo, number, name, state=state)
            if state == "present" and not _may_have_sent(db, repo, number, name):
                change(db, repo, number, name, by_bot=False)
        else:
            continue
        changed.add(number)
    if new_rows:
        db.execute(insert(issue_labels), new_rows)
    return changed


def _may_have_sent(db: Connection, repo: Repo, number: int, name: str) -> bool:
    """Tells whether the bot may have set the label. With its action held, dropped or failed, a person did."""
    query = select(actions.c.id).filter_by(repo_id=repo.id, number=number, kind="label", content=name)
    return db.scalar(query.where(actions.c.status.in_(("pending", "done"))).limit(1)) is not None


def states(db: Connection, repo: Repo, number: int) -> dict[str, str]:
    """Every label that the issue has, had, or is about to get."""
    query = select(issue_labels.c.name, issue_labels.c.state).filter_by(repo_id=repo.id, number=number)
    return {row.name: row.state for row in db.execute(query)}


def decided(db: Connection, repo: Repo, number: int) -> set[str]:
    """The labels that the issue has, had, or is about to get from a person."""
    query = select(issue_labels.c.name).filter_by(repo_id=repo.id, number=number)
    return set(db.scalars(query.where((issue_labels.c.state != "planned") | ~issue_labels.c.by_bot)))


def forget(db: Connection, repo: Repo, number: int, name: str) -> None:
    db.execute(delete(issue_labels).filter_by(repo_id=repo.id, number=number, name=name))


def ever_by_bot(db: Connection, repo: Repo, number: int) -> set[str]:
    query = select(actions.c.content).filter_by(repo_id=repo.id, number=number, kind="label", actor=None)
    return set(db.scalars(query.where(actions.c.status != "shadow")))


def unconfirmed(db: Connection, repo: Repo, number: int) -> set[str]:
    """Returns the labels that the bot applied and nobody confirmed."""
    query = select(issue_labels.c.name).filter_by(repo_id=repo.id, number=number, by_bot=True)
    return set(db.scalars(query.where(issue_labels.c.state != "removed")))


def choose(db: Connection, repo: Repo, number: int, name: str) -> bool:
    """Records that a maintainer wants this label on the issue. Returns False if it is there already."""
    state = states(db, repo, number).get(name)
    if state is None:
        plan(db, repo, number, name)
    change(db, repo, number, name, state="present" if state == "present" else "planned", by_bot=False)
    return state != "present"


def switches(db: Connection, repo: Repo) -> dict[str, LabelMode]:
    """The modes that were set in the dashboard. They win over the config."""
    return {row.name: row.mode for row in db.execute(select(label_switches).filter_by(repo_id=repo.id))}


def switch(db: Connection, repo: Repo, name: str, mode: LabelMode) -> None:
    db.execute(delete(label_switches).filter_by(repo_id=repo.id, name=name))
    db.execute(insert(label_switches).values(repo_id=repo.id, name=name, mode=mode))


def plan(db: Connection, repo: Repo, number: int, name: str) -> None:
    """Records a label before it is sent, so that its webhook is not taken for a person's choice."""
    db.execute(insert(issue_labels).values(repo_id=repo.id, number=number, name=name, state="planned", by_bot=True))


def unplan(db: Connection, repo: Repo, number: int, name: str) -> None:
    """Forgets a label that was planned and never arrived."""
    db.execute(delete(issue_labels).filter_by(repo_id=repo.id, number=number, name=name, state="planned"))


def change(db: Connection, repo: Repo, number: int, name: str, **values: str | bool) -> None:
    db.execute(update(issue_labels).filter_by(repo_id=repo.id, number=number, name=name).values(**values))
