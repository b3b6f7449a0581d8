"""Activity: what the bot and people did, and the actions that wait for someone."""

from datetime import timedelta

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from bot.actions import kinds
from bot.feedback.maintainer import Maintainer
from bot.issues.records import LARGEST_NUMBER
from bot.store.listings import activity, overview
from bot.store.listings.activity import View
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.spreadsheet import csv_download
from bot.web.dashboard.visits import current_visit, go_back, render_page

routes = Blueprint("activity", __name__)
PAGE_SIZE = 30
RECENT = timedelta(days=30)
VIEWS: dict[View, str] = {
    "all": "All",
    "waiting": "Waiting",
    "actions": "Actions",
    "silences": "Silences",
    "people": "People",
    "feedback": "Feedback",
}
DEEDS = {
    "approve": (Maintainer.approve, "Approved."),
    "retry": (Maintainer.retry, "Trying again."),
    "discard": (Maintainer.discard, "Discarded."),
}


@routes.get("/activity")
def page() -> str:
    visit, view = current_visit(), _view()
    with visit.context.database.reading() as db:
        paging = Paging.requested(activity.count(db, visit.repo, view), PAGE_SIZE)
        entries = activity.entries(db, visit.repo, view, paging.start, paging.size)
        tally, colors = activity.tally(db, visit.repo, visit.now - RECENT), overview.label_colors(db, visit.repo)
    values = {"view": view, "views": VIEWS, "days": RECENT.days, "wording_of": kinds.wording}
    return render_page("activity.html", entries=entries, paging=paging, tally=tally, colors=colors, **values)


@routes.post("/activity")
def decide() -> ResponseReturnValue:
    verb, action_id = request.form.get("do", ""), request.form.get("id", 0, int)
    if verb not in DEEDS or not 0 < action_id <= LARGEST_NUMBER:
        abort(400, "The form is damaged.")
    deed, outcome = DEEDS[verb]
    deed(current_visit().maintainer, action_id)
    return go_back(outcome)


@routes.get("/activity.csv")
def export() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        entries = activity.entries(db, visit.repo, _view())
    columns = ("at", "source", "number", "title", "kind", "status", "actor", "content", "reason")
    return csv_download("activity", columns, ([getattr(entry, name) for name in columns] for entry in entries))


def _view() -> View:
    return next((view for view in VIEWS if view == request.args.get("view")), "all")
