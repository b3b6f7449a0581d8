"""The saved replies, and those that the history suggests."""

from functools import lru_cache
from typing import Literal

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from bot.feedback import replying
from bot.issues.command_syntax import label_names
from bot.issues.records import Key
from bot.store import labels, repos, saved_replies, threads
from bot.store.database import Database
from bot.store.listings import overview
from bot.store.saved_replies import Closes, SavedReply
from bot.web.dashboard.forms import read_form
from bot.web.dashboard.visits import current_visit, go_back, render_page
from classifier.report.stock_replies import StockReply, are_alike, stock_replies

routes = Blueprint("saved_replies", __name__)
NEWEST_READ = 5000
MOST_EXAMPLES = 3


class SavedReplyForm(BaseModel):
    do: Literal["save", "delete"]
    replaces: Key = ""
    name: Key = ""
    text: str = ""
    labels: Key = ""
    closes: Closes = ""


@routes.get("/replies")
def page() -> str:
    visit = current_visit()
    found = _from_history(visit.context.database, visit.repo.id, visit.repo.revision)
    with visit.context.database.reading() as db:
        saved = saved_replies.by_name(db, visit.repo).values()
        proposed = [it for it in found if not any(are_alike(it.text, reply.text) for reply in saved)]
        examples = overview.headlines(db, visit.repo, {n for it in proposed for n in it.uses[:MOST_EXAMPLES]})
    return render_page("saved_replies.html", saved=saved, proposed=proposed, examples=examples)


@routes.post("/replies")
def change() -> ResponseReturnValue:
    by, form = current_visit().maintainer, read_form(SavedReplyForm)
    if form.do == "delete":
        replying.remove(by, form.replaces)
        return go_back(f"Deleted the reply {form.replaces}.")
    with by.database.reading() as db:
        names = label_names(form.labels, labels.existing(db, by.repo) or ())
    name = replying.save(by, SavedReply(form.name, form.text, names, form.closes), form.replaces)
    return go_back(f"Saved the reply {name}.")


@lru_cache(8)
def _from_history(database: Database, repo_id: int, _revision: int) -> list[StockReply]:
    with database.reading() as db:
        repo = repos.by_id(db, repo_id)
        newest = threads.by_number(db, repo, sorted(threads.numbers(db, repo))[-NEWEST_READ:])
    return stock_replies([newest[number] for number in sorted(newest)])
