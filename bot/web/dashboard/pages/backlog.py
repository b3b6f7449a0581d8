"""The inbox's views of issues that could be closed, and closing them."""

from typing import Literal

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Json

from bot.base.errors import UserError
from bot.feedback import closing
from bot.issues.records import Number
from bot.web.dashboard.forms import for_each, named, read_form
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models import backlog
from bot.web.dashboard.visits import current_visit, go_back, render_page

routes = Blueprint("backlog", __name__)
VIEWS = ("fixed", "clusters")
PAGE_SIZE = 20


class Seen(BaseModel):
    number: Number
    # The original to close it for, or the issue or pull request that its fix came through.
    other: Number
    # The match that the bot made, where that is not the issue to keep.
    match: Number | None = None


class BacklogForm(BaseModel):
    do: Literal["close", "keep"]
    view: Literal["fixed", "clusters"]
    issue: list[Json[Seen]] = []


def render(view: str) -> str:
    visit = current_visit()
    log = visit.context.triager.change_log(visit.repo)
    with visit.context.database.reading() as db:
        fixed = backlog.probably_fixed(db, visit, log) if view == "fixed" else []
        clusters = backlog.clusters(db, visit) if view == "clusters" else []
    paging = Paging.requested(len(fixed or clusters), PAGE_SIZE)
    return render_page("backlog.html", view=view, fixed=paging.of(fixed), clusters=paging.of(clusters), paging=paging)


@routes.post("/inbox/backlog")
def decide() -> ResponseReturnValue:
    by, form = current_visit().maintainer, read_form(BacklogForm)
    if not form.issue:
        raise UserError("Select some issues first.")

    def decide_one(seen: Seen) -> None:
        match form.do, form.view:
            case "close", "fixed":
                closing.close_as_fixed(by, seen.number)
            case "close", "clusters":
                closing.close_as_duplicate(by, seen.number, seen.other)
            case "keep", "fixed":
                by.reject_fix(seen.number, seen.other)
            case _:
                by.reject_duplicate(seen.number, seen.match or seen.other)

    for_each(form.issue, decide_one)
    chosen = named([seen.number for seen in form.issue])
    return go_back(
        f"Closing {chosen}. The change is queued for the forge." if form.do == "close" else f"Kept {chosen}."
    )
