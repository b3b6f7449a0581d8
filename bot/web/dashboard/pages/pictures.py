"""Charts and label colours. A chart's numbers are in its address, so it takes no query and can be cached."""

import re
from datetime import date

from flask import Blueprint, Response, abort, request

from bot.store.listings import overview
from bot.web.dashboard.formatting import color_class
from bot.web.dashboard.visits import current_visit

routes = Blueprint("pictures", __name__)
# 3-0-12
NUMBERS = re.compile(r"[0-9]{1,9}(?:-[0-9]{1,9}){0,59}")
# Matplotlib styles its shapes inline. The picture can still load nothing and run nothing.
CHART_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Cache-Control": "private, max-age=86400",
}


@routes.get("/label-colors.css")
def label_colors() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        classes = set(map(color_class, overview.label_colors(db, visit.repo).values())) - {""}
    rules = (f".{name}{{--label:#{name.removeprefix('c-')}}}" for name in sorted(classes))
    return Response("\n".join(rules), mimetype="text/css")


@routes.get("/charts/<any(sparkline, months, targets):kind>.svg")
def chart(kind: str) -> Response:
    # Matplotlib is slow to import, and many a process never draws.
    from bot.web.dashboard import charts

    if kind == "sparkline":
        svg = charts.sparkline(_numbers("counts"))
    elif kind == "months":
        svg = charts.monthly_bars(_numbers("counts"), _month("last"))
    else:
        series = [_numbers(name) for name in ("targets", "precisions", "coverages")]
        if len(set(map(len, series))) > 1:
            abort(400, "The series differ in length.")
        svg = charts.trade_off(*series)
    return Response(svg, mimetype="image/svg+xml", headers=CHART_HEADERS)


def _numbers(name: str) -> tuple[int, ...]:
    text = request.args.get(name, "")
    if not NUMBERS.fullmatch(text):
        abort(400, f"'{name}' should be whole numbers joined by dashes.")
    return tuple(map(int, text.split("-")))


def _month(name: str) -> date:
    found = re.fullmatch(r"([1-9][0-9]{3})-(0[1-9]|1[0-2])", request.args.get(name, ""))
    if not found:
        abort(400, f"'{name}' should be a month, such as 2026-03.")
    return date(int(found[1]), int(found[2]), 1)
