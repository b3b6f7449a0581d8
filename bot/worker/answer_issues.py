"""Triages the issues that wait for an answer, one at a time."""

import hashlib
import logging
from datetime import timedelta

from sqlalchemy.exc import OperationalError

from bot.actions.planning import Planner
from bot.base.logs import logging_about
from bot.store import actions, labels, repos, suggestions, threads
from bot.store.actions import Cause
from bot.store.repos import Repo
from bot.store.suggestions import Suggestion
from bot.triage.findings import stored_findings
from bot.triage.skip_rules import reason_to_skip
from bot.triage.triager import NoModelError
from bot.worker.context import Context
from classifier.issues import Issue

log = logging.getLogger(__name__)
# A first comment any later than this is more surprise than help.
LONGEST_DELAY = timedelta(hours=48)
BACKLOG = "it was filed before the bot could answer"


def text_digest(issue: Issue) -> str:
    text = " ".join(f"{issue.title}\0{issue.body}".split())
    return hashlib.sha256(text.encode()).hexdigest()


def answer_next(context: Context, repo: Repo) -> bool:
    """False when no issue waits, or none can be answered yet."""
    with context.database.reading() as db:
        request = suggestions.next_waiting(db, repo)
    if request is None:
        return False
    with logging_about(repo=repo.name, issue=request.number, delivery=request.delivery):
        try:
            _answer(context, repo, request)
        except NoModelError:
            context.queue.enqueue("refresh", repo.name)
            return False
        except OperationalError:
            raise
        except Exception as error:
            log.exception("The issue could not be triaged.")
            with context.database.writing() as db:
                suggestions.record(db, request, context.clock.now(), silence=f"triage failed ({type(error).__name__})")
    return True


def _answer(context: Context, repo: Repo, request: Suggestion) -> None:
    config, number, now = context.settings(repo), request.number, context.clock.now()
    with context.database.reading() as db:
        issue = threads.by_number(db, repo, [number]).get(number)
        by_bot, had_labels = threads.filed_by_bot(db, repo, number), labels.states(db, repo, number)
        # A comment that relies on deleted text is rewritten, even on an issue that would now be skipped.
        is_insisted_on = bool(request.wanted_by) or actions.must_retract(db, repo, number)
    if issue is None:
        with context.database.writing() as db:
            suggestions.record(db, request, now, silence="the issue is gone")
        return
    cause = Cause(request.wanted_at or now, now, request.wanted_by, request.delivery)
    is_backlog = request.backlog or (not request.answered_at and now - cause.asked_at > LONGEST_DELAY)
    silence = None
    if not is_insisted_on:
        silence = BACKLOG if is_backlog else reason_to_skip(config, issue, filed_by_bot=by_bot)
    # A silenced issue is still triaged, for the inbox.
    answer = context.triager.answer(repo.name, issue, is_stored=True)
    with context.database.writing() as db:
        repos.lock(db, repo)
        if not silence:
            silence = Planner(config, context.triager.composer(repo.name), db, repo, issue, cause).plan(answer)
        findings = stored_findings(answer, had_labels)
        if is_backlog and not request.backlog:
            suggestions.change(db, repo, number, backlog=True)
        suggestions.record(db, request, now, text_digest=text_digest(issue), answer=findings, silence=silence)
    if not is_backlog:
        log.info(f"No comment, as {silence}." if silence else f"There is a comment to make, in mode {config.mode}.")
        context.queue.enqueue("actions", repo.name)
