"""Items that could not be processed and were skipped, so that they block nothing. Activity lists them."""

from datetime import datetime
from typing import Literal

from pydantic import ValidationError
from sqlalchemy import Connection, delete, exc, insert, select

from bot.store.repos import Repo
from bot.store.tables import set_aside

Item = Literal["webhook", "command", "issue", "comment"]
MOST_KEPT = 200
# These are no fault of the item, which is tried again and not set aside.
DATABASE_OUTAGE = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)


def add(db: Connection, repo: Repo, item: Item, number: int | None, error: Exception, now: datetime) -> None:
    """Records the item once, however often it fails in the same way. `number` is its issue's, if that is known."""
    row = {"repo_id": repo.id, "item": item, "number": number, "reason": reason(error)}
    db.execute(delete(set_aside).filter_by(**row))
    db.execute(insert(set_aside).values(failed_at=now, **row))
    newest = select(set_aside.c.id).filter_by(repo_id=repo.id).order_by(set_aside.c.id.desc()).limit(MOST_KEPT)
    db.execute(delete(set_aside).filter_by(repo_id=repo.id).where(set_aside.c.id.not_in(newest)))


def reason(error: Exception) -> str:
    """Names the error, and leaves out its message, which may hold issue text."""
    if isinstance(error, ValidationError):
        fields = sorted({str(problem["loc"][0]) for problem in error.errors() if problem["loc"]})
        return f"it has no valid {', '.join(fields) or 'form'}"
    return f"it caused an error ({type(error).__name__}); the log has the details"
