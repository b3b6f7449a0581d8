"""Models: how the bot is doing and how sure it must be, each version with its figures, retraining and rolling back."""

from contextlib import suppress
from datetime import datetime

from cron_descriptor import FormatError, Options, get_description
from croniter import croniter
from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field

from bot.evaluation.claims import MEANINGS, claims_table, live_claims
from bot.feedback import tuning
from bot.models import label_totals
from bot.models.embedding import embedded_share
from bot.models.label_totals import LabelTotals
from bot.models.retrain import NOTHING_NEW, model_format
from bot.store import models, repo_settings, trainings
from bot.store.models import StoredModel
from bot.triage.triager import NoModelError
from bot.web.dashboard.forms import read_form
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page
from classifier.settings import Bars

routes = Blueprint("models", __name__)


class BarsForm(BaseModel):
    # In percent.
    related: int = Field(ge=1, le=100)
    duplicate: int = Field(ge=1, le=100)
    reset: bool = False


@routes.get("/models")
def page() -> str:
    visit = current_visit()
    with visit.context.database.reading() as db:
        versions, training = models.versions(db, visit.repo), trainings.latest(db, visit.repo)
        embedded, has_own_bars = (
            embedded_share(db, visit.repo, visit.config),
            repo_settings.bars(db, visit.repo) is not None,
        )
        claims = []
        with suppress(NoModelError):
            claims = live_claims(db, visit.repo, visit.tracker.model)
    schedule = visit.context.config.retrain
    return render_page(
        "models.html",
        versions=[(model, _totals(visit, model)) for model in versions],
        claims=claims and claims_table(claims),
        meanings=MEANINGS,
        has_own_bars=has_own_bars,
        embedded=embedded,
        training=training,
        had_nothing_new=training and training.message == NOTHING_NEW,
        usable=model_format(visit.config),
        kept=models.KEPT,
        schedule=schedule and _in_words(schedule),
        next_training=schedule and croniter(schedule, visit.now).get_next(datetime),
    )


@routes.post("/models/retrain")
def retrain() -> ResponseReturnValue:
    tuning.start_training(current_visit().maintainer)
    return go_back("Training has been started.")


@routes.post("/models/bars")
def set_bars() -> ResponseReturnValue:
    form = read_form(BarsForm)
    tuning.set_bars(current_visit().maintainer, None if form.reset else Bars(form.related / 100, form.duplicate / 100))
    return go_back("The config's bars count again." if form.reset else "Saved. They count from the next answer on.")


@routes.post("/models/live")
def make_live() -> ResponseReturnValue:
    version = request.form.get("version", 0, int)
    tuning.make_live(current_visit().maintainer, version)
    return go_back(f"Model {version} is live.")


def _totals(visit: Visit, stored: StoredModel) -> LabelTotals:
    """Returns the live model's totals as they are now, and another's as they were stored, at the nearest target."""
    target = visit.config.labels.precision
    if stored.live and stored.format == model_format(visit.config):
        with suppress(NoModelError):
            return LabelTotals.summed(visit.label_reports(), target)
    return label_totals.nearest(stored.figures, target)


def _in_words(cron: str) -> str | None:
    """Describes a cron line. Returns None for the rare forms that only the scheduler understands."""
    try:
        words: str = get_description(cron, Options(locale_code="en_US", use_24hour_time_format=True, verbose=True))
    except FormatError:
        return None
    return words[0].lower() + words[1:]
