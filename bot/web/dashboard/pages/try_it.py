"""Try it: the bot's answer to a pasted issue, or a search of the history. Nothing is stored or posted."""

from dataclasses import replace

from flask import Blueprint, request

from bot.issues.conversion import as_issue
from bot.issues.records import IssueRecord
from bot.issues.text_report import NO_NUMBER, read_report
from bot.store.listings import overview
from bot.web.dashboard.visits import current_visit, render_page

routes = Blueprint("try_it", __name__)


@routes.route("/try", methods=["GET", "POST"])
def page() -> str:
    visit, decision, found, did = current_visit(), None, None, ""
    title, body = request.form.get("title", ""), request.form.get("body", "").replace("\r\n", "\n")
    if text := f"{title}\n{body}".strip():
        did = "search" if request.form.get("do") == "search" else "triage"
    if did == "search":
        found = visit.context.triager.ask(visit.repo, text, visit.hidden).answer
    elif did:
        record = IssueRecord(number=NO_NUMBER, title=title, body=body) if title.strip() else read_report(body)
        issue = replace(as_issue(record), created_at=visit.now)
        decision = visit.context.triager.preview(visit.repo, issue, hidden=visit.hidden)
    with visit.context.database.reading() as db:
        colors = overview.label_colors(db, visit.repo)
    return render_page("try_it.html", title=title, body=body, did=did, decision=decision, found=found, colors=colors)
