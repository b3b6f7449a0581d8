"""Reads files of pull requests and of releases: JSON Lines, or JSON arrays as GitHub and gh print them; and docs."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from bot.base.decoding import as_text
from bot.base.errors import UserError
from bot.issues.files import values_of
from bot.issues.lines import read_lines, shown_name
from bot.issues.project_records import ChangeRecord, PageRecord, ReleaseRecord
from bot.issues.records import Record, describe
from classifier.text.sections import LONGEST_PAGE

GH_CHANGES = (
    "gh pr list --state all --limit 5000 "
    "--json number,title,body,author,url,createdAt,updatedAt,mergedAt,closedAt,files,closingIssuesReferences"
)
GH_RELEASES = "gh release list --limit 1000 --json tagName,publishedAt,isPrerelease,isDraft"

PAGE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".txt")
PACKAGE_FOLDERS = ("node_modules", "site-packages")
MOST_PAGES = 2000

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


def read_pages(folder: str) -> list[PageRecord]:
    """Reads the text files in a folder and below it. Hidden folders and those of packages are left out."""
    pages: list[PageRecord] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(it for it in folders if not it.startswith(".") and it not in PACKAGE_FOLDERS)
        for file in (Path(parent, name) for name in sorted(names) if name.lower().endswith(PAGE_ENDINGS)):
            if file.name.startswith("."):
                continue
            if len(pages) == MOST_PAGES:
                raise UserError(f"{folder} holds more than {MOST_PAGES:,} pages. Give the folder of the docs alone.")
            text = as_text(file.read_bytes(), str(file)).read(LONGEST_PAGE).removeprefix("\ufeff")
            pages.append(PageRecord(path=file.relative_to(folder).as_posix(), text=text))
    if not pages:
        raise UserError(f"{folder} holds no file that ends in {', '.join(PAGE_ENDINGS)}.")
    return pages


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
