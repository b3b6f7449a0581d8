"""Reads issue files: JSON Lines, JSON arrays as GitHub and gh print them, or one issue as plain text."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bot.errors import UserError
from bot.history.text_report import read_report
from bot.records import IssueRecord, describe

GZIP_MAGIC = b"\x1f\x8b"
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# {"number": 7        [ { "url":        but not "[Bug] it crashes", nor a pasted JSON log line with no number
ISSUE_JSON = re.compile(r'[\s\[]*+\{\s*+(?=").*?"number"\s*:', re.S)
BETWEEN_ISSUES = re.compile(r"[\s\[\],]*")


def read_issues(name: str, *, text_too: bool = False) -> list[IssueRecord]:
    """The issues in the file, pull requests left out. `-` is standard input."""
    shown = "standard input" if name == "-" else name
    lines = _lines(name, shown)
    if text_too and not name.lower().removesuffix(".gz").endswith(JSON_SUFFIXES):
        text = "".join(lines)
        if not text.strip():
            raise UserError(f"{shown} is empty.")
        if not ISSUE_JSON.match(text):
            return [read_report(text)]
        lines = iter(io.StringIO(text))
    issues = []
    for line, value in _json_values(lines, shown):
        if isinstance(value, dict) and value.get("pull_request"):
            continue
        try:
            issues.append(IssueRecord.model_validate(value))
        except ValidationError as error:
            raise UserError(f"{shown}, line {line}: {describe(error)}.") from None
    return issues


def _lines(name: str, shown: str) -> Iterator[str]:
    raw = io.BytesIO(sys.stdin.buffer.read()) if name == "-" else Path(name).open("rb")  # noqa: SIM115
    with raw:
        is_gzip = raw.read(len(GZIP_MAGIC)) == GZIP_MAGIC
        raw.seek(0)
        try:
            for number, line in enumerate(gzip.GzipFile(fileobj=raw) if is_gzip else raw, 1):  # noqa: B007
                yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(f"{shown}, line {number}: this is not UTF-8. Save the file as UTF-8.") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UserError(f"{shown} is a damaged gzip file: {error}") from None


def _json_values(lines: Iterator[str], shown: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line. JSON Lines are taken one by one, as such files can be huge."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if is_first and (line.lstrip().startswith("[") or line.strip() == "{"):
            line = "".join(chain([line], lines))
        is_first = False
        yield from _values_in(line.rstrip(), number, shown)


def _values_in(text: str, line: int, shown: str) -> Iterator[tuple[int, Any]]:
    """Arrays are stepped through, not parsed whole: `gh api --paginate` prints several, end to end."""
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
