"""Changes a repository's name everywhere. Feedback and stored answers name repositories as text, not by id."""

from typing import Any

from sqlalchemy import Connection, delete, select, update

from bot.store.tables import feedback, repos, suggestions


def rename(db: Connection, old: str, new: str) -> None:
    """Renames it in the rows of every repository, as others may have it as their upstream."""
    db.execute(update(repos).filter_by(name=old).values(name=new, moved_to=None))
    _rename_in_feedback(db, f"{old}#", f"{new}#")
    _rename_in_answers(db, old, new)


def _rename_in_feedback(db: Connection, old: str, new: str) -> None:
    about_issues = select(feedback).where(feedback.c.kind.in_(("duplicate", "fix")))
    for row in [row for row in db.execute(about_issues) if row.subject.startswith(old)]:
        key = {"repo_id": row.repo_id, "number": row.number, "kind": row.kind}
        subject = new + row.subject.removeprefix(old)
        # It may have had the new name before, and what was said since then is newer.
        db.execute(delete(feedback).filter_by(subject=subject, **key))
        db.execute(update(feedback).filter_by(subject=row.subject, **key).values(subject=subject))


def _rename_in_answers(db: Connection, old: str, new: str) -> None:
    for repo_id, number, answer in db.execute(select(*suggestions.c["repo_id", "number", "answer"])).all():
        if (renamed := _renamed(answer, old, new)) != answer:
            db.execute(update(suggestions).filter_by(repo_id=repo_id, number=number).values(answer=renamed))


def _renamed(value: Any, old: str, new: str) -> Any:
    """Copies JSON, with the new name under every key "repo" that held the old one."""
    if isinstance(value, dict):
        return {key: new if (key, item) == ("repo", old) else _renamed(item, old, new) for key, item in value.items()}
    return [_renamed(item, old, new) for item in value] if isinstance(value, list) else value
