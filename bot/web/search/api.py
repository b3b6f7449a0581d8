"""GET /api/search: the JSON of `dejabug search --json`, as one list."""

from flask import Blueprint, abort, request
from pydantic import TypeAdapter, ValidationError

from bot.answer.public_json import Json, found_json
from bot.issues.records import describe
from bot.store.filters import Filters
from bot.web.dashboard.visits import current_visit, visible_repos

routes = Blueprint("search_api", __name__)
FILTERS = TypeAdapter(Filters)


@routes.get("/api/search")
def search() -> Json:
    given = request.args
    if len(visible_repos()) > 1 and not given.get("repo"):
        abort(400, "Say which repository, with ?repo=OWNER/NAME.")
    visit = current_visit()
    if not given.get("q", "").strip():
        abort(400, "Say what to search for, with ?q=WORDS.")
    labels, kinds = (tuple(filter(None, given.getlist(name))) for name in ("label", "kind"))
    try:
        only = FILTERS.validate_python({"state": given.get("state") or None, "labels": labels, "kinds": kinds})
    except ValidationError as error:
        abort(400, f"A filter is wrong: {describe(error)}.")
    return {"results": list(map(found_json, visit.context.triager.search(visit.repo, given["q"], only, visit.hidden)))}
