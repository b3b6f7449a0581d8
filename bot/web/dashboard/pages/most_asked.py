"""Most asked: the issues and docs pages that reporters are sent to most, which are what to fix or document next."""

from datetime import timedelta
from itertools import islice

from flask import Blueprint, request

from bot.store.listings import overview
from bot.web.dashboard.view_models.trends import Months
from bot.web.dashboard.visits import current_visit, render_page
from classifier.matching.pointers import Kind
from classifier.most_asked import RECENT, most_asked

routes = Blueprint("most_asked", __name__)
MOST_ROWS, EXAMPLES = 30, 2
PERIODS = {
    "recent": (f"{RECENT.days} days", RECENT),
    "": ("A year", timedelta(days=365)),
    "all": ("All time", None),
}
KINDS: dict[Kind, str] = {"issue": "Issues", "page": "Docs pages"}


@routes.get("/most-asked")
def page() -> str:
    visit, view, kind = current_visit(), request.args.get("view", ""), request.args.get("kind", "")
    view, kinds = view if view in PERIODS else "", [it for it in KINDS if it == kind] or list(KINDS)
    period = PERIODS[view][1]
    rows = list(islice(most_asked(visit.tracker, period, kinds), MOST_ROWS))
    with visit.context.database.reading() as db:
        found = overview.headlines(db, visit.repo, [number for row in rows for number in row.senders[:EXAMPLES]])
        months = Months.newest(db, visit.repo, visit.now, 12)
    return render_page(
        "most_asked.html",
        rows=[(row, [found[number] for number in row.senders[:EXAMPLES] if number in found]) for row in rows],
        months=months,
        period=period,
        view=view,
        views={key: name for key, (name, _) in PERIODS.items()},
        kind=kind,
        kinds={"": "Both"} | KINDS,
    )
