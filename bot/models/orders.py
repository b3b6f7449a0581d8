"""Orders about a repository's models: to train a new one, or to make a stored one live."""

from datetime import datetime

from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.base.queue import Queue
from bot.config import RepoConfig
from bot.models.retrain import is_training, model_format
from bot.store import models, repos, trainings
from bot.store.database import Database
from bot.store.models import StoredModel
from bot.store.repos import Repo


def request_training(database: Database, queue: Queue, repo: Repo, now: datetime) -> None:
    """The request is a row, so one training serves all who ask before it ends."""
    with database.writing() as db:
        last = trainings.latest(db, repo)
        if not (last and last.state == "running"):
            trainings.begin(db, repo, "queued", "Waiting for a worker", now)
    queue.enqueue("train", repo.name)


def roll_back(db: Connection, repo: Repo, config: RepoConfig, version: int | None, now: datetime) -> StoredModel:
    """Makes that version live, or else the one that the live model replaced. A training under way won't undo it."""
    repos.lock(db, repo)
    live = models.live(db, repo)
    wanted = live.previous_version if live and version is None else version
    chosen = next((model for model in models.versions(db, repo) if model.version == wanted), None)
    if chosen is None:
        raise UserError(f"{repo.name} has no {'earlier model' if version is None else f'model {version}'}.")
    if chosen.format != model_format(config):
        raise UserError(
            f"Model {chosen.version} is from another version of dejabug, or other settings, and cannot be used."
        )
    models.make_live(db, repo, chosen.version, held=is_training(db, repo, now))
    return chosen
