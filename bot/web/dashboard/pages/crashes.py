"""Crashes: issues grouped by their trace, merging and splitting the groups, and the answers pinned to them."""

from typing import Literal

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel
from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.crashes import index
from bot.crashes.groups import ORDERS, groups_of
from bot.crashes.pins import PinFinder, first_to_post
from bot.feedback import merging, pinning
from bot.feedback.pinning import LONGEST_PINNED_REPLY, PinChange
from bot.issues.records import Key, Number
from bot.models.retrain import usable_model
from bot.store import crashes
from bot.store.listings import crashes as listing
from bot.store.listings import overview
from bot.store.repos import Repo
from bot.triage.triager import NoModelError
from bot.triage.upstream import pin_sources
from bot.web.dashboard.forms import read_form
from bot.web.dashboard.notices import Undo
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models.crash_details import PAGE_SIZE, CrashDetails, in_listed_order, read_together
from bot.web.dashboard.view_models.trends import Months
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page

routes = Blueprint("crashes", __name__)
REPORTS_A_PAGE = 20
VIEWS = {"": "All", "open": "Open", "pinned": "Pinned"}


class PinForm(BaseModel):
    do: Literal["pin", "unpin", "undo"] = "pin"
    fingerprint: Key
    reply: str = ""
    # The ids of the pins that the page showed, and of those that Undo brings back.
    seen: list[Number] = []
    before: list[Number] = []


class MergeForm(BaseModel):
    fingerprint: list[Key] = []
    # The number of a report of another crash, as typed.
    report: str = ""


class SplitForm(BaseModel):
    fingerprint: Key


class UndoForm(BaseModel):
    edit: Number


@routes.get("/crashes")
def page() -> str:
    visit = _caught_up_visit()
    view, search, order = (request.args.get(name, "").strip() for name in ("view", "q", "sort"))
    with visit.context.database.reading() as db:
        groups, finder = (
            groups_of(db, visit.repo, visit.now),
            PinFinder(db, _pin_sources(db, visit)),
        )
        covering = {group.fingerprint: finder.covering(group.fingerprint) for group in groups}
        if view in ("open", "pinned"):
            groups = [it for it in groups if (it.open_reports if view == "open" else covering[it.fingerprint])]
        if search:
            found = listing.search(db, visit.repo, search)
            groups = [group for group in groups if any(report.number in found for report in group.reports)]
        listed = in_listed_order(groups, order, visit.tracker, visit.config.frame_rules)
        paging = Paging.requested(len(listed), PAGE_SIZE)
        rows = read_together(paging.of(listed))
        months = Months.newest(db, visit.repo, visit.now, 12)
    in_use = {pin for pins in covering.values() for pin in pins}
    stray = [pin for pin in finder.pins if pin not in in_use and pin.repo_id == visit.repo.id]
    return render_page(
        "crashes.html",
        rows=[(it.group, it, first_to_post(covering[it.group.fingerprint])) for it in rows if it.examples],
        stray_pins=[(pin, [it.id for it in finder.covering(pin.fingerprint) if it in stray]) for pin in stray],
        paging=paging,
        months=months,
        view=view,
        views=VIEWS,
        search=search,
        order=order,
        orders={"": "Most urgent"} | {key: name for key, (name, _) in ORDERS.items()},
    )


@routes.get("/crashes/<fingerprint>")
def detail(fingerprint: str) -> str:
    visit = _caught_up_visit()
    repo = visit.repo
    with visit.context.database.reading() as db:
        members = crashes.group_of(db, repo, fingerprint)
        group = next((it for it in groups_of(db, repo, visit.now) if it.fingerprint in members), None)
        if not group:
            abort(404, "No issue shows that crash.")
        (details,) = read_together([CrashDetails(group, visit.tracker, visit.config.frame_rules)])
        if not details.examples:
            abort(404, "No issue shows that crash.")
        numbers = [report.number for report in reversed(group.reports)]
        paging = Paging.requested(len(numbers), REPORTS_A_PAGE)
        headlines = overview.headlines(db, repo, paging.of(numbers))
        suspects = details.suspects(db, repo)
        months, sources = Months.newest(db, repo, visit.now, 24), _pin_sources(db, visit)
        pins = PinFinder(db, sources).covering(fingerprint)
    return render_page(
        "crash.html",
        group=group,
        details=details,
        suspects=suspects,
        reports=[headlines[number] for number in paging.of(numbers) if number in headlines],
        paging=paging,
        months=months,
        pins=pins,
        posted=first_to_post(pins),
        repo_names={source.id: source.name for source in sources},
        longest_reply=LONGEST_PINNED_REPLY,
    )


@routes.post("/crashes/pin")
def pin() -> ResponseReturnValue:
    by, form = current_visit().maintainer, read_form(PinForm)
    if form.do == "undo":
        pinning.restore(by, form.fingerprint, PinChange(form.before, form.seen))
        return go_back("The pinned answer is back." if form.before else "No answer is pinned any more.")
    if form.do == "unpin":
        change = pinning.unpin(by, form.fingerprint, form.seen)
        notice = "Unpinned the answer." + (" The group has another, which is given now." if change.after else "")
    else:
        change = pinning.pin(by, form.fingerprint, form.reply, form.seen)
        notice = "Pinned. The bot gives this answer from now on."
    undo = Undo(
        "crashes.pin", {"do": "undo", "fingerprint": form.fingerprint, "before": change.before, "seen": change.after}
    )
    return go_back(notice, undo=undo)


@routes.post("/crashes/preview")
def preview() -> str:
    """Renders a reply that is being typed, as the comment would hold it."""
    return render_template("pin_preview.html", reply=request.form.get("reply", "")[: 2 * LONGEST_PINNED_REPLY])


@routes.post("/crashes/merge")
def merge() -> ResponseReturnValue:
    visit, form = _caught_up_visit(), read_form(MergeForm)
    named = [_crash_in_report(visit, form.report)] if form.report else []
    edit = merging.merge(visit.maintainer, form.fingerprint + named)
    return go_back("Merged the crashes.", undo=Undo("crashes.undo", {"edit": edit}))


@routes.post("/crashes/split")
def split() -> ResponseReturnValue:
    edit = merging.split(current_visit().maintainer, read_form(SplitForm).fingerprint)
    return go_back("Split it off as a crash of its own.", undo=Undo("crashes.undo", {"edit": edit}))


@routes.post("/crashes/undo")
def undo() -> ResponseReturnValue:
    merging.undo(current_visit().maintainer, read_form(UndoForm).edit)
    return go_back("The crashes are grouped as before.")


def _caught_up_visit() -> Visit:
    """Brings the fingerprints up to date. With no model, that would mean reading every issue: training does it."""
    visit = current_visit()
    if not usable_model(visit.context.database, visit.repo, visit.config):
        raise NoModelError(visit.repo.name)
    index.catch_up(visit.context.database, visit.repo, visit.config.frame_rules)
    return visit


def _crash_in_report(visit: Visit, typed: str) -> str:
    number = typed.strip().removeprefix("#")
    with visit.context.database.reading() as db:
        shown = {str(number): entry.fingerprint for number, entry in crashes.entries(db, visit.repo).items()}
    if fingerprint := shown.get(number):
        return fingerprint
    raise UserError(f"#{number[:20]} is not an issue that shows a crash.")


def _pin_sources(db: Connection, visit: Visit) -> list[Repo]:
    return [it for it in pin_sources(db, visit.context.config, visit.repo) if it.name not in visit.hidden]
