"""Models: each version with its figures, retraining and rolling back."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from bot.feedback import tuning
from bot.models.retrain import model_format
from bot.store import models, trainings
from bot.web.dashboard.visits import current_visit, go_back, render_page

routes = Blueprint("models", __name__)


@routes.get("/models")
def page() -> str:
    visit = current_visit()
    with visit.context.database.reading() as db:
        versions, training = models.versions(db, visit.repo), trainings.latest(db, visit.repo)
    usable = model_format(visit.config)
    return render_page("models.html", versions=versions, training=training, usable=usable, kept=models.KEPT)


@routes.post("/models/retrain")
def retrain() -> ResponseReturnValue:
    tuning.start_training(current_visit().maintainer)
    return go_back("Training has been started.")


@routes.post("/models/live")
def make_live() -> ResponseReturnValue:
    version = request.form.get("version", 0, int)
    tuning.make_live(current_visit().maintainer, version)
    return go_back(f"Model {version} is live.")
