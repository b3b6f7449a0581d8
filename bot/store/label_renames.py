"""Carries a label's switch, feedback and history over to its new name, and logs the rename for trained models."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Column, ColumnElement, Connection, bindparam, delete, insert, null, select, update

from bot.issues.records import LabelRecord
from bot.store import issues, repos, saved_replies, tables
from bot.store.actions import LABEL_KINDS
from bot.store.repos import Repo
from bot.store.tables import label_renames, labels

# Built once, as every triage runs it.
_SINCE = (
    select(*label_renames.c["old", "new"])
    .where(label_renames.c.repo_id == bindparam("repo"))
    .where(label_renames.c.revision > bindparam("after"), label_renames.c.revision <= bindparam("until"))
    .order_by(label_renames.c.revision)
)


class Rename(NamedTuple):
    old: str
    new: str


def since(db: Connection, repo: Repo, revision: int) -> list[Rename]:
    """Returns the renames after that revision, up to the one that `repo` was read at, oldest first."""
    return [Rename(*row) for row in db.execute(_SINCE, {"repo": repo.id, "after": revision, "until": repo.revision})]


def detect(db: Connection, repo: Repo, listed: Sequence[LabelRecord]) -> bool:
    """Applies the renames that a forge's list of labels reveals, a known id under another name. True if it had any."""
    uses = Counter(label.id for label in listed)
    names = {label.id: label.name for label in listed if label.id and uses[label.id] == 1}
    stored = db.execute(select(*labels.c["name", "forge_id"]).filter_by(repo_id=repo.id)).all()
    pending = {old: names[forge_id] for old, forge_id in stored if names.get(forge_id, old) != old}
    has_renames = bool(pending)
    while pending:
        # A name is freed before another label takes it. Of labels that swap names, one steps aside first.
        if old := next((old for old, new in pending.items() if new not in pending), None):
            apply(db, repo, old, pending.pop(old))
        else:
            (old, new), spare = pending.popitem(), uuid4().hex
            apply(db, repo, old, spare)
            pending[spare] = new
    return has_renames


def apply(db: Connection, repo: Repo, old: str, new: str) -> None:
    """Renames the label throughout the store."""
    issues.mark_changed(db, repo, _rename_per_issue(db, repo, tables.issue_labels.c.name, old, new))
    _rename_per_issue(db, repo, tables.label_dismissals.c.name, old, new)
    _rename_per_issue(db, repo, tables.feedback.c.subject, old, new, tables.feedback.c.kind == "label")
    for table in (labels, tables.label_switches):
        db.execute(delete(table).filter_by(repo_id=repo.id, name=new))
        db.execute(update(table).filter_by(repo_id=repo.id, name=old).values(name=new))
    logged = update(tables.actions).filter_by(repo_id=repo.id, content=old)
    db.execute(logged.where(tables.actions.c.kind.in_(LABEL_KINDS)).values(content=new))
    _rename_in_answers(db, repo, old, new)
    for reply in saved_replies.by_name(db, repo).values():
        saved_replies.save(db, repo, replace(reply, labels=[new if name == old else name for name in reply.labels]))
    db.execute(insert(label_renames).values(repo_id=repo.id, revision=repos.next_revision(db, repo), old=old, new=new))


def _rename_per_issue(
    db: Connection, repo: Repo, name: Column[str], old: str, new: str, *conditions: ColumnElement[bool]
) -> list[int]:
    """Returns the issues that had a row for the old name. A row that an issue has for the new name wins."""
    table = name.table
    scope = (table.c.repo_id == repo.id, *conditions)
    numbers = list(db.scalars(select(table.c.number).where(*scope, name == old)))
    has_new = table.c.number.in_(select(table.c.number).where(*scope, name == new).correlate(None))
    db.execute(delete(table).where(*scope, name == old, has_new))
    db.execute(update(table).where(*scope, name == old).values({name: new}))
    return numbers


def _rename_in_answers(db: Connection, repo: Repo, old: str, new: str) -> None:
    suggestions = tables.suggestions
    # An inbox decision from before now would be undone under the old name.
    db.execute(
        update(suggestions).filter_by(repo_id=repo.id).where(suggestions.c.undo.is_not(None)).values(undo=null())
    )
    for number, answer in db.execute(select(*suggestions.c["number", "answer"]).filter_by(repo_id=repo.id)).all():
        if answer and (renamed := _renamed(answer, old, new)) != answer:
            db.execute(update(suggestions).filter_by(repo_id=repo.id, number=number).values(answer=renamed))


def _renamed(answer: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    return answer | {
        "labels": [label | {"name": new} if label["name"] == old else label for label in answer["labels"]],
        **{key: [new if name == old else name for name in answer[key]] for key in ("had_labels", "named_labels")},
    }
