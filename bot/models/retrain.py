"""Builds a candidate model from what is stored, and promotes it unless it is clearly worse than the live one."""

import hashlib
from concurrent.futures import BrokenExecutor
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.config import RepoConfig
from bot.crashes import index as crash_index
from bot.models import label_totals, recipes
from bot.models.cores import core_count, on_cores
from bot.models.embedding import fill_embeddings, take_stored_embeddings
from bot.models.label_totals import LabelTotals
from bot.models.past import stored_past
from bot.models.trial import Recipe, Score, Trial, try_recipes
from bot.store import changes, model_parts, models, repo_settings, repos, threads, trainings
from bot.store.database import Database
from bot.store.models import StoredModel
from bot.store.repos import Repo
from classifier.model import MODEL_FORMAT, Earlier, Model, train
from classifier.settings import Progress, no_progress

NOTHING_NEW = "Nothing has changed since the live model was trained."
BETWEEN_PROGRESS_REPORTS = timedelta(seconds=1)


@dataclass(frozen=True)
class Outcome:
    version: int
    issue_count: int
    promoted: bool
    summary: str
    labels: LabelTotals


def model_format(config: RepoConfig) -> str:
    """Returns a usable model's format, which includes the settings that fingerprints depend on."""
    return f"{MODEL_FORMAT}+{hashlib.sha256(repr(config.frame_rules).encode()).hexdigest()[:8]}"


def usable_model(database: Database, repo: Repo, config: RepoConfig) -> StoredModel | None:
    with database.reading() as db:
        stored = models.live(db, repo)
    return stored if stored and stored.format == model_format(config) else None


def is_training(db: Connection, repo: Repo, now: datetime) -> bool:
    last = trainings.latest(db, repo)
    return last is not None and last.is_under_way(now)


def retrain(
    database: Database,
    repo: Repo,
    config: RepoConfig,
    clock: Clock,
    progress: Progress = no_progress,
    *,
    force: bool = False,
    cores: int | None = 1,
    embed: bool = True,
) -> Outcome | None:
    """Trains and stores a model, unless nothing is new. A failed training changes nothing. `cores` None is all."""
    with database.writing() as db:
        # A training counts as begun when it is asked for, so a rollback while it was queued stands too.
        if not is_training(db, repo, clock.now()):
            models.release_hold(db, repo)
        trainings.begin(db, repo, "running", "Reading the stored issues", clock.now())
    try:
        progress = _also_stored(progress, database, repo, clock)
        outcome = _retrain(database, repo, config, clock, progress, force, core_count(cores), embed)
    except BaseException as error:
        with database.writing() as db:
            message = f"Training stopped, and the live model is unchanged: {_cause(error)}"
            trainings.report(db, repo, clock.now(), state="failed", message=message)
        raise
    with database.writing() as db:
        trainings.report(db, repo, clock.now(), state="finished", message=outcome.summary if outcome else NOTHING_NEW)
    return outcome


def _retrain(
    database: Database,
    repo: Repo,
    config: RepoConfig,
    clock: Clock,
    progress: Progress,
    force: bool,
    cores: int,
    embed: bool,
) -> Outcome | None:
    def add_embeddings(model: Model) -> None:
        take_stored_embeddings(database, repo, config, model)
        if embed:
            fill_embeddings(database, repo, config, model, clock, progress, cores)

    live = usable_model(database, repo, config)
    with database.reading() as db:
        # The revision is read first: whatever changes while we train is then applied again on loading.
        repo = repos.find(db, repo.name) or repo
        config, live_recipe = repo_settings.current(db, repo, config), models.recipe(db, live) if live else {}
        # With force, everything is read afresh.
        earlier = _earlier(db, repo, live) if live and not force else None
        is_newest = live and live.version == models.versions(db, repo)[0].version
        is_current = earlier and is_newest and not (earlier.changed_issues or earlier.changed_changes)
        past = None if is_current and recipes.has_settings(live_recipe, config) else stored_past(db, repo)
    if past is None:
        assert earlier
        add_embeddings(earlier.model)
        return None
    issues, recipe = past.issues, recipes.describe(past.issues, config)
    # A model that was made to bridge the first sync is no rival to one of the whole history.
    recipe["is_provisional"] = bool(repo.sync_state and not repo.synced_at)
    trial, has_rival = None, bool(live_recipe and not live_recipe.get("is_provisional"))
    if has_rival and recipes.differ_much(live_recipe, recipe):
        trial = try_recipes(recipes.restore(live_recipe, past), Recipe(past, config), progress)
    promoted = force or not (trial and (trial.labels.is_clearly_worse or trial.duplicates.is_clearly_worse))
    model = train(
        repo.project,
        issues,
        past.changes,
        config.classifier_settings(),
        progress,
        cores=on_cores(cores),
        earlier=earlier,
        add_embeddings=add_embeddings,
    )
    figures = label_totals.as_figures(model.labels, config.label_policy, past.existing_labels)
    figures["trial"] = trial and asdict(trial)
    summary = _summary(trial, has_rival=has_rival, promoted=promoted, force=force)
    described = {"format": model_format(config), "issue_count": len(issues), "trained_at": clock.now()}
    key = model_parts.write(database, model.to_bytes(), clock)
    with database.writing() as db:
        repos.lock(db, repo)
        if (chosen := models.live(db, repo)) and chosen.held and chosen.format == model_format(config):
            promoted, summary = False, f"Not promoted: a maintainer made model {chosen.version} live meanwhile."
        models.release_hold(db, repo)
        figures["promoted"] = promoted
        version = models.add(
            db, repo, promote=promoted, content_key=key, recipe=recipe, summary=summary, figures=figures, **described
        )
        crash_index.record(db, repo, config.frame_rules, issues, model.crashes())
    model_parts.prune(database, clock)
    return Outcome(version, len(issues), promoted, summary, label_totals.nearest(figures, config.labels.precision))


def _cause(error: BaseException) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError | BrokenExecutor):
        return "it ran out of memory, or one of its processes was killed."
    if isinstance(error, Exception):
        return f"it met an error ({type(error).__name__}). The log has the details."
    return "it was interrupted."


def _earlier(db: Connection, repo: Repo, stored: StoredModel) -> Earlier | None:
    try:
        model = Model.from_bytes(model_parts.read(db, stored.content_key))
    except ValueError:
        return None
    since = stored.revision
    return Earlier(model, set(threads.changed_since(db, repo, since)), set(changes.changed_since(db, repo, since)))


def _summary(trial: Trial | None, *, has_rival: bool, promoted: bool, force: bool) -> str:
    if trial is None:
        return "Promoted: " + (
            "its labels, links and settings are much the same as the live model's."
            if has_rival
            else "there was no model to compare it with."
        )
    compared = (("first label right", trial.labels), ("original in the first three", trial.duplicates))
    results = "; ".join(_result(name, comparison) for name, comparison in compared if comparison.cases)
    if not results:
        return "Promoted: no recent issue has a label or a duplicate link to compare the two on."
    if not promoted:
        return f"Not promoted: it is clearly worse than the live model ({results})."
    return f"Promoted{' by force' if force else ': it is not clearly worse'} ({results})."


def _result(name: str, comparison: Score) -> str:
    return (
        f"{name} on {comparison.candidate_right} of {comparison.cases} recent issues, against {comparison.live_right}"
    )


def _also_stored(progress: Progress, database: Database, repo: Repo, clock: Clock) -> Progress:
    """Passes progress on, and leaves it in the database for the dashboard."""
    reported = clock.now()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal reported
        progress(stage, done, total)
        if clock.now() - reported >= BETWEEN_PROGRESS_REPORTS:
            reported = clock.now()
            with database.writing() as db:
                trainings.report(db, repo, reported, message=stage, done=done, total=total)

    return report
