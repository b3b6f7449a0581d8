"""Crashes: issues grouped by fingerprint, and the answers pinned to them."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.feedback import pinning
from bot.feedback.pinning import LONGEST_PINNED_REPLY
from bot.store.listings import crashes, overview
from bot.store.listings.crashes import Pin
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.view_models.crash_groups import groups_of, portraits_of
from bot.web.dashboard.view_models.trends import Months
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page

routes = Blueprint("crashes", __name__)
PAGE_SIZE = 15
REPORTS_A_PAGE = 20
VIEWS = {"": "All", "open": "Open", "pinned": "Pinned"}


@routes.get("/crashes")
def page() -> str:
    visit, view = current_visit(), request.args.get("view", "")
    fingerprints = _fingerprints(visit)
    with visit.context.database.reading() as db:
        groups, pins = groups_of(db, visit.repo, fingerprints, visit.now), _pins(db, visit)
        known = {group.fingerprint for group in groups}
        if view in ("open", "pinned"):
            groups = [g for g in groups if (g.still_open if view == "open" else g.fingerprint in pins)]
        paging = Paging.requested(len(groups), PAGE_SIZE)
        portraits = portraits_of(db, visit.repo, paging.of(groups), visit.config.frame_rules)
        months = Months.newest(db, visit.repo, visit.now, 12)
    return render_page(
        "crashes.html",
        rows=[(group, portraits[group.fingerprint]) for group in paging.of(groups) if group.fingerprint in portraits],
        pins=pins,
        stray_pins=[pin for key, pin in pins.items() if key not in known and pin.repo == visit.repo.name],
        paging=paging,
        months=months,
        view=view,
        views=VIEWS,
    )


@routes.get("/crashes/<fingerprint>")
def detail(fingerprint: str) -> str:
    visit = current_visit()
    fingerprints = {number: found for number, found in _fingerprints(visit).items() if found == fingerprint}
    with visit.context.database.reading() as db:
        groups = groups_of(db, visit.repo, fingerprints, visit.now)
        portrait = portraits_of(db, visit.repo, groups, visit.config.frame_rules).get(fingerprint)
        if portrait is None:
            abort(404, "No issue shows that crash.")
        numbers = [report.number for report in reversed(groups[0].reports)]
        paging = Paging.requested(len(numbers), REPORTS_A_PAGE)
        headlines = overview.headlines(db, visit.repo, paging.of(numbers))
        months, pin = Months.newest(db, visit.repo, visit.now, 24), _pins(db, visit).get(fingerprint)
    return render_page(
        "crash.html",
        group=groups[0],
        portrait=portrait,
        reports=[headlines[number] for number in paging.of(numbers) if number in headlines],
        paging=paging,
        months=months,
        pin=pin,
        longest_reply=LONGEST_PINNED_REPLY,
    )


@routes.post("/crashes/pin")
def pin() -> ResponseReturnValue:
    visit, fingerprint = current_visit(), request.form.get("fingerprint", "")
    if request.form.get("do") == "unpin":
        pinning.unpin(visit.maintainer, fingerprint)
        return go_back("Unpinned the answer.")
    numbers = [number for number, found in _fingerprints(visit).items() if found == fingerprint]
    if not numbers:
        raise UserError("No issue shows that crash any more.")
    pinning.pin(visit.maintainer, fingerprint, min(numbers), request.form.get("reply", ""))
    return go_back("Pinned. The bot gives this answer from now on.")


def _fingerprints(visit: Visit) -> dict[int, str]:
    with visit.context.triager.model(visit.repo.name) as model:
        return dict(model.crashes())


def _pins(db: Connection, visit: Visit) -> dict[str, Pin]:
    return crashes.pins_in(db, visit.context.triager.pin_sources(db, visit.repo))
