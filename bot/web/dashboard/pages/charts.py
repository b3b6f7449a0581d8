"""Charts, as SVG. A chart's numbers are in its address, so it takes no query and can be cached."""

import re
from datetime import date

from flask import Blueprint, Response, abort, request

routes = Blueprint("charts", __name__)
# 3-0-12
NUMBERS = re.compile(r"[0-9]{1,9}(?:-[0-9]{1,9}){0,59}")
# Matplotlib styles its shapes inline. The picture can still load nothing and run nothing.
CHART_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Cache-Control": "private, max-age=86400",
}


@routes.get("/charts/<any(sparkline, months, targets):kind>.svg")
def chart(kind: str) -> Response:
    # Matplotlib is slow to import, and many a process never draws.
    from bot.web.dashboard import plotting

    if kind == "sparkline":
        svg = plotting.sparkline(_numbers("counts"))
    elif kind == "months":
        svg = plotting.monthly_bars(_numbers("counts"), _month("last"))
    else:
        series = [_numbers(name) for name in ("targets", "precisions", "coverages")]
        if len(set(map(len, series))) > 1:
            abort(400, "The series differ in length.")
        svg = plotting.trade_off(*series)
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
