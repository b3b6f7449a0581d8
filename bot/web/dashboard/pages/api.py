"""POST /api/triage: the JSON of `dejabug triage --json`, for one issue. Nothing is stored or posted."""

from flask import Blueprint, abort, request
from pydantic import ValidationError

from bot.answer.public_json import Json
from bot.issues.conversion import as_issue
from bot.issues.records import IssueRecord, Number, Text, describe
from bot.issues.text_report import NO_NUMBER
from bot.web.dashboard.visits import current_visit, visible_repos

routes = Blueprint("api", __name__)


class Question(IssueRecord):
    number: Number = NO_NUMBER
    title: Text = ""


@routes.post("/api/triage")
def triage() -> Json:
    if len(visible_repos()) > 1 and not request.args.get("repo"):
        abort(400, "Say which repository, with ?repo=OWNER/NAME.")
    visit = current_visit()
    try:
        record = Question.model_validate_json(request.get_data())
    except ValidationError as error:
        abort(400, f"The body should be one issue as JSON: {describe(error)}.")
    if not (record.title + record.body).strip():
        abort(400, "The issue needs a 'title' or a 'body'.")
    decision = visit.context.triager.preview(
        visit.repo, as_issue(record, visit.repo.mirror_accounts or ()), filed_by_bot=record.by_bot, hidden=visit.hidden
    )
    return {"number": record.number} | decision.as_json()
