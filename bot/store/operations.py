"""What running processes share: who is alive, how long work waits, requests and errors, and chat events taken up."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, insert, select, update

from bot.base.quota import Quota
from bot.base.repo_names import forge_of
from bot.store.actions import ALERT, IS_RETRYING, SPEAKING_KINDS
from bot.store.database import Database
from bot.store.repos import Repo
from bot.store.tables import (
    actions,
    chat_events,
    events,
    forge_errors,
    forge_quotas,
    forge_requests,
    suggestions,
    workers,
)

# Feishu's last retry comes after about seven hours.
CHAT_EVENTS_KEPT = timedelta(days=1)


def beat(db: Connection, worker: str, now: datetime) -> None:
    if not db.execute(update(workers).filter_by(id=worker).values(seen_at=now)).rowcount:
        db.execute(insert(workers).values(id=worker, seen_at=now))


def last_seen(db: Connection) -> dict[str, datetime]:
    return {row.id: row.seen_at for row in db.execute(select(workers))}


def forget(db: Connection, worker: str) -> None:
    db.execute(delete(workers).filter_by(id=worker))


def oldest_waiting(db: Connection, repo: Repo) -> dict[str, datetime | None]:
    # Those that wait for the hourly cap are not late.
    is_late = (actions.c.kind != ALERT) & (IS_RETRYING | actions.c.reason.is_(None))
    oldest = {
        "events": select(func.min(events.c.received_at)).filter_by(handled_at=None),
        "answers": select(func.min(suggestions.c.wanted_at)).filter_by(backlog=False),
        "actions": select(func.min(actions.c.created_at)).filter_by(status="pending").where(is_late),
    }
    return {queue: db.scalar(query.filter_by(repo_id=repo.id)) for queue, query in oldest.items()}


def seconds_to_comment(db: Connection, repo: Repo, since: datetime) -> list[float]:
    """Of the comments that waited for no person."""
    query = select(actions.c.asked_at, actions.c.finished_at).where(actions.c.created_at >= since)
    query = query.where(actions.c.kind.in_(SPEAKING_KINDS))
    rows = db.execute(query.filter_by(repo_id=repo.id, status="done", actor=None))
    return [(finished - asked).total_seconds() for asked, finished in rows]


def forge_error_totals(db: Connection) -> list[tuple[str, str, int]]:
    return [(row.forge, row.kind, row.total) for row in db.execute(select(forge_errors))]


def count_forge_error(database: Database, forge: str, error: Exception) -> None:
    key = {"forge": forge, "kind": type(error).__name__}
    with database.writing(lock="forge errors") as db:
        if not db.execute(update(forge_errors).filter_by(**key).values(total=forge_errors.c.total + 1)).rowcount:
            db.execute(insert(forge_errors).values(total=1, **key))


def quotas(db: Connection, now: datetime, forge: str) -> list[Quota]:
    """Those that have not been renewed since the forge told of them."""
    current = select(*forge_quotas.c[Quota._fields]).filter_by(forge=forge).where(forge_quotas.c.resets_at > now)
    return [Quota(*row) for row in db.execute(current.order_by("account", "resource"))]


def quotas_for(db: Connection, now: datetime, repo: Repo) -> list[Quota]:
    """Those that requests about the repository use up."""
    owner = repo.path.partition("/")[0].casefold()
    return [it for it in quotas(db, now, forge_of(repo.name)) if it.account in ("", owner)]


@dataclass(frozen=True)
class RequestLedger:
    """The last minute's requests to a forge, so that all processes share its rate budget."""

    database: Database
    forge: str

    def try_acquire(self, allowed: int, window: timedelta, now: datetime) -> datetime | None:
        sent_at, ours = forge_requests.c.sent_at, forge_requests.c.forge == self.forge
        with self.database.writing(lock=f"requests to {self.forge}") as db:
            db.execute(delete(forge_requests).where(ours, sent_at <= now - window))
            newest_first = select(sent_at).where(ours).order_by(sent_at.desc())
            in_the_way: datetime | None = db.scalar(newest_first.offset(allowed - 1).limit(1))
            if in_the_way:
                return in_the_way + window
            db.execute(insert(forge_requests).values(forge=self.forge, sent_at=now))
        return None

    def record_quota(self, quota: Quota) -> None:
        with self.database.writing(lock=f"requests to {self.forge}") as db:
            db.execute(delete(forge_quotas).filter_by(forge=self.forge, account=quota.account, resource=quota.resource))
            db.execute(insert(forge_quotas).values(forge=self.forge, **quota._asdict()))


def claim_chat_event(database: Database, app: str, event: str, now: datetime) -> bool:
    """True for the first caller only, in any process."""
    with database.writing(lock="chat events") as db:
        db.execute(delete(chat_events).where(chat_events.c.seen_at < now - CHAT_EVENTS_KEPT))
        if db.scalar(select(chat_events.c.seen_at).filter_by(app=app, event=event)):
            return False
        db.execute(insert(chat_events).values(app=app, event=event, seen_at=now))
    return True
