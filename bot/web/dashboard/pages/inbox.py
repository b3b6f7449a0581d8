"""The inbox: open issues that await triage, and a maintainer's decisions on them."""

import json
from collections.abc import Callable

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from bot.answer import Answer
from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.feedback.undo import undo, undoable
from bot.issues.records import Key, Number
from bot.store import actions, feedback, models
from bot.store.listings import inbox, overview
from bot.store.listings.inbox import Selection
from bot.store.repos import Repo
from bot.triage.triager import NoModelError
from bot.web.dashboard.forms import for_each, named
from bot.web.dashboard.notices import Undo
from bot.web.dashboard.pages import backlog
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models.inbox_cards import cards_of
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page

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
ANSWER_TESTS: dict[str, Callable[[Answer], object]] = {
    "labels": lambda answer: answer.shown_labels,
    "duplicates": lambda answer: answer.likely_matches,
    "fixes": lambda answer: answer.fix,
}
OUTCOMES = {
    "accept": "Accepted the suggestions for {}.",
    "reject": "Rejected the suggestions for {}.",
    "done": "Cleared {}.",
    "accept-label": "Chose the label for {}.",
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
    feedback_digest: Key | None = None


@routes.get("/")
def page() -> str:
    if (view := request.args.get("view", "")) in backlog.VIEWS:
        return backlog.render(view)
    visit, kind, label = current_visit(), request.args.get("kind", ""), request.args.get("label", "")
    selection = Selection(
        reviewed=view == "done",
        search=request.args.get("q", ""),
        backlog={"new": False, "backlog": True}.get(kind),
        unlabelled=kind == "unlabelled",
    )
    with visit.context.database.reading() as db:
        numbers, colors = _numbers(db, visit.repo, selection, kind, label), overview.label_colors(db, visit.repo)
        paging = Paging.requested(len(numbers), PAGE_SIZE)
        cards = cards_of(db, visit.repo, visit.config, paging.of(numbers), colors)
        has_model = models.live(db, visit.repo) is not None
    values = {"selection": selection, "kind": kind, "label": label, "kinds": KINDS, "has_model": has_model}
    return render_page(
        "inbox.html", similar=_similar(visit, selection.search), cards=cards, paging=paging, colors=colors, **values
    )


@routes.post("/inbox")
def decide() -> ResponseReturnValue:
    visit, verb = current_visit(), request.form.get("do", "")
    try:
        chosen = [Seen.model_validate_json(text) for text in request.form.getlist("issue")]
    except ValidationError:
        abort(400, "The form is damaged.")
    if verb not in (*OUTCOMES, "undo"):
        abort(400, "The form is damaged.")
    if not chosen:
        raise UserError("Select some issues first.")
    maintainer, numbers = visit.maintainer, [seen.number for seen in chosen]
    if verb == "undo":
        return _undo(maintainer, numbers)

    def decide_one(seen: Seen) -> None:
        _check_is_current(maintainer, verb, seen)
        with undoable(maintainer, seen.number):
            _decide(maintainer, verb, seen)

    for_each(chosen, decide_one)
    undo_form = Undo("inbox.decide", {"do": "undo", "issue": [json.dumps({"number": number}) for number in numbers]})
    return go_back(OUTCOMES[verb].format(named(numbers)) + _forge_warning(visit, numbers), undo=undo_form)


def _undo(maintainer: Maintainer, numbers: list[int]) -> ResponseReturnValue:
    if kept := [number for number in numbers if not undo(maintainer, number)]:
        return go_back(f"Put {named(numbers)} back. No decision on {named(kept)} could be undone with it.")
    return go_back(f"Undid the last decision on {named(numbers)}.")


def _forge_warning(visit: Visit, numbers: list[int]) -> str:
    """Say that a change is only queued, as the forge may yet refuse it."""
    with visit.context.database.reading() as db:
        return " The change is queued for the forge." if actions.progress(db, visit.repo, numbers) else ""


def _check_is_current(maintainer: Maintainer, verb: str, seen: Seen) -> None:
    """Refuse a decision that could overturn one which the page did not show."""
    if seen.feedback_digest is None or verb in ("done", "accept-label"):
        return
    with maintainer.database.reading() as db:
        if feedback.digest(feedback.on_issue(db, maintainer.repo, seen.number)) != seen.feedback_digest:
            raise UserError(f"Someone has decided on #{seen.number} since this page was loaded. Look at it again.")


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
    if verb in ("accept", "reject", "done"):
        maintainer.set_reviewed(seen.number)


def _numbers(db: Connection, repo: Repo, selection: Selection, kind: str, label: str) -> list[int]:
    numbers, tests = inbox.numbers(db, repo, selection), [ANSWER_TESTS[kind]] if kind in ANSWER_TESTS else []
    if label:
        tests.append(lambda answer: label in answer.shown_labels)
    if not tests:
        return numbers
    answers = inbox.answers(db, repo, selection)
    return [number for number in numbers if number in answers and all(test(answers[number]) for test in tests)]


def _similar(visit: Visit, search: str) -> Answer | None:
    """Search the whole history by meaning, closed issues included."""
    if not any(character.isalpha() for character in search):
        return None
    try:
        return visit.context.triager.ask(visit.repo, search).answer
    except NoModelError:
        return None
