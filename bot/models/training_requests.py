"""Asks the worker to retrain a repository."""

from datetime import datetime

from bot.base.queue import Queue
from bot.store import trainings
from bot.store.database import Database
from bot.store.repos import Repo


def request_training(database: Database, queue: Queue, repo: Repo, now: datetime) -> None:
    """The request is a row, so one training serves all who ask before it ends."""
    with database.writing() as db:
        last = trainings.latest(db, repo)
        if not (last and last.state == "running"):
            trainings.begin(db, repo, "queued", "Waiting for a worker", now)
    queue.enqueue("train", repo.name)
