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
from threading import Lock

from sqlalchemy import Connection

from bot.base.clock import StoppingError
from bot.base.environment import Environment
from bot.base.logs import logging_about
from bot.models.embedding import embedded_share
from bot.models.orders import request_training
from bot.models.retrain import retrain, usable_model
from bot.store import changes, models, repos, suggestions, syncs, threads, trainings
from bot.store.repos import Repo
from bot.worker.context import Context

log = logging.getLogger(__name__)
# New issues are matched at once, but labels come only from training, so a young tracker does not wait for the night.
GROWTH_BEFORE_RETRAINING = 1.25
FEWEST_NEW_ISSUES = 20
REST_AFTER_FAILURE = timedelta(minutes=15)
# Not the lowest priority: on a busy machine, it would then sit on SQLite's write lock for seconds.
NICENESS = 10
# So few issues and pull requests are trained on sooner than a process starts.
MOST_TRAINED_IN_PLACE = 100
# Many can stand in line for the first lock, so those that someone waits for have a line of their own.
_training_in_place, _training_for_someone = Lock(), Lock()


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


def someone_waits_for(db: Connection, context: Context) -> list[Repo]:
    """The repositories that have a new issue, and no model to answer it with."""
    waiting = (repos.by_id(db, repo_id) for repo_id in suggestions.repos_with_new_issues(db))
    return [repo for repo in waiting if repo.name in context.config.served and not models.live(db, repo)]


def ask_for_model(context: Context, repo: Repo) -> None:
    """For an issue that waits. A sync that has begun asks for the model itself."""
    with context.database.reading() as db:
        is_resting = syncs.status(db, repo).is_resting(context.clock.now())
    if not (repo.sync_state or is_resting):
        context.queue.enqueue("refresh", repo.name)
    else:
        train_if_due(context, repo)


def train_if_due(context: Context, repo: Repo) -> None:
    """A small repository is trained at once, and so never waits behind a large one."""
    if not needs_training(context, repo):
        return
    if _is_small(context, repo):
        with context.database.reading() as db:
            is_awaited = repo.id in suggestions.repos_with_new_issues(db)
        with _training_for_someone if is_awaited else _training_in_place:
            if needs_training(context, repo):
                _train_in_place(context, repo)
    else:
        request_training(context.database, context.queue, repo, context.clock.now())


def train_if_queued(context: Context, repo_name: str) -> None:
    """The queue keeps no order among repositories, so one that someone waits for takes this turn first."""
    with context.database.reading() as db:
        urgent = someone_waits_for(db, context)
    for repo in (*urgent, context.repo(repo_name)):
        with context.database.reading() as db:
            last = trainings.latest(db, repo)
        # "running" is what a worker that died leaves behind.
        if not (last and (last.state == "queued" or (last.state == "running" and repo.name == repo_name))):
            continue
        if _is_small(context, repo):
            with _training_in_place:
                _train_in_place(context, repo)
        else:
            _train_apart(context, repo)


def _is_small(context: Context, repo: Repo) -> bool:
    with context.database.reading() as db:
        return threads.count(db, repo) + changes.count(db, repo) <= MOST_TRAINED_IN_PLACE


def _train_in_place(context: Context, repo: Repo) -> None:
    context.clock.check_running()
    retrain(context.database, repo, context.config.repo(repo.name), context.clock)
    context.queue.enqueue("events", repo.name)


def _train_apart(context: Context, repo: Repo) -> None:
    """Trains in a process of its own, so that webhooks stay fast and its memory is given back."""
    with logging_about(repo=repo.name):
        log.info("Training.")
        # With no model nothing is answered, so the first does not give way to other work.
        niceness = NICENESS if usable_model(context.database, repo, context.config.repo(repo.name)) else 0
        try:
            status, output = _run(context, niceness, "train", f"--repo={repo.name}", "--no-embeddings")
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
            status, output = _run(context, NICENESS, "embed", f"--repo={repo.name}")
            log.log(
                logging.WARNING if status else logging.INFO,
                "%s",
                output[-2000:] or f"Embedding ended with status {status}.",
            )
        context.queue.enqueue("events", repo.name)


def _run(context: Context, niceness: int, *arguments: str) -> tuple[int, str]:
    """Gives the command's status, and what it printed."""
    with TemporaryDirectory() as folder:
        # The file may have been edited since the start, and a model made to other settings is of no use here.
        config_path = Path(folder, "config.json")
        config_path.write_text(context.config.model_dump_json(), "utf-8")
        return _run_in(context, arguments, replace(context.environment, config_path=config_path), niceness)


def _run_in(context: Context, arguments: Sequence[str], environment: Environment, niceness: int) -> tuple[int, str]:
    command = [sys.executable, "-P", "-m", "bot", *arguments, "--cores=1"]
    variables = os.environ | environment.variables() | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        # Windows has no such call.
        with suppress(AttributeError, OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + niceness)
        while True:
            with suppress(subprocess.TimeoutExpired):
                said, complained = child.communicate(timeout=1)
                return child.returncode, (complained if child.returncode else said).strip()
            if context.clock.stopping.is_set():
                child.kill()
                raise StoppingError
