"""Each issue's fingerprint, the groups that fingerprints form, and maintainers' merges and splits."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import crash_indexes, crash_placements, crash_reports
from bot.store.threads import NUMBERS_PER_QUERY

_PLACEMENTS = select(crash_placements).filter_by(repo_id=bindparam("repo")).order_by(crash_placements.c.edit)


class Entry(NamedTuple):
    """An issue's fingerprint, and the issue that it is marked as a duplicate of."""

    fingerprint: str | None
    original: int | None


@dataclass(frozen=True)
class CrashIndex:
    format: str
    revision: int
    # Only those of two fingerprints or more.
    groups: list[list[str]]


def index(db: Connection, repo: Repo) -> CrashIndex | None:
    row = db.execute(select(*crash_indexes.c["format", "revision", "groups"]).filter_by(repo_id=repo.id)).first()
    return CrashIndex(*row) if row else None


def save_index(db: Connection, repo: Repo, saved: CrashIndex) -> None:
    db.execute(delete(crash_indexes).filter_by(repo_id=repo.id))
    db.execute(insert(crash_indexes).values(repo_id=repo.id, **asdict(saved)))


def groups_by_fingerprint(db: Connection, sources: Sequence[Repo]) -> dict[tuple[int, str], list[str]]:
    """Maps a repository's id and a fingerprint to its group. One that stands alone is left out."""
    query = select(*crash_indexes.c["repo_id", "groups"]).where(crash_indexes.c.repo_id.in_([it.id for it in sources]))
    return {(repo_id, member): group for repo_id, groups in db.execute(query) for group in groups for member in group}


def group_of(db: Connection, repo: Repo, fingerprint: str) -> list[str]:
    return groups_by_fingerprint(db, [repo]).get((repo.id, fingerprint), [fingerprint])


def entries(db: Connection, repo: Repo, numbers: Collection[int] | None = None) -> dict[int, Entry]:
    if numbers is None:
        return _entries(db, repo)
    if len(numbers) <= NUMBERS_PER_QUERY:
        return _entries(db, repo, crash_reports.c.number.in_(numbers))
    everything = _entries(db, repo)
    return {number: everything[number] for number in numbers if number in everything}


def linked_entries(db: Connection, repo: Repo) -> dict[int, Entry]:
    """Returns the issues that are marked as duplicates, and their originals."""
    originals = select(crash_reports.c.original).filter_by(repo_id=repo.id).correlate(None)
    return _entries(db, repo, crash_reports.c.original.is_not(None) | crash_reports.c.number.in_(originals))


def entries_showing(db: Connection, repo: Repo, fingerprints: Collection[str]) -> dict[int, Entry]:
    return _entries(db, repo, crash_reports.c.fingerprint.in_(fingerprints))


def replace_entries(db: Connection, repo: Repo, before: Mapping[int, Entry], after: Mapping[int, Entry]) -> None:
    """Writes only the rows that differ."""
    if outdated := [{"outdated": number} for number, entry in before.items() if after.get(number) != entry]:
        db.execute(delete(crash_reports).filter_by(repo_id=repo.id, number=bindparam("outdated")), outdated)
    if new := [{"number": number, **entry._asdict()} for number, entry in after.items() if before.get(number) != entry]:
        db.execute(insert(crash_reports).values(repo_id=repo.id), new)


def placed(db: Connection, repo: Repo) -> list[list[str]]:
    """Returns the sets of fingerprints that maintainers put together or set apart, each by its latest edit."""
    latest = {row.fingerprint: (row.edit, row.part) for row in db.execute(_PLACEMENTS, {"repo": repo.id})}
    parts = defaultdict(list)
    for fingerprint, part in latest.items():
        parts[part].append(fingerprint)
    return list(parts.values())


def place(db: Connection, repo: Repo, parts: Sequence[Collection[str]]) -> int:
    """Records that each part is one problem, and none is another's. Returns the edit's id, which is never reused."""
    edit = repos.next_revision(db, repo)
    rows = [{"part": place, "fingerprint": member} for place, part in enumerate(parts) for member in part]
    db.execute(insert(crash_placements).values(repo_id=repo.id, edit=edit), rows)
    return edit


def clear_placements(db: Connection, repo: Repo, **only: int) -> bool:
    """Deletes all placements, or those of one `edit`. Returns whether there were any."""
    return bool(db.execute(delete(crash_placements).filter_by(repo_id=repo.id, **only)).rowcount)


def _entries(db: Connection, repo: Repo, *conditions: ColumnElement[bool]) -> dict[int, Entry]:
    query = select(*crash_reports.c["number", "fingerprint", "original"]).filter_by(repo_id=repo.id).where(*conditions)
    return {number: Entry(fingerprint, original) for number, fingerprint, original in db.execute(query)}
