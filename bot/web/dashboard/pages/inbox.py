"""The inbox: open issues that await triage, and a maintainer's verdicts on them."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.base.text import counted
from bot.feedback.maintainer import Maintainer
from bot.issues.records import Key, Number
from bot.store import models
from bot.store.listings import inbox, overview
from bot.store.listings.inbox import Selection
from bot.store.repos import Repo
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models.cards import cards_of
from bot.web.dashboard.visits import current_visit, go_back, render_page

routes = Blueprint("inbox", __name__)
PAGE_SIZE = 20
KINDS = {
    "": "All issues",
    "new": "New since connecting",
    "backlog": "Backlog",
    "unlabelled": "With no label",
    "labels": "With a suggested label",
    "duplicates": "With a match",
    "fixes": "With a known fix",
}
ANSWER_TESTS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "labels": lambda answer: any(label["shown"] for label in answer["labels"]),
    "duplicates": lambda answer: any(match["verdict"] for match in answer["duplicates"]),
    "fixes": lambda answer: any(fix["shown"] for fix in answer["fixes"]),
}
OUTCOMES = {
    "accept": "Accepted the suggestions for {}.",
    "reject": "Rejected the suggestions for {}.",
    "done": "Cleared {}.",
    "reopen": "Put {} back in the inbox.",
    "accept-label": "Labelled {}.",
    "reject-label": "Rejected a label for {}.",
    "accept-match": "Marked {} as a duplicate.",
    "reject-match": "Rejected a match for {}.",
    "reject-fix": "Rejected the fix for {}.",
}


class Seen(BaseModel):
    """What the page showed of an issue. Only that is accepted, even if the answer has changed since."""

    number: Number
    labels: list[Key] = []
    # An issue that it was matched with: repository and number.
    other: tuple[Key, Number] | None = None


@routes.get("/")
def page() -> str:
    visit, kind, label = current_visit(), request.args.get("kind", ""), request.args.get("label", "")
    selection = Selection(
        reviewed=request.args.get("view") == "done",
        search=request.args.get("q", ""),
        backlog={"new": False, "backlog": True}.get(kind),
        unlabelled=kind == "unlabelled",
    )
    with visit.context.database.reading() as db:
        numbers, colors = _numbers(db, visit.repo, selection, kind, label), overview.label_colors(db, visit.repo)
        paging = Paging.requested(len(numbers), PAGE_SIZE)
        cards = cards_of(db, visit.repo, paging.of(numbers), colors)
        has_model = models.live(db, visit.repo) is not None
    values = {"selection": selection, "kind": kind, "label": label, "kinds": KINDS, "has_model": has_model}
    return render_page("inbox.html", cards=cards, paging=paging, colors=colors, **values)


@routes.post("/inbox")
def decide() -> ResponseReturnValue:
    maintainer, verb = current_visit().maintainer, request.form.get("do", "")
    try:
        chosen = [Seen.model_validate_json(text) for text in request.form.getlist("issue")]
    except ValidationError:
        abort(400, "The form is damaged.")
    if verb not in OUTCOMES:
        abort(400, "The form is damaged.")
    if not chosen:
        raise UserError("Select some issues first.")
    problems = []
    for seen in chosen:
        try:
            _decide(maintainer, verb, seen)
        except UserError as error:
            problems.append(str(error))
    if problems:
        tally = f"{len(problems)} of {len(chosen)} could not be done. " if len(chosen) > 1 else ""
        raise UserError(tally + problems[0])
    return go_back(OUTCOMES[verb].format(counted(len(chosen), "issue") if chosen[1:] else f"#{chosen[0].number}"))


def _decide(maintainer: Maintainer, verb: str, seen: Seen) -> None:
    if verb in ("accept", "accept-label"):
        for name in request.form.getlist("label") or seen.labels:
            maintainer.accept_label(seen.number, name)
    if verb == "reject-label":
        for name in seen.labels:
            maintainer.reject_label(seen.number, name)
    if seen.other:
        repo, other = seen.other
        if verb in ("accept", "accept-match"):
            maintainer.accept_duplicate(seen.number, other, repo)
        elif verb == "reject-match":
            maintainer.reject_duplicate(seen.number, other, repo)
        elif verb == "reject-fix":
            maintainer.reject_fix(seen.number, other, repo)
    if verb == "reject":
        maintainer.call_wrong(seen.number)
    if verb in ("accept", "reject", "done", "reopen"):
        maintainer.set_reviewed(seen.number, reviewed=verb != "reopen")


def _numbers(db: Connection, repo: Repo, selection: Selection, kind: str, label: str) -> list[int]:
    tests = [ANSWER_TESTS[kind]] if kind in ANSWER_TESTS else []
    if label:
        tests.append(lambda answer: any(found["shown"] and found["name"] == label for found in answer["labels"]))
    if not tests:
        return inbox.numbers(db, repo, selection)
    answers = inbox.answers(db, repo, selection)
    return [number for number, answer in answers.items() if all(test(answer) for test in tests)]
