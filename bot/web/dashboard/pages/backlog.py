"""The inbox's views of issues that could be closed, and closing them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Json
from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.comment.compose import ClosingReason
from bot.feedback import closing
from bot.issues.records import Key, Number
from bot.store import actions, feedback
from bot.store.actions import Progress
from bot.store.listings import inbox
from bot.web.dashboard.forms import for_each, named, read_form
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models import backlog
from bot.web.dashboard.view_models.backlog import Cluster, ProbablyFixed
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page
from classifier.issues import Issue

routes = Blueprint("backlog", __name__)
VIEWS = ("fixed", "clusters")
PAGE_SIZE = 20


class Seen(BaseModel):
    """What the page showed of an issue. A decision counts only while a fresh page would show the same."""

    number: Number
    # The match that the bot made, or the issue or pull request that the fix came through.
    other: Number
    feedback_digest: Key
    comment_digest: Key


class BacklogForm(BaseModel):
    do: Literal["close", "keep"]
    view: Literal["fixed", "clusters"]
    issue: list[Json[Seen]] = []


@dataclass(frozen=True)
class Offer:
    """What closing an issue would post."""

    reason: ClosingReason
    comment: str
    seen: Seen
    progress: Progress | None


def render(view: str) -> str:
    visit = current_visit()
    with visit.context.database.reading() as db:
        listed = _listed(db, visit, view)
        paging = Paging.requested(len(listed), PAGE_SIZE)
        offers = _offers(db, visit, paging.of(listed))
    return render_page("backlog.html", view=view, listed=paging.of(listed), offers=offers, paging=paging)


@routes.post("/inbox/backlog")
def decide() -> ResponseReturnValue:
    visit, by, form = current_visit(), current_visit().maintainer, read_form(BacklogForm)
    if not form.issue:
        raise UserError("Select some issues first.")
    with visit.context.database.reading() as db:
        offers = _offers(db, visit, _listed(db, visit, form.view), only={seen.number for seen in form.issue})

    def decide_one(seen: Seen) -> None:
        with by.transaction() as db:
            closing.require_open(db, by, seen.number)
            by.require_unchanged(db, seen.number, seen.feedback_digest)
            if form.do == "keep":
                (by.reject_fix if form.view == "fixed" else by.reject_duplicate)(seen.number, seen.other)
                return
            if not ((offer := offers.get(seen.number)) and offer.seen == seen):
                raise UserError(
                    f"The case for closing #{seen.number} has changed since this page was loaded. Look again."
                )
            if offer.reason.as_duplicate and offer.reason.original:
                closing.require_open(db, by, offer.reason.original.number)
            closing.close(by, seen.number, offer.reason)

    done, refusals = for_each(form.issue, decide_one)
    chosen = named([seen.number for seen in done])
    outcome = f"Closing {chosen}. The change is queued for the forge." if form.do == "close" else f"Kept {chosen}."
    return go_back(outcome + refusals, is_bad=bool(refusals))


def _listed(db: Connection, visit: Visit, view: str) -> Sequence[ProbablyFixed | Cluster]:
    return backlog.clusters(db, visit) if view == "clusters" else backlog.probably_fixed(db, visit)


def _offers(
    db: Connection, visit: Visit, listed: Sequence[ProbablyFixed | Cluster], only: set[int] | None = None
) -> dict[int, Offer]:
    rows: list[tuple[Issue, int, ClosingReason]] = []
    for it in listed:
        if isinstance(it, Cluster):
            rows += ((issue, match.issue.number, it.closing_reason) for issue, match in it.duplicates)
        else:
            rows.append((it.issue, it.fixed_through, it.closing_reason))
    rows = [row for row in rows if only is None or row[0].number in only]
    numbers, composer = [issue.number for issue, _, _ in rows], visit.context.triager.composer(db, visit.repo)
    given, progress = inbox.feedback_on(db, visit.repo, numbers), actions.progress(db, visit.repo, numbers)
    offers = {}
    for issue, other, reason in rows:
        comment = composer.closing(issue, reason, visit.viewer.name)
        seen = Seen(
            number=issue.number,
            other=other,
            feedback_digest=feedback.digest(given[issue.number]),
            comment_digest=hashlib.sha256(comment.encode()).hexdigest()[:16],
        )
        offers[issue.number] = Offer(reason, comment, seen, progress.get(issue.number))
    return offers
