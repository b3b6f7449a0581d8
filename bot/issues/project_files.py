"""Reads files of pull requests and of releases: JSON Lines, or JSON arrays as GitHub and gh print them."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeVar

from pydantic import ValidationError

from bot.base.errors import UserError
from bot.issues.files import values_of
from bot.issues.lines import read_lines, shown_name
from bot.issues.project_records import ChangeRecord, ReleaseRecord
from bot.issues.records import Record, describe

GH_CHANGES = (
    "gh pr list --state all --limit 5000 "
    "--json number,title,body,author,url,createdAt,updatedAt,mergedAt,closedAt,files,closingIssuesReferences"
)
GH_RELEASES = "gh release list --limit 1000 --json tagName,publishedAt,isPrerelease,isDraft"

R = TypeVar("R", bound=Record)


def read_changes(name: str) -> list[ChangeRecord]:
    changes = []
    for place, value in _values(name, GH_CHANGES):
        change = _record(ChangeRecord, value, place)
        # It would pass for open, or for abandoned.
        if str(value.get("state")).lower() in ("merged", "closed") and not value.keys() & {"merged_at", "mergedAt"}:
            raise UserError(f"{place}: nothing says whether and when it was merged. `{GH_CHANGES}` does.")
        changes.append(change)
    return changes


def read_releases(name: str) -> list[ReleaseRecord]:
    """Reads a file's releases. Drafts are left out."""
    releases = (_record(ReleaseRecord, value, place) for place, value in _values(name, GH_RELEASES))
    return [release for release in releases if not release.is_draft]


def _values(name: str, command: str) -> Iterator[tuple[str, Any]]:
    lines, shown = read_lines(name), shown_name(name)
    leading = []
    for line in lines:
        leading.append(line)
        if line.strip():
            break
    if (first := "".join(leading).strip()) and not first.startswith(("{", "[")):
        raise UserError(f"{shown} is not JSON. `{command}` prints what is needed.")
    return ((f"{shown}, line {line}", value) for line, value in values_of(chain(leading, lines), shown))


def _record(kind: type[R], value: Any, place: str) -> R:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        raise UserError(f"{place}: {describe(error)}.") from None
