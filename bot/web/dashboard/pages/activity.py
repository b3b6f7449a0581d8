"""Activity: what the bot and people did, and the actions that wait for someone."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from bot.actions import kinds
from bot.issues.records import Number
from bot.store.listings import activity, overview
from bot.store.listings.activity import Entry, View
from bot.web.dashboard.forms import read_form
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


class Decision(BaseModel):
    do: Literal["approve", "retry", "discard"]
    id: Number


@routes.get("/activity")
def page() -> str:
    visit, view, search = current_visit(), _view(), _search()
    with visit.context.database.reading() as db:
        paging = Paging.requested(activity.count(db, visit.repo, view, search), PAGE_SIZE)
        entries = activity.entries(db, visit.repo, view, search, paging.start, paging.size)
        tally, colors = activity.tally(db, visit.repo, visit.now - RECENT), overview.label_colors(db, visit.repo)
    values = {"view": view, "views": VIEWS, "search": search, "days": RECENT.days, "wording_of": kinds.wording}
    return render_page("activity.html", entries=entries, paging=paging, tally=tally, colors=colors, **values)


@routes.post("/activity")
def decide() -> ResponseReturnValue:
    by, form = current_visit().maintainer, read_form(Decision)
    if form.do == "discard":
        is_gone = by.discard(form.id)
        return go_back("Discarded." if is_gone else "It is not tried again, but a try may have gone through already.")
    (by.approve if form.do == "approve" else by.retry)(form.id)
    return go_back("Approved." if form.do == "approve" else "Trying again.")


@routes.get("/activity.csv")
def export() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        entries = map(_in_words, activity.entries(db, visit.repo, _view(), _search()))
    columns = ("at", "source", "number", "title", "kind", "status", "actor", "content", "reason")
    return csv_download("activity", columns, ([getattr(entry, name) for name in columns] for entry in entries))


def _in_words(entry: Entry) -> Entry:
    """An action's payload is the bot's own business."""
    if entry.source != "action":
        return entry
    wording = kinds.wording(entry.kind or "", entry.content or "")
    return replace(entry, content=wording.to_do if wording.markdown is None and not wording.label else entry.content)


def _search() -> str:
    return request.args.get("q", "").replace("\0", "").strip()


def _view() -> View:
    return next((view for view in VIEWS if view == request.args.get("view")), "all")
