"""One issue beside a candidate of its shortlist, with the draft of a reply. The Inbox shows this page in a dialog."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from bot.base.errors import UserError
from bot.comment import Composer
from bot.comment.as_html import FOOTER
from bot.comment.compose import ClosingReason
from bot.comment.quoting import block_quote, code, link, plain
from bot.comment.references import issue_reference, pull_request_reference
from bot.feedback import closing, replying
from bot.issues.records import LARGEST_NUMBER, Key, Number
from bot.store import changes, saved_replies, threads
from bot.store.listings import overview
from bot.store.listings.activity import ISSUE_NUMBER
from bot.store.saved_replies import Closes
from bot.web.dashboard import visits
from bot.web.dashboard.forms import read_form
from bot.web.dashboard.notices import Undo
from bot.web.dashboard.pages.inbox import Seen
from bot.web.dashboard.view_models.inbox_cards import cards_of
from bot.web.dashboard.view_models.shortlists import Candidate, Pointing, candidates, likely_replies, shortlists_of
from bot.web.dashboard.visits import Visit, current_visit, go_back, local_address, render_page
from classifier.answer.model import Listed
from classifier.answer.nearest import Read
from classifier.issues import Issue

routes = Blueprint("reply", __name__)
# One for each digit.
MOST_FOUND = 9


@dataclass(frozen=True)
class Draft:
    text: str = ""
    labels: list[str] = field(default_factory=list)
    # The original's number, or another reason.
    closes: int | str = ""


class ReplyForm(BaseModel):
    number: Number
    text: str = ""
    label: list[Key] = []
    closes: Number | Closes | Literal["fixed"] = ""
    replies_digest: Key


@routes.get("/reply")
def page() -> ResponseReturnValue:
    visit, given, number = current_visit(), request.args, request.args.get("number", 0, int)
    if not 0 < number <= LARGEST_NUMBER:
        return redirect(visits.link("inbox.page"))
    with visit.context.database.reading() as db:
        cards, issue = cards_of(db, visit, [number]), threads.by_number(db, visit.repo, [number]).get(number)
        if not (cards and issue):
            abort(404, f"The Inbox has no issue #{number}.")
        search = given.get("q", "").strip()
        found = candidates(db, visit, [(issue, _found(visit, search))]) if search else shortlists_of(db, visit, cards)
        saved, likely = saved_replies.by_name(db, visit.repo), likely_replies(db, visit, cards)[number]
        composer, digest = (
            visit.context.triager.composer(db, visit.repo),
            replying.replies_digest(db, visit.repo, issue),
        )
        colors = overview.label_colors(db, visit.repo)
    listed, answer, how = found[number][:MOST_FOUND], cards[0].answer, given.get("how", "")
    pick = _picked(listed, how)
    read = (
        visit.context.triager.problem(visit.context.repo(pick.listed.repo), pick.item.number)
        if pick and pick.item
        else None
    )
    question = composer.question(issue, answer) if answer else ""
    if chosen := saved.get(given.get("saved", "")):
        how, draft = "saved", Draft(chosen.text, chosen.labels, chosen.closes)
    elif how in ("question", "own"):
        draft = Draft(question if how == "question" else "")
    elif pick:
        how = next((it for it in pick.replies if it == how), pick.replies[0])
        draft = _draft(visit, composer, issue, pick, read, how)
    else:
        how, draft = "own", Draft()
    shown = {"card": cards[0], "issue": issue, "listed": listed, "pick": pick, "read": read, "search": search}
    offered = {"how": how, "draft": draft, "saved": saved, "likely": likely, "question": question, "digest": digest}
    return render_page("reply.html", back=local_address(given.get("back")), colors=colors, **shown, **offered)


@routes.post("/reply")
def send() -> ResponseReturnValue:
    by, form = current_visit().maintainer, read_form(ReplyForm)
    with by.transaction() as db:
        if replying.replies_digest(db, by.repo, by.issue(db, form.number)) != form.replies_digest:
            raise UserError(f"Someone has replied to #{form.number} meanwhile. Copy your text, and open it again.")
        replying.reply(by, form.number, form.text, form.label, form.closes)
    again = Seen(number=form.number, repo=by.repo.name).model_dump_json(include={"number", "repo"})
    outcome = f"Replied to #{form.number}{', and closed it' if form.closes else ''}. It is queued for the forge."
    return go_back(outcome, undo=Undo("inbox.decide", {"do": "undo", "issue": [again]}))


def _found(visit: Visit, search: str) -> list[Listed]:
    """A number or an issue's address finds just that one."""
    number = ISSUE_NUMBER.fullmatch(search) if "://" not in search or f"/{visit.repo.path}/" in search else None
    if number and (read := visit.context.triager.problem(visit.repo, int(number[1]))):
        return [read.found.listed]
    return [it.listed for it in visit.context.triager.search(visit.repo, search, hidden=visit.hidden)]


def _picked(listed: list[Candidate], how: str) -> Candidate | None:
    """The one that was asked for or, if it does not allow that kind of reply, the first that does."""
    place = request.args.get("pick", 1, int) - 1
    ordered = [*(listed[place : place + 1] if place >= 0 else ()), *listed]
    return next((it for it in ordered if how not in get_args(Pointing) or how in it.replies), next(iter(ordered), None))


def _draft(visit: Visit, composer: Composer, issue: Issue, pick: Candidate, read: Read | None, how: str) -> Draft:
    listed, name, home = pick.listed, visit.viewer.name, visit.repo.name
    if pick.item is None:
        if listed.url:
            return Draft(
                composer.reply(
                    issue, "docs", name, link(plain(listed.title), listed.url) if pick.section else listed.url
                )
            )
        assert pick.section
        quote = block_quote(pick.section.text, trusted=True)
        return Draft(f"{composer.reply(issue, 'docs', name, code(pick.section.path))}\n\n{quote}")
    change = None
    if listed.kind == "change":
        with visit.context.database.reading() as db:
            change = changes.by_number(db, visit.context.repo(listed.repo), [pick.item.number]).get(pick.item.number)
    if how == "related":
        named = (
            pull_request_reference(change, listed.repo, home)
            if change
            else issue_reference(pick.item, listed.repo, home)
        )
        return Draft(composer.reply(issue, "related", name, named))
    if how == "duplicate":
        reason = ClosingReason(as_duplicate=True, original=pick.item)
    else:
        fixing = read.found.resolution.change if read else None
        reason = closing.as_fixed(fixing if fixing and fixing.is_merged else None, None if change else pick.item)
        reason = replace(reason, change=change or reason.change, release=read.found.release if read else None)
    text = FOOTER.sub("", composer.closing(issue, reason, name)).strip()
    return Draft(text, closes=pick.item.number if how == "duplicate" else "fixed")
