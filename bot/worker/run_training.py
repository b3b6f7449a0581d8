"""Decides when a repository needs a new model or embeddings, and runs `dejabug train` or `dejabug embed`."""

import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.base.clock import StoppingError
from bot.base.environment import Environment
from bot.base.logs import logging_about
from bot.models.embedding import embedded_share
from bot.models.retrain import usable_model
from bot.store import models, threads, trainings
from bot.store.repos import Repo
from bot.worker.context import Context

log = logging.getLogger(__name__)
# New issues are matched at once, but labels come only from training, so a young tracker does not wait for the night.
GROWTH_BEFORE_RETRAINING = 1.25
FEWEST_NEW_ISSUES = 20
REST_AFTER_FAILURE = timedelta(minutes=15)
# Not the lowest priority: on a busy machine, it would then sit on SQLite's write lock for seconds.
NICENESS = 10


def needs_training(context: Context, repo: Repo) -> bool:
    """Whether the repository has no usable model, or has outgrown it."""
    with context.database.reading() as db:
        last, versions, count = trainings.latest(db, repo), models.versions(db, repo), threads.count(db, repo)
    if last and last.state == "failed" and context.clock.now() - last.updated_at < REST_AFTER_FAILURE:
        return False
    if not usable_model(context.database, repo, context.config.repo(repo.name)):
        # A history that is half read makes a poor model, but one that was imported whole will do.
        return repo.synced_at is not None or (not repo.sync_state and count >= FEWEST_NEW_ISSUES)
    trained_on = versions[0].issue_count
    return count >= max(trained_on * GROWTH_BEFORE_RETRAINING, trained_on + FEWEST_NEW_ISSUES)


def train_if_queued(context: Context, repo_name: str) -> None:
    """Trains in a process of its own, so that webhooks stay fast and its memory is given back."""
    repo = context.repo(repo_name)
    with context.database.reading() as db:
        last = trainings.latest(db, repo)
    # "running" is what a worker that died leaves behind.
    if last is None or last.state not in ("queued", "running"):
        return
    with logging_about(repo=repo.name):
        log.info("Training.")
        try:
            status, output = _run(context, "train", f"--repo={repo.name}", "--no-embeddings")
        except StoppingError:
            with context.database.writing() as db:
                trainings.report(db, repo, context.clock.now(), state="queued", message="Waiting for a worker")
            raise
        log.log(
            logging.ERROR if status else logging.INFO, "%s", output[-2000:] or f"Training ended with status {status}."
        )
    with context.database.writing() as db:
        if status and (last := trainings.latest(db, repo)) and last.state != "failed":
            message = f"Training was killed, or could not start (status {status}). The live model is unchanged."
            trainings.report(db, repo, context.clock.now(), state="failed", message=message)
    if not status:
        context.queue.enqueue("events", repo.name)
        if needs_embedding(context, repo):
            context.queue.enqueue("embed", repo.name)


def needs_embedding(context: Context, repo: Repo) -> bool:
    config = context.config.repo(repo.name)
    with context.database.reading() as db:
        share = embedded_share(db, repo, config)
    return bool(share and share[0] < share[1] and usable_model(context.database, repo, config))


def embed_if_needed(context: Context, repo_name: str) -> None:
    """The bot answers meanwhile, and uses each vector as soon as it is stored."""
    if needs_embedding(context, repo := context.repo(repo_name)):
        with logging_about(repo=repo.name):
            status, output = _run(context, "embed", f"--repo={repo.name}")
            log.log(
                logging.WARNING if status else logging.INFO,
                "%s",
                output[-2000:] or f"Embedding ended with status {status}.",
            )
        context.queue.enqueue("events", repo.name)


def _run(context: Context, *arguments: str) -> tuple[int, str]:
    """Gives the command's status, and what it printed."""
    with TemporaryDirectory() as folder:
        # The file may have been edited since the start, and a model made to other settings is of no use here.
        config_path = Path(folder, "config.json")
        config_path.write_text(context.config.model_dump_json(), "utf-8")
        return _run_in(context, arguments, replace(context.environment, config_path=config_path))


def _run_in(context: Context, arguments: Sequence[str], environment: Environment) -> tuple[int, str]:
    command = [sys.executable, "-P", "-m", "bot", *arguments, "--cores=1"]
    variables = os.environ | environment.variables() | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        # Windows has no such call.
        with suppress(AttributeError, OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + NICENESS)
        while True:
            with suppress(subprocess.TimeoutExpired):
                said, complained = child.communicate(timeout=1)
                return child.returncode, (complained if child.returncode else said).strip()
            if context.clock.stopping.is_set():
                child.kill()
                raise StoppingError
