"""Triages the issues that wait for an answer, one at a time."""

import hashlib
import logging
from dataclasses import replace

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from bot.actions.alerting import channels_for, is_new, plan_for_answer
from bot.actions.comment import LONGEST_DELAY
from bot.actions.planning import Planner
from bot.base.logs import logging_about
from bot.comment import Composer
from bot.config import RepoConfig
from bot.crashes import index as crash_index
from bot.decision import History, decide
from bot.feedback.reporter import end_waiting
from bot.store import actions, repos, suggestions, threads
from bot.store.actions import Cause
from bot.store.repos import Repo
from bot.store.suggestions import Suggestion
from bot.triage.history import issue_history, reply_pinned_to
from bot.triage.owners import Owners
from bot.triage.triager import NoModelError
from bot.worker.await_attachments import awaits_attachments
from bot.worker.context import Context
from bot.worker.run_training import ask_for_model, needs_training
from classifier.issues import Issue, as_filed
from classifier.report import Report
from classifier.report.replies import replies_of

log = logging.getLogger(__name__)


def text_digest(issue: Issue, repo: Repo, config: RepoConfig) -> str:
    """Changes whenever the text to triage does: by an edit, or by a reply that gives the error or a version."""
    report, filed = (Report(it, repo.project, config.frame_rules) for it in (issue, as_filed(issue)))
    version = report.version if report.replies and report.version != filed.version else ""
    return hashlib.sha256(" ".join(f"{issue.title}\0{report.text} {version}".split()).encode()).hexdigest()


def renew_digests(context: Context, repo: Repo) -> None:
    """A new version may read an old reply differently. That is no edit, and must not lead to a comment."""
    config = context.config.repo(repo.name)
    with context.database.reading() as db:
        settled = suggestions.settled_digests(db, repo)
        replied_to = [issue for issue in threads.by_number(db, repo, settled).values() if replies_of(issue)]
    for issue in replied_to:
        if (digest := text_digest(issue, repo, config)) != settled[issue.number]:
            with context.database.writing() as db:
                suggestions.replace_digest(db, repo, issue.number, settled[issue.number], digest)


def answer_next(context: Context, repo: Repo) -> bool:
    """False when no issue waits, or none can be answered yet."""
    request = _next_request(context, repo)
    # The backlog is answered only once, so it waits for a model that knows the whole history.
    if request is None or (request.backlog and needs_training(context, repo)):
        return False
    with logging_about(repo=repo.name, issue=request.number, delivery=request.delivery):
        try:
            _answer(context, repo, request)
        except NoModelError:
            ask_for_model(context, repo)
            return False
        except OperationalError:
            raise
        except Exception as error:
            log.exception("The issue could not be triaged.")
            with context.database.writing() as db:
                suggestions.record(db, request, context.clock.now(), silence=f"triage failed ({type(error).__name__})")
    with context.database.reading() as db:
        if actions.next_pending(db, repo):
            context.queue.enqueue("actions", repo.name)
    return True


def _next_request(context: Context, repo: Repo) -> Suggestion | None:
    held = set[int]()
    while True:
        with context.database.reading() as db:
            request = suggestions.next_waiting(db, repo, but=held)
        if request is None or request.backlog or not awaits_attachments(context, repo, request.number):
            return request
        held.add(request.number)


def _answer(context: Context, repo: Repo, request: Suggestion) -> None:
    number, now = request.number, context.clock.now()
    with context.database.reading() as db:
        issue = threads.by_number(db, repo, [number]).get(number)
    if issue is None:
        with context.database.writing() as db:
            suggestions.record(db, request, now, silence="the issue is gone")
        return
    cause = Cause(request.wanted_at or now, now, request.wanted_by, request.delivery)
    is_backlog = request.backlog or (not request.answered_at and now - cause.asked_at > LONGEST_DELAY)
    # An issue that will be skipped is triaged too, for the inbox.
    fingerprint = Report(issue, repo.project, context.config.repo(repo.name).frame_rules).reading.fingerprint

    def grounds(db: Connection, issue: Issue) -> tuple[Composer, History, str | None]:
        composer, history = context.triager.composer(db, repo), issue_history(db, context.config, repo, issue)
        return composer, history, reply_pinned_to(db, context.config, repo, fingerprint)

    with context.database.reading() as db:
        composer, history, pinned = grounds(db, issue)
        found = context.triager.answer(repo, issue, composer, history)
    context.triager.models.save_embeddings(repo)
    if found.reading.fingerprint and not is_backlog and channels_for(context.config, repo, "surge"):
        crash_index.catch_up(context.database, repo, context.config.repo(repo.name).frame_rules)
    digest = text_digest(issue, repo, composer.config)
    with context.database.writing() as db:
        repos.lock(db, repo)
        # The search ran outside the lock. If people have had their say meanwhile, the issue keeps waiting.
        latest, *others = grounds(db, issue)
        if [latest.config, *others] != [composer.config, history, pinned]:
            return
        if not ((current := suggestions.find(db, repo, number)) and current.wanted_at == request.wanted_at):
            # It was triaged as it stood before a newer request, or before the request was undone.
            return
        if number in actions.being_closed(db, repo):
            issue = replace(issue, state="closed")
        is_asked = bool(request.wanted_by) and not history.comment_was_discarded
        history = replace(history, is_backlog=is_backlog, asked_by_maintainer=is_asked)
        decision = decide(issue, found, composer, history)
        planner = Planner(db, repo, issue, composer, cause)
        planner.plan(decision)
        if not (is_backlog or decision.is_skipped or issue.is_closed):
            if composer.config.assign and is_new(repo, issue, now):
                owner = Owners(db, context.config, repo).of(issue, decision.answer, issue.labels)
                if owner and owner.person:
                    planner.plan_assignment(owner.person)
            plan_for_answer(db, context.config, repo, issue, decision.answer, now)
        if not decision.answer.asks and not decision.is_skipped:
            end_waiting(db, repo, number, composer.config, now)
        if is_backlog and not request.backlog:
            suggestions.change(db, repo, number, backlog=True)
        outcome = {"answer": decision.answer, "silence": decision.silence}
        suggestions.record(db, request, now, text_digest=digest, **outcome)
    if not is_backlog:
        silence, mode = decision.silence, composer.config.mode
        log.info(f"No comment, as {silence}." if silence else f"There is a comment to make, in mode {mode}.")
