"""Records what each of the bot's comments names or quotes, and has it rewritten when that changes or goes."""

import re
from collections.abc import Iterable, Set
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, insert, select, union, update

from bot.store.actions import PURGED, Action, purge
from bot.store.repos import Repo
from bot.store.tables import actions, attachments, citations, comments, issues, project_citations, repos, suggestions

ProjectItem = Literal["change", "page", "reply"]
NO_ID = ""
# `KeyError`        A comment gives its evidence as code.
CODE_SPAN = re.compile(r"`([^`\n]++)`")
WORD = re.compile(r"\w++")
_IS_MEANT = actions.c.status.not_in(("shadow", "dropped"))


class Citation(NamedTuple):
    repo: Repo
    number: int
    # The quoted comment's id, or NO_ID. None where the issue is only named.
    quoted: str | None


class ProjectCitation(NamedTuple):
    repo: Repo
    kind: ProjectItem
    key: str


def add(db: Connection, action_id: int, citation: Citation) -> None:
    values = {"repo_id": citation.repo.id, "number": citation.number, "quoted": citation.quoted}
    db.execute(insert(citations).values(action_id=action_id, **values))


def add_project_item(db: Connection, action_id: int, repo: Repo, kind: ProjectItem, key: int | str) -> None:
    db.execute(insert(project_citations).values(action_id=action_id, repo_id=repo.id, kind=kind, key=str(key)))


def copy(db: Connection, action: Action, to_action_id: int) -> None:
    for table in (citations, project_citations):
        for row in db.execute(select(table).filter_by(action_id=action.id)).all():
            db.execute(insert(table).values(row._asdict() | {"action_id": to_action_id}))


def of_action(db: Connection, action: Action) -> list[Citation]:
    query = select(repos, *citations.c["number", "quoted"]).join(citations).filter_by(action_id=action.id)
    return [Citation(Repo(*row[:-2]), row.number, row.quoted) for row in db.execute(query)]


def project_items_of(db: Connection, action: Action) -> list[ProjectCitation]:
    query = select(repos, *project_citations.c["kind", "key"]).join(project_citations).filter_by(action_id=action.id)
    return [ProjectCitation(Repo(*row[:-2]), *row[-2:]) for row in db.execute(query)]


def standing(db: Connection, home: Repo) -> list[Citation | ProjectCitation]:
    """The issues and pull requests that the repository's posted or waiting comments cite, in a stable order."""
    is_current = (actions.c.repo_id == home.id) & (actions.c.content != PURGED) & _IS_MEANT
    issues_cited = select(*citations.c["repo_id", "number", "quoted"]).join(actions)
    changes_cited = select(*project_citations.c["repo_id", "kind", "key"]).filter_by(kind="change").join(actions)
    found: list[Citation | ProjectCitation] = []
    for kind, cited in ((Citation, issues_cited), (ProjectCitation, changes_cited)):
        distinct = cited.where(is_current).distinct().subquery()
        query = select(repos, *list(distinct.c)[1:]).join(distinct, distinct.c.repo_id == repos.c.id)
        found += (kind(Repo(*row[:-2]), *row[-2:]) for row in db.execute(query.order_by(*distinct.c)))
    return found


def across_repos(db: Connection) -> set[tuple[int, int]]:
    """The ids of each repository whose comments cite another, and of that other."""
    pairs = (
        select(actions.c.repo_id, table.c.repo_id)
        .join_from(table, actions)
        .where(actions.c.repo_id != table.c.repo_id, actions.c.content != PURGED)
        for table in (citations, project_citations)
    )
    return {(home, source) for home, source in db.execute(union(*pairs))}


def purge_issue(db: Connection, repo: Repo, number: int) -> None:
    _purge(db, _citing(repo, citations.c.number == number))


def purge_comment(db: Connection, repo: Repo, number: int, comment_id: str | None) -> None:
    _purge(db, _citing(repo, citations.c.number == number, citations.c.quoted.in_((comment_id or NO_ID, NO_ID))))


def purge_repo(db: Connection, source: Repo, home: Repo) -> None:
    _purge(db, (_citing(source) | _citing_items(source)) & (actions.c.repo_id == home.id))


def purge_items(db: Connection, repo: Repo, kind: ProjectItem, keys: Iterable[int | str]) -> None:
    """For pull requests or pages that were deleted."""
    if wanted := list(map(str, keys)):
        _purge(db, _citing_items(repo, project_citations.c.kind == kind, project_citations.c.key.in_(wanted)))


def follow_items(
    db: Connection, repo: Repo, kind: ProjectItem, keys: Iterable[int | str], lost: Set[str] = frozenset()
) -> None:
    """Brings the comments that name these pull requests or pages up to date. `lost` words count as deleted text."""
    if wanted := list(map(str, keys)):
        citing = _citing_items(repo, project_citations.c.kind == kind, project_citations.c.key.in_(wanted))
        _answer_again(db, citing)
        texts = db.execute(select(actions.c.id, actions.c.content).where(citing)).all() if lost else ()
        if outdated := [action_id for action_id, text in texts if _words(text) & lost]:
            purge(db, actions.c.id.in_(outdated))


def lost_words(old: str, new: str) -> set[str]:
    return _words(old) - _words(new)


def follow_state(db: Connection, repo: Repo, number: int) -> None:
    """Brings the comments that name an issue up to date, once it is closed, reopened, merged or being fixed."""
    _answer_again(db, _citing(repo, citations.c.number == number))


def follow_title(db: Connection, repo: Repo, number: int, old: str, new: str) -> None:
    """Brings the comments that show an issue's title up to date. Words that were taken out count as deleted text."""
    citing = _citing(repo, citations.c.number == number)
    if lost_words(old, new):
        _purge(db, citing)
    else:
        _answer_again(db, citing)


def purge_lost_evidence(db: Connection, repo: Repo, number: int, old_text: str) -> None:
    """Purges the comments whose evidence stood in `old_text`, and stands nowhere in the stored issue any more."""
    citing = db.execute(select(actions).where(_citing(repo, citations.c.number == number), actions.c.content != PURGED))
    evidence = {row.id: _words(" ".join(CODE_SPAN.findall(row.content))) for row in citing}
    if not evidence:
        return
    issue = db.execute(select(issues.c.title, issues.c.body).filter_by(repo_id=repo.id, number=number)).first() or ()
    thread = db.scalars(select(comments.c.body).filter_by(repo_id=repo.id, number=number))
    attached = db.scalars(select(attachments.c.text).filter_by(repo_id=repo.id, number=number))
    old, new = old_text.casefold(), "\n".join([*issue, *thread, *attached]).casefold()
    removed = lost_words(old, new)
    # Evidence can be a part of a word too, as in Chinese.
    lost = {word for word in set().union(*evidence.values()) if word in removed or (word in old and word not in new)}
    if outdated := [action_id for action_id, words in evidence.items() if words & lost]:
        _purge(db, actions.c.id.in_(outdated))


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))


def _citing(repo: Repo, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return actions.c.id.in_(select(citations.c.action_id).where(citations.c.repo_id == repo.id, *conditions))


def _citing_items(repo: Repo, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return actions.c.id.in_(select(project_citations.c.action_id).filter_by(repo_id=repo.id).where(*conditions))


def _purge(db: Connection, citing: ColumnElement[bool]) -> None:
    """Empties those comments, and has the issues that got them answered again."""
    _answer_again(db, citing)
    purge(db, citing)


def _answer_again(db: Connection, citing: ColumnElement[bool]) -> None:
    # Not for one that was never meant to be sent: an old issue would get its first comment.
    for row in db.execute(select(actions).where(citing, _IS_MEANT, actions.c.content != PURGED)).all():
        again = update(suggestions).filter_by(repo_id=row.repo_id, number=row.number)
        db.execute(again.values(wanted_at=suggestions.c.answered_at))
