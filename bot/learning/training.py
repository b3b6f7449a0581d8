"""Builds a repository's model from what is stored."""

import hashlib
from datetime import datetime

from bot.config import RepoConfig
from bot.learning.settings import classifier_settings, frame_rules
from bot.store import models, repos, threads
from bot.store.database import Database
from bot.store.models import StoredModel
from bot.store.repos import Repo
from classifier.model import MODEL_FORMAT, Model, train
from classifier.settings import Progress


def model_format(config: RepoConfig) -> str:
    """Fingerprints and embeddings depend on these settings, so a model made with others must be rebuilt."""
    recipe = repr((frame_rules(config), config.semantic_model))
    return f"{MODEL_FORMAT}+{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"


def usable_model(database: Database, repo: Repo, config: RepoConfig) -> StoredModel | None:
    with database.reading() as db:
        stored = models.live(db, repo)
    return stored if stored and stored.format == model_format(config) else None


def train_and_store(database: Database, repo: Repo, config: RepoConfig, progress: Progress, now: datetime) -> Model:
    """The live model is replaced in one transaction at the very end, so a failed training changes nothing."""
    with database.reading() as db:
        # The revision is read first: whatever changes while we train is then applied again on loading.
        repo = repos.find(db, repo.name) or repo
        issues = threads.everything(db, repo)
    model = train(issues, classifier_settings(config), progress)
    content = model.to_bytes()
    with database.writing() as db:
        models.add_live(db, repo, model_format(config), content, len(issues), now)
    return model
