"""Asks the worker to retrain a repository."""

from datetime import datetime

from bot.base.queue import Queue
from bot.store import trainings
from bot.store.database import Database
from bot.store.repos import Repo


def request_training(database: Database, queue: Queue, repo: Repo, now: datetime) -> None:
    """Queues a training, unless one is under way. The request is a row, so it runs once however many ask."""
    with database.writing(lock=f"training of {repo.name}") as db:
        last = trainings.latest(db, repo)
        if not (last and last.is_under_way(now)):
            trainings.begin(db, repo, "queued", "Waiting for a worker", now)
    queue.enqueue("train", repo.name)
