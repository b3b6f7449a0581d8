"""Reads issue files: JSON Lines, JSON arrays as GitHub and gh print them, CSV, or one issue as plain text."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pydantic import ValidationError

from bot.base.errors import UserError
from bot.issues.dates import EITHER_WAY_ROUND, DateOrder, FileDates
from bot.issues.lines import read_lines, shown_name
from bot.issues.records import LONGEST_TEXT, IssueRecord, describe
from bot.issues.spreadsheet import csv_values
from bot.issues.text_report import read_report

ISSUE_FILE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
# {"number": 7        [ { "url":        but not "[Bug] it crashes", nor a pasted JSON log line with no number
ISSUE_JSON = re.compile(r'[\s\[]*+\{\s*+(?=").*?"number"\s*:', re.S)
BETWEEN_ISSUES = re.compile(r"[\s\[\],]*")


def read_issues(name: str, *, text_too: bool = False) -> list[IssueRecord]:
    """Reads a file's issues. `-` is standard input. With `text_too`, plain text is read as one issue."""
    lines, shown = read_lines(name), shown_name(name)
    if text_too and not name.lower().removesuffix(".gz").endswith(ISSUE_FILE_SUFFIXES):
        text = "".join(lines)
        if not text.strip():
            raise UserError(f"{shown} is empty.")
        if ISSUE_JSON.match(text):
            return issues_in(iter(io.StringIO(text)), shown)
        if len(text) > LONGEST_TEXT:
            raise UserError(f"{shown} is longer than {LONGEST_TEXT:,} characters, the limit for one issue.")
        return [read_report(text)]
    return issues_in(lines, shown)


def issues_in(lines: Iterator[str], shown: str, dates: DateOrder | None = None) -> list[IssueRecord]:
    """Parses the lines of a JSON or CSV file. Pull requests are left out."""
    noted = FileDates(dates)
    # Those whose dates could be either way round stay unparsed until the whole file has been seen.
    issues: list[IssueRecord | tuple[int, Any]] = []
    for line, value in values_of(lines, shown):
        if not (isinstance(value, dict) and value.get("pull_request")):
            try:
                issues.append(_issue(line, value, noted, shown))
            except UserError as error:
                if EITHER_WAY_ROUND not in str(error):
                    raise
                issues.append((line, value))
    settled = FileDates(noted.order)
    return [it if isinstance(it, IssueRecord) else _issue(*it, settled, shown) for it in issues]


def _issue(line: int, value: Any, dates: FileDates, shown: str) -> IssueRecord:
    try:
        return IssueRecord.model_validate(value, context=dates)
    except ValidationError as error:
        raise UserError(f"{shown}, line {line}: {describe(error)}.") from None


def values_of(lines: Iterator[str], shown: str) -> Iterator[tuple[int, Any]]:
    """Yields each value with its line number. JSON Lines are taken one by one, as such files can be huge."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    number, first = next(filled, (1, "[]"))
    if not first.lstrip().startswith(("{", "[")):
        yield from csv_values(chain(["\n"] * (number - 1), [first], lines), shown)
    elif first.lstrip().startswith("[") or first.strip() == "{":
        yield from _values_in("".join(chain([first], lines)).rstrip(), number, shown)
    else:
        for line_number, line in chain([(number, first)], filled):
            yield from _values_in(line.rstrip(), line_number, shown)


def _values_in(text: str, line: int, shown: str) -> Iterator[tuple[int, Any]]:
    """Yields the items of one or more JSON arrays: `gh api --paginate` prints several, end to end."""
    decoder, first_line, counted, end, depth = json.JSONDecoder(), line, 0, 0, 0
    while gap := BETWEEN_ISSUES.match(text, end):
        depth += gap[0].count("[") - gap[0].count("]")
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        if gap.end() == len(text):
            break
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            place = f"line {first_line + error.lineno - 1}, column {error.colno}"
            raise UserError(f"{shown}, {place}: not valid JSON ({error.msg.removesuffix(' at')}).") from None
        except (RecursionError, ValueError):
            raise UserError(f"{shown}, line {line}: the JSON is nested too deeply, or a number is too long.") from None
        yield line, value
    if depth:
        raise UserError(f"{shown}, line {line}: a JSON array is not closed. Was the file cut short?")
