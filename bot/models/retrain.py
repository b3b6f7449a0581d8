"""Builds a candidate model from what is stored, and promotes it unless it is clearly worse than the live one."""

import hashlib
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.config import RepoConfig
from bot.models import recipes
from bot.models.settings import classifier_settings
from bot.store import model_parts, models, pins, repos, threads, trainings
from bot.store.database import Database
from bot.store.models import StoredModel
from bot.store.repos import Repo
from classifier.model import MODEL_FORMAT, Model, train
from classifier.settings import Progress, no_progress
from classifier.trial import Comparison, Recipe, Trial, try_recipes

BETWEEN_PROGRESS_REPORTS = timedelta(seconds=1)


@dataclass(frozen=True)
class Outcome:
    version: int
    issue_count: int
    promoted: bool
    summary: str
    figures: dict[str, Any]


def model_format(config: RepoConfig) -> str:
    """Fingerprints and embeddings depend on these settings, so a model made with others must be rebuilt."""
    settings = repr((config.frame_rules, config.semantic_model))
    return f"{MODEL_FORMAT}+{hashlib.sha256(settings.encode()).hexdigest()[:8]}"


def usable_model(database: Database, repo: Repo, config: RepoConfig) -> StoredModel | None:
    with database.reading() as db:
        stored = models.live(db, repo)
    return stored if stored and stored.format == model_format(config) else None


def retrain(
    database: Database,
    repo: Repo,
    config: RepoConfig,
    clock: Clock,
    progress: Progress = no_progress,
    *,
    force: bool = False,
) -> Outcome:
    """Models change in one transaction at the very end, so a training that fails or is killed changes nothing."""
    with database.writing() as db:
        trainings.begin(db, repo, "running", "Reading the stored issues", clock.now())
    try:
        outcome = _retrain(database, repo, config, clock, _also_stored(progress, database, repo, clock), force)
    except BaseException as error:
        cause = str(error) if isinstance(error, UserError) else type(error).__name__
        with database.writing() as db:
            trainings.report(db, repo, clock.now(), state="failed", message=f"Training stopped: {cause}")
        raise
    with database.writing() as db:
        trainings.report(db, repo, clock.now(), state="finished", message=outcome.summary)
    return outcome


def roll_back(database: Database, repo: Repo, config: RepoConfig, version: int | None) -> StoredModel:
    """With no `version`, to the last one before the live one that was ever promoted."""
    with database.writing() as db:
        versions, live = models.versions(db, repo), models.live(db, repo)
        earlier = (m for m in versions if live and m.id < live.id and m.figures.get("promoted", True))
        chosen = next(earlier if version is None else (m for m in versions if m.id == version), None)
        if chosen is None:
            raise UserError(f"{repo.name} has no {'earlier model' if version is None else f'model {version}'}.")
        if chosen.format != model_format(config):
            raise UserError(
                f"Model {chosen.id} is from another version of dejabug, or other settings, and cannot be used."
            )
        models.make_live(db, repo, chosen.id)
    return chosen


def _retrain(
    database: Database, repo: Repo, config: RepoConfig, clock: Clock, progress: Progress, force: bool
) -> Outcome:
    live = usable_model(database, repo, config)
    with database.reading() as db:
        # The revision is read first: whatever changes while we train is then applied again on loading.
        repo = repos.find(db, repo.name) or repo
        issues = threads.everything(db, repo)
        live_recipe = models.recipe(db, live) if live else {}
    settings, recipe = classifier_settings(config), recipes.describe(issues, config)
    trial = None
    if live_recipe and live_recipe != recipe:
        trial = try_recipes(recipes.restore(live_recipe, issues), Recipe(issues, settings), progress)
    promoted = force or not (trial and (trial.labels.is_clearly_worse or trial.duplicates.is_clearly_worse))
    model = train(issues, settings, progress)
    figures = _label_figures(model, config) | {"promoted": promoted, "trial": trial and asdict(trial)}
    summary = _summary(trial, has_rival=bool(live_recipe), promoted=promoted, force=force)
    described = {"format": model_format(config), "issue_count": len(issues), "trained_at": clock.now()}
    key = model_parts.write(database, model.to_bytes(), clock)
    with database.writing() as db:
        version = models.add(
            db, repo, promote=promoted, content_key=key, recipe=recipe, summary=summary, figures=figures, **described
        )
        pins.refingerprint(db, repo, model.crashes(), model_format(config))
    model_parts.prune(database, clock)
    return Outcome(version, len(issues), promoted, summary, figures)


def _label_figures(model: Model, config: RepoConfig) -> dict[str, Any]:
    """Counts on the held-out issues from which the labels' thresholds were set."""
    reports = model.labels.report(config.label_policy)
    return {
        "labels": len(reports),
        "labels_suggestible": sum(report.threshold is not None for report in reports),
        "labels_held_out": sum(report.held_out for report in reports),
        "labels_shown": sum(report.shown for report in reports),
        "labels_right": sum(report.right for report in reports),
    }


def _summary(trial: Trial | None, *, has_rival: bool, promoted: bool, force: bool) -> str:
    if trial is None:
        return "Promoted: " + (
            "its labels, links and settings are the live model's." if has_rival else "no other model was usable."
        )
    compared = (("first label right", trial.labels), ("original in the first three", trial.duplicates))
    results = "; ".join(_result(name, comparison) for name, comparison in compared if comparison.cases)
    if not results:
        return "Promoted: no recent issue has a label or a duplicate link to compare the two on."
    if not promoted:
        return f"Not promoted: it is clearly worse than the live model ({results})."
    return f"Promoted{' by force' if force else ': it is not clearly worse'} ({results})."


def _result(name: str, comparison: Comparison) -> str:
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
