"""The inbox: queues of open issues, and a maintainer's decisions on them."""

from collections.abc import Sequence
from typing import get_args

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.feedback import assigning
from bot.feedback.maintainer import Maintainer
from bot.feedback.undo import undo, undoable
from bot.issues.records import Key, Number
from bot.store import actions, models
from bot.store.listings import overview
from bot.store.listings.inbox import Selection
from bot.store.listings.queues import Queue
from bot.triage.triager import NoModelError
from bot.web.dashboard.forms import for_each, named
from bot.web.dashboard.notices import Undo
from bot.web.dashboard.pages import backlog
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models.inbox_cards import cards_of
from bot.web.dashboard.view_models.inbox_lists import Filter, listed
from bot.web.dashboard.view_models.shortlists import likely_replies, shortlists_of
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page, visible_repos, visit_to, visiting
from classifier.answer import Answer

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
OUTCOMES = {
    "accept": "Accepted the suggestions for {}.",
    "reject": "Rejected the suggestions for {}.",
    "done": "Cleared {}.",
    "accept-label": "Chose the label for {}.",
    "reject-label": "Rejected a label for {}.",
    "accept-match": "Marked {} as a duplicate.",
    "reject-match": "Rejected a match for {}.",
    "reject-fix": "Rejected the fix for {}.",
    "assign": "Assigned {}.",
}


class Seen(BaseModel):
    """What the page showed of an issue. Only that is accepted, even if the answer has changed since."""

    number: Number
    # Set in the inbox that spans repositories.
    repo: Key | None = None
    labels: list[Key] = []
    # An issue that it was matched with: repository and number.
    other: tuple[Key, Number] | None = None
    owner: Key | None = None
    feedback_digest: Key | None = None


@routes.get("/")
def page() -> str:
    if (view := request.args.get("view", "")) in backlog.VIEWS:
        return backlog.render(view)
    visit, kind, label = current_visit(), request.args.get("kind", ""), request.args.get("label", "")
    selection = Selection(
        queue=next((queue for queue in get_args(Queue) if queue == view), "unanswered"),
        search=request.args.get("q", ""),
        backlog={"new": False, "backlog": True}.get(kind),
        unlabelled=kind == "unlabelled",
    )
    spans = request.args.get("scope") == "all"
    visits = list(map(visit_to, visible_repos())) if spans else [visit]
    with visit.context.database.reading() as db:
        found = listed(db, visits, Filter(selection, kind, label))
        paging = Paging.requested(len(found), PAGE_SIZE)
        cards = _rendered_cards(db, paging.of(found), queue=selection.queue, spans=spans)
        has_model = models.live(db, visit.repo) is not None
        label_names = sorted({name for it in visits for name in overview.label_colors(db, it.repo)})
    return render_page(
        "inbox.html",
        view="" if selection.queue == "unanswered" else selection.queue,
        selection=selection,
        kind=kind,
        kinds=KINDS,
        label=label,
        label_names=label_names,
        spans=spans,
        may_triage_any=any(it.may_triage for it in visits),
        has_model=has_model,
        shown_repos=sorted({it.repo.name for it, _ in paging.of(found)}),
        cards=cards,
        paging=paging,
        similar=None if spans else _similar(visit, selection.search),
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
    visits = {repo: visit_to(repo) if repo else visit for repo in {seen.repo for seen in chosen}}
    maintainers, numbers = {repo: it.maintainer for repo, it in visits.items()}, [seen.number for seen in chosen]
    if verb == "undo":
        if kept := [seen.number for seen in chosen if not undo(maintainers[seen.repo], seen.number)]:
            return go_back(f"Put {named(numbers)} back. No decision on {named(kept)} could be undone with it.")
        return go_back(f"Undid the last decision on {named(numbers)}.")

    def decide_one(seen: Seen) -> None:
        maintainer = maintainers[seen.repo]
        with undoable(maintainer, seen.number) as db:
            if verb not in ("done", "accept-label", "assign"):
                maintainer.require_unchanged(db, seen.number, seen.feedback_digest)
            _decide(maintainer, verb, seen)

    done, refusals = for_each(chosen, decide_one)
    again = [seen.model_dump_json(include={"number", "repo"}, exclude_none=True) for seen in done]
    # A change is only queued, and the forge may yet refuse it.
    with visit.context.database.reading() as db:
        is_queued = any(actions.progress(db, visits[seen.repo].repo, [seen.number]) for seen in done)
    outcome = OUTCOMES[verb].format(named([seen.number for seen in done]))
    warning = " The change is queued for the forge." if is_queued else ""
    undo_form = Undo("inbox.decide", {"do": "undo", "issue": again})
    return go_back(outcome + warning + refusals, is_bad=bool(refusals), undo=undo_form)


def _decide(maintainer: Maintainer, verb: str, seen: Seen) -> None:
    if verb == "assign":
        if not seen.owner:
            raise UserError(f"#{seen.number} is assigned already, or no one person is its likely owner.")
        assigning.assign(maintainer, seen.number, [seen.owner])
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


def _rendered_cards(db: Connection, shown: Sequence[tuple[Visit, int]], **values: object) -> list[Markup]:
    """Each card is rendered as on its own repository's page."""
    rendered = {}
    for visit in {visit.repo.id: visit for visit, _ in shown}.values():
        colors = overview.label_colors(db, visit.repo)
        own = {"visit": visit, "colors": colors, "has_model": models.live(db, visit.repo) is not None}
        cards = cards_of(db, visit, [number for other, number in shown if other is visit])
        own |= {"shortlists": shortlists_of(db, visit, cards), "likely": likely_replies(db, visit, cards)}
        for card in cards:
            with visiting(visit):
                rendered[visit.repo.id, card.issue.number] = render_template(
                    "inbox_card.html", card=card, **own, **values
                )
    return [Markup(rendered[key]) for visit, number in shown if (key := (visit.repo.id, number)) in rendered]


def _similar(visit: Visit, search: str) -> Answer | None:
    """Search the whole history by meaning, closed issues included."""
    if not any(character.isalpha() for character in search):
        return None
    try:
        return visit.context.triager.ask(visit.repo, search, visit.hidden).answer
    except NoModelError:
        return None
