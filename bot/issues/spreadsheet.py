"""Reads a tracker's CSV export, as GitLab, Gitea, Jira or a spreadsheet writes it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from bot.base.errors import UserError
from bot.issues.records import LONGEST_TEXT

# Each field's headings, the preferred one first: an export may have both a global "id" and a number.
HEADINGS = {
    "number": ("number", "issue number", "iid", "issue key", "key", "issue id", "#", "no", "id", "编号"),
    "title": ("title", "summary", "subject", "标题"),
    "body": ("body", "description", "text", "content", "描述", "内容"),
    "labels": ("labels", "label", "tags", "标签"),
    "author": (
        "author username",
        "author login",
        "user login",
        "author",
        "user",
        "reporter",
        "created by",
        "创建者",
        "作者",
    ),
    "state": ("state", "status", "状态"),
    "state_reason": ("state reason",),
    "created_at": ("created at", "created", "created on", "创建时间"),
    "closed_at": ("closed at", "closed", "closed on", "resolved", "关闭时间"),
    "duplicate_of": ("duplicate of",),
    "url": ("html url", "url", "link", "链接"),
    "confidential": ("confidential",),
}
# Done        Won't Fix        Closed - Fixed        Cannot Reproduce        已解决
CLOSED_STATE = re.compile(
    r"(?:closed?|done|resolved|fixed|completed?|rejected|declined|cancell?ed|duplicated?|invalid|obsolete|released"
    r"|verified|won\W?t ?(?:fix|do)|not[ _]planned|not a bug|(?:cannot|can\W?t) reproduce|works ?for ?me)\b"
    r"|已?(?:关闭|完成|解决|修复|拒绝|取消|验收|结束)|重复|不予|无法[复重]现"
)
OPEN_STATE = re.compile(r"(?:re-?)?open|开启|进行中|重新打开")
LABEL_SEPARATOR = re.compile(r"[,;，；、|\n]")
# ["bug", "area:cli"]        ['bug']        [bug, area:cli]        but not "[ui] crash", nor "[ui]"
LABEL_LIST = re.compile(r"""\[\s*+(?:|["'].*|[^\[\],]*+,[^\[\]]*+)\]""", re.S)
QUOTED_LABEL = re.compile(r"""'([^']*+)'|["]([^"]*+)["]""")
DELIMITERS = ",;\t|"
MOST_LINES_ABOVE_HEADINGS = 20
# 12        #12        PROJ-12        12.0        1,234
ISSUE_NUMBER = re.compile(r"(?:#|[A-Za-z]\w*-)?(?:(?P<plain>\d+)(?:[.,]0{1,2})?|(?P<grouped>\d{1,3}(?:[,.\s']\d{3})+))")


def csv_values(lines: Iterator[str], shown: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields each row's first line number and its issue's fields. A title above the headings is skipped."""
    csv.field_size_limit(LONGEST_TEXT)
    for above, line in enumerate(islice(lines, MOST_LINES_ABOVE_HEADINGS)):
        for delimiter in DELIMITERS:
            headings = _cells(line, delimiter)
            if {"number", "title"} <= (columns := _columns(headings)).keys():
                rows = csv.reader(chain([line], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
                yield from _rows(rows, columns, above, shown)
                return
    raise UserError(f"{shown}, line 1: this is neither JSON, nor CSV with the headings 'number' and 'title'.")


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _columns(headings: list[str]) -> dict[str, list[int]]:
    # "Created At (UTC)", "created_at" and "createdAt" are one heading.
    names = [re.sub(r"\(utc\)|[\W_]", "", heading.casefold()) or heading.strip() for heading in headings]
    columns = {}
    for field, choices in HEADINGS.items():
        if present := next((name for name in (choice.replace(" ", "") for choice in choices) if name in names), None):
            columns[field] = [index for index, name in enumerate(names) if name == present]
    return columns


def _rows(rows: Any, columns: dict[str, list[int]], above: int, shown: str) -> Iterator[tuple[int, dict[str, Any]]]:
    width = len(next(rows))
    line = above + rows.line_num + 1
    first_seen: dict[str, tuple[int, list[str]]] = {}
    try:
        for row in rows:
            if any(cell.strip() for cell in row[width:]):
                raise csv.Error("the row has more cells than there are headings")
            if any(cell.strip() for cell in row):
                fields = _fields(row, columns)
                # WEB-12 and API-12, in an export of two projects
                first_line, first_row = first_seen.setdefault(number := fields.get("number", ""), (line, row))
                if number and first_row != row:
                    raise UserError(
                        f"{shown}, lines {first_line} and {line}: two rows share the number {number}. "
                        "Give each project a file and a --repo of its own."
                    )
                yield line, fields
            line = above + rows.line_num + 1
    except csv.Error as error:
        raise UserError(f"{shown}, line {line}: not valid CSV ({error}).") from None


def _fields(row: list[str], columns: dict[str, list[int]]) -> dict[str, Any]:
    cells = {field: [row[index].strip() for index in indexes if index < len(row)] for field, indexes in columns.items()}
    fields: dict[str, Any] = {field: values[0] for field, values in cells.items() if values}
    for field in ("number", "duplicate_of"):
        if number := ISSUE_NUMBER.fullmatch(fields.get(field, "")):
            fields[field] = unicodedata.normalize("NFKC", number["plain"] or re.sub(r"\D", "", number["grouped"]))
    if "labels" in cells:
        # Jira has one column for each label.
        fields["labels"] = [name for cell in cells["labels"] for name in _label_names(cell) if name]
    if "body" in fields:
        fields["body"] = fields["body"].replace("\r\n", "\n")
    return fields | {"state": _state(fields.get("state", ""), has_closing_date=bool(fields.get("closed_at")))}


def _label_names(cell: str) -> list[str]:
    if LABEL_LIST.fullmatch(cell):
        cell = cell[1:-1].strip()
        if cell.startswith(("'", '"')):
            return [single or double for single, double in QUOTED_LABEL.findall(cell)]
    return [name.strip() for name in LABEL_SEPARATOR.split(cell)]


def _state(name: str, *, has_closing_date: bool) -> str | None:
    """Maps a tracker's own name for a state to open or closed. For an unknown name, the closing date decides."""
    name = unicodedata.normalize("NFKC", name).casefold()
    if CLOSED_STATE.match(name) or (has_closing_date and not OPEN_STATE.match(name)):
        return "closed"
    return "open" if name else None
