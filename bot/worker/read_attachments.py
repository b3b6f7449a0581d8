"""Reads what reporters attached: a new issue's files at once, and the history's one at a time, newest first."""

import logging
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row

from bot.actions.alerting import new_since
from bot.actions.comment import LONGEST_DELAY
from bot.attachments.reading import NoOcrError, TooSlowError, can_read_images, read_attachment
from bot.base.errors import UserError
from bot.base.logs import logging_about
from bot.base.queue import Job
from bot.forges.errors import UnavailableError
from bot.issues.lines import LARGEST_ATTACHMENT
from bot.store import attachments, issues, repos, suggestions, threads
from bot.store.repos import Repo
from bot.worker.answer_issues import text_digest
from bot.worker.await_attachments import note_attachments
from bot.worker.context import Context
from classifier.issues import Attachment
from classifier.report import Report
from classifier.report.attachments import proofread

log = logging.getLogger(__name__)
ISSUES_AT_ONCE = 8
POLL_SECONDS = 0.5
MOST_TRIES, RETRY_AFTER = 3, timedelta(minutes=10)
# Then other repositories have their turn.
OLD_FILES_IN_A_JOB = 20
ISSUES_SEARCHED_AT_ONCE = 500
IMAGES_PROOFREAD_AGAIN = 50


def unfinished_jobs(context: Context, db: Connection, repo: Repo) -> dict[Job, object]:
    return {
        "attachments": _due(context, db, repo, awaited=True),
        "old_attachments": repo.attachments_revision < repo.revision or _due(context, db, repo, awaited=False),
    }


def read_awaited(context: Context, repo_name: str) -> None:
    """Each issue's files are read in turn, and beside those of other issues."""
    repo, under_way = context.repo(repo_name), dict[int, Future[None]]()
    with ThreadPoolExecutor(ISSUES_AT_ONCE, "attachment") as pool:
        while True:
            with context.database.reading() as db:
                for row in _due(context, db, repo, awaited=True, most=200):
                    if row.number not in under_way and len(under_way) < ISSUES_AT_ONCE:
                        under_way[row.number] = pool.submit(_read, context, repo, row)
            if not under_way:
                return
            wait(under_way.values(), POLL_SECONDS, FIRST_COMPLETED)
            for number in [number for number, future in under_way.items() if future.done()]:
                under_way.pop(number).result()


def read_old(context: Context, repo_name: str) -> None:
    for _ in range(OLD_FILES_IN_A_JOB):
        _search_changed_issues(context, repo := context.repo(repo_name))
        with context.database.reading() as db:
            rows = _due(context, db, repo, awaited=False)
        if not rows:
            return
        _read(context, repo, rows[0])
    context.queue.enqueue("old_attachments", repo_name)


def _due(context: Context, db: Connection, repo: Repo, *, awaited: bool, most: int = 1) -> list[Row[Any]]:
    return attachments.due(db, repo, context.clock.now(), awaited=awaited, with_images=can_read_images(), most=most)


def _search_changed_issues(context: Context, repo: Repo) -> None:
    if repo.attachments_revision >= repo.revision:
        return
    with context.database.reading() as db:
        changed = threads.changed_since(db, repo, repo.attachments_revision)
    recent, has_new = new_since(repo, context.clock.now()), False
    for start in range(0, len(changed), ISSUES_SEARCHED_AT_ONCE):
        context.clock.check_running()
        with context.database.reading() as db:
            batch = threads.by_number(db, repo, changed[start : start + ISSUES_SEARCHED_AT_ONCE])
        for issue in batch.values():
            posted = (issue.created_at, *(it.created_at for it in issue.comments if issue.is_by_reporter(it)))
            is_new = any(moment and moment >= recent for moment in posted)
            has_new |= note_attachments(context, repo, issue, is_new=is_new) and is_new
    if has_new:
        context.queue.enqueue("attachments", repo.name)
    _proofread_again(context, repo, changed)
    with context.database.writing() as db:
        repos.change(db, repo, attachments_revision=repo.revision)


def _proofread_again(context: Context, repo: Repo, changed: list[int]) -> None:
    """A crash may be typed only after it was misread in a screenshot."""
    with context.database.reading() as db:
        rows = attachments.with_doubts(db, repo, IMAGES_PROOFREAD_AGAIN)
    crashes = context.triager.crashes(repo) if rows else {}
    shown, rules = {row.number for row in rows}, context.config.repo(repo.name).frame_rules
    typed = {fingerprint for number, fingerprint in crashes.items() if number not in shown}
    if any(number in crashes and number not in shown for number in changed):
        for row in (row for row in rows if crashes.get(row.number) not in typed):
            if (corrected := proofread(attachments.as_attachment(row), typed, rules)).text != row.text:
                _store(context, repo, row, _values(corrected), is_news=False)


def _read(context: Context, repo: Repo, row: Row[Any]) -> None:
    is_old, rules = row.awaited_since is None, context.config.repo(repo.name).frame_rules
    values: dict[str, Any] = {"tries": row.tries + 1, "due_at": None}
    with logging_about(repo=repo.name, issue=row.number):
        try:
            content = context.forge(repo).attachments.download(
                repo.path, row.number, row.link, LARGEST_ATTACHMENT, is_private=repo.private is True, is_old=is_old
            )
            attachment = read_attachment(row.name, content, context.clock, in_background=is_old)
            known = set(context.triager.crashes(repo).values()) if attachment.doubts else ()
            values |= _values(proofread(attachment, known, rules))
        except NoOcrError:
            values = {"is_image": True}
        except Exception as error:
            log.info("An attachment was not read, as %s.", error, exc_info=not isinstance(error, UserError))
            if isinstance(error, UnavailableError | TooSlowError) and values["tries"] < MOST_TRIES:
                values["due_at"] = context.clock.now() + RETRY_AFTER * values["tries"]
    _store(context, repo, row, values, is_news=not is_old)


def _values(attachment: Attachment) -> dict[str, Any]:
    return {"text": attachment.text, "is_image": attachment.is_image, "doubts": attachment.doubts or None}


def _store(context: Context, repo: Repo, row: Row[Any], values: dict[str, Any], *, is_news: bool) -> None:
    """Has the issue answered again. What is no news changes the inbox and the index, and gets nobody a comment."""
    config, number, now = context.config.repo(repo.name), row.number, context.clock.now()
    with context.database.writing() as db:
        repos.lock(db, repo)
        if attachments.change(db, row, **values) and values.get("text"):
            issues.mark_changed(db, repo, [number])
            issue, last = threads.by_number(db, repo, [number]).get(number), suggestions.find(db, repo, number)
            if issue and Report(issue, repo.project, config.frame_rules).has_whole_trace:
                attachments.drop_waiting(db, repo, number)
            if issue and last and last.text_digest != (digest := text_digest(issue, repo, config)):
                is_late = not is_news or now - row.awaited_since > LONGEST_DELAY
                if last.wanted_at or last.backlog or not is_late:
                    suggestions.want(db, repo, number, now)
                else:
                    suggestions.change(db, repo, number, text_digest=digest)
    if repo.name in context.config.served:
        context.queue.enqueue("events", repo.name)
