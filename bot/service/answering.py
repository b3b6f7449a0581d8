"""Triages the issues that wait for an answer, and writes what is to be done into the action log."""

import hashlib
import logging
from datetime import datetime, timedelta

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from bot.config import RepoConfig
from bot.learning.triager import Answer, NoModelError
from bot.service.brakes import reason_to_skip
from bot.service.context import Context
from bot.store import actions, labels, replies, repos, suggestions, threads
from bot.store.actions import Kind, Status
from bot.store.repos import Repo
from bot.store.suggestions import Suggestion
from bot.views.as_json import findings_json
from classifier.issues import Issue

log = logging.getLogger(__name__)
# A first comment any later than this is more surprise than help.
LONGEST_DELAY = timedelta(hours=48)


def text_digest(issue: Issue) -> str:
    text = " ".join(f"{issue.title}\0{issue.body}".split())
    return hashlib.sha256(text.encode()).hexdigest()


def answer_waiting(context: Context, repo: Repo) -> None:
    with context.database.reading() as db:
        requests = suggestions.waiting(db, repo)
    for request in requests:
        try:
            _answer(context, repo, request)
        except NoModelError:
            context.queue.enqueue("refresh", repo.name)
            return
        except OperationalError:
            raise
        except Exception as error:
            log.exception("%s#%d could not be triaged.", repo.name, request.number)
            with context.database.writing() as db:
                suggestions.record(db, request, context.clock.now(), silence=f"triage failed: {type(error).__name__}")


def _answer(context: Context, repo: Repo, request: Suggestion) -> None:
    config, number, now = context.config.repo(repo.name), request.number, context.clock.now()
    with context.database.reading() as db:
        issue = threads.by_number(db, repo, [number]).get(number)
        by_bot = threads.filed_by_bot(db, repo, number)
        had_labels = labels.states(db, repo, number)
        must_retract = _must_retract(db, repo, number)
    if issue is None:
        with context.database.writing() as db:
            suggestions.record(db, request, now, silence="the issue is gone")
        return
    silence = None if must_retract else reason_to_skip(config, issue, filed_by_bot=by_bot)
    if not request.answered_at and request.wanted_at and now - request.wanted_at > LONGEST_DELAY:
        silence = "it waited too long for a model"
    answer = None if silence else context.triager.answer(repo.name, issue, never_suggest=had_labels)
    with context.database.writing() as db:
        repos.lock(db, repo)
        if answer:
            _plan_labels(db, repo, config, number, answer, now)
            silence = _plan_comment(context, db, repo, issue, answer)
        findings = findings_json(answer.triage) if answer else request.answer
        suggestions.record(db, request, now, text_digest=text_digest(issue), answer=findings, silence=silence)
    if silence:
        log.info("%s#%d: no comment, as %s", repo.name, number, silence)
    elif answer and config.mode == "shadow":
        log.info("%s#%d: would comment, but for shadow mode", repo.name, number)
    if answer:
        context.queue.enqueue("actions", repo.name)


def _must_retract(db: Connection, repo: Repo, number: int) -> bool:
    """A posted comment that relies on deleted text is rewritten, even on an issue that would now be skipped."""
    posted = [a for a in actions.on_issue(db, repo, number) if a.kind != "label" and a.status == "done"]
    return bool(posted) and posted[-1].content == actions.PURGED


def _status(config: RepoConfig) -> Status:
    return "shadow" if config.mode == "shadow" else "pending"


def _plan_labels(db: Connection, repo: Repo, config: RepoConfig, number: int, answer: Answer, now: datetime) -> None:
    logged = {action.content for action in actions.on_issue(db, repo, number) if action.kind == "label"}
    ruled_out = logged | labels.states(db, repo, number).keys()
    for label in answer.triage.labels:
        if label.shown and config.labels.applies(label.name) and label.name not in ruled_out:
            actions.add(db, repo, number, "label", label.name, _status(config), now)
            if config.mode != "shadow":
                labels.plan(db, repo, number, label.name)


def _plan_comment(context: Context, db: Connection, repo: Repo, issue: Issue, answer: Answer) -> str | None:
    """Returns the reason for silence, if that is the outcome."""
    config, now, draft = context.config.repo(repo.name), context.clock.now(), answer.draft
    reply = replies.find(db, repo, issue.number)
    if reply and reply.deleted:
        return "a person deleted the bot's comment"
    earlier = [a for a in actions.on_issue(db, repo, issue.number) if a.kind != "label"]
    kind: Kind = "comment" if draft else "withdrawal"
    silence = None if draft else "nothing was likely enough"
    if draft is None and reply:
        draft = context.triager.composer(repo.name).withdrawal(issue, answer.triage)
    if draft and earlier and earlier[-1].content == draft.markdown and earlier[-1].status in ("done", _status(config)):
        return silence
    for action in earlier:
        if action.status == "pending":
            actions.change(db, action, status="dropped", reason="a newer answer replaced it", finished_at=now)
    if draft is None:
        return silence
    is_first = not earlier and not reply
    if is_first and actions.issues_first_answered(db, repo, now - timedelta(hours=1)) >= config.max_comments_per_hour:
        return "the hourly cap was reached"
    action_id = actions.add(db, repo, issue.number, kind, draft.markdown, _status(config), now)
    actions.cite(db, action_id, ((cited, number) for name, number in draft.cites if (cited := repos.find(db, name))))
    return silence
