"""CSV downloads that no spreadsheet takes for formulas."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime

from flask import Response

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def csv_download(name: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    # Without the byte order mark, Excel garbles Chinese.
    text = io.StringIO()
    text.write("\ufeff")
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([headings, *(map(_cell, row) for row in rows)])
    headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(text.getvalue(), mimetype="text/csv", headers=headers)


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, float):
        return round(value, 4)
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r", "\n"))):
        return f"'{value}"
    return value
