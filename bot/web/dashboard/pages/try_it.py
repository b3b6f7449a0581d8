"""Try it: the bot's answer to a pasted issue, or a search of the history. Nothing is stored or posted."""

from dataclasses import replace

from flask import Blueprint, request

from bot.attachments.reading import read_attachment
from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.issues.conversion import as_issue
from bot.issues.records import IssueRecord
from bot.issues.text_report import NO_NUMBER, read_report
from bot.store.listings import overview
from bot.web.dashboard.visits import current_visit, render_page
from classifier.issues import Attachment

routes = Blueprint("try_it", __name__)


@routes.route("/try", methods=["GET", "POST"])
def page() -> str:
    visit, decision, found, did = current_visit(), None, None, ""
    title, body = request.form.get("title", ""), request.form.get("body", "").replace("\r\n", "\n")
    attached, failure = _uploaded(visit.context.clock)
    if (text := "\n".join([title, body, *(it.text for it in attached)]).strip()) or attached:
        did = "search" if request.form.get("do") == "search" else "triage"
    if did == "search":
        found = visit.context.triager.ask(visit.repo, text, visit.hidden).answer
    elif did:
        record = IssueRecord(number=NO_NUMBER, title=title, body=body) if title.strip() else read_report(body)
        issue = replace(as_issue(record), created_at=visit.now, attachments=attached)
        decision = visit.context.triager.preview(visit.repo, issue, hidden=visit.hidden)
    with visit.context.database.reading() as db:
        colors = overview.label_colors(db, visit.repo)
    return render_page(
        "try_it.html", title=title, body=body, did=did, decision=decision, found=found, colors=colors, failure=failure
    )


def _uploaded(clock: Clock) -> tuple[tuple[Attachment, ...], str | None]:
    """The form's file, or what to say of it."""
    if not ((file := request.files.get("file")) and file.filename):
        return (), None
    try:
        attachment = read_attachment(file.filename, file.read(), clock)
    except UserError as error:
        return (), f"{file.filename} was not read, as {error}."
    return (attachment,), None if attachment.text else f"No error was found in {file.filename}."
