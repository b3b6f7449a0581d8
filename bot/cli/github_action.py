"""One run of a GitHub Actions workflow: the service's steps, in one process, for one event.

The state comes from a cache, which runs on issues and comments may read but not write. So a run answers only its own
issue, and rebuilds from the forge what the runs before it did: their comments, and the commands that they obeyed.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from pydantic import ValidationError
from sqlalchemy import Connection

from bot.actions.comment import Question
from bot.base import repo_names
from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.cli.service import create_context
from bot.cli.workspace import Workspace
from bot.config import Config, ForgeConfig
from bot.forges import kinds
from bot.forges.events import Event
from bot.forges.github import webhooks
from bot.forges.github.workflow_client import WorkflowGitHub
from bot.issues.command_syntax import commands_in
from bot.issues.records import MARKER, describe
from bot.models.cores import core_count
from bot.models.embedding import fill_embeddings
from bot.models.retrain import retrain, usable_model
from bot.store import actions, commands, replies, suggestions, threads
from bot.store.actions import Cause
from bot.store.operations import RequestLedger
from bot.store.repos import Repo
from bot.sync.changes_and_docs import ProjectState
from bot.sync.history import Sync, SyncState
from bot.sync.lookups import Lookups
from bot.sync.passes import Allowance
from bot.worker.context import Context
from bot.worker.inline_queue import InlineQueue
from bot.worker.intake import Intake
from bot.worker.run_commands import run_commands
from bot.worker.run_training import needs_training
from bot.worker.sync_repo import sync_project

ANY_TIME = datetime.fromtimestamp(0, UTC)
# A run that saves its state leaves this share of the hour's 1,000 requests to the runs on issues.
RESERVE = 0.3
TIME_TO_READ, TIME_TO_EMBED = timedelta(minutes=30), timedelta(minutes=15)
# For a run on an issue that finds no cache.
RESERVE_ON_AN_ISSUE, TIME_TO_READ_ON_AN_ISSUE = 0.1, timedelta(minutes=3)


class _OutOfTimeError(Exception):
    pass


class WorkflowRun:
    def __init__(self, path: str, event_name: str, payload: bytes, api_url: str | None, login: str) -> None:
        self._path, self._api_url, self._login = path, api_url, login
        self._is_scheduled = event_name == "schedule"
        self._saves_state = event_name not in ("issues", "issue_comment")
        self._is_unfinished = False
        self._clock = Clock()
        self._queue = InlineQueue(self._clock)
        try:
            self._event = webhooks.parse({"X-GitHub-Event": event_name}, payload)
        except ValueError as error:
            cause = describe(error) if isinstance(error, ValidationError) else error
            raise UserError(f"The event file is not that of the event '{event_name}': {cause}.") from None
        self._number = self._event.issue.number if self._event and self._event.issue else None

    def carry_out(self, workspace: Workspace) -> str:
        """Handles the event, and returns a summary that holds none of the issue's text."""
        name = self._configure(workspace)
        context = self._context(workspace, name)
        for source in context.config.synced_repos:
            self._learn(context, source)
        started = self._clock.now()
        if self._event:
            self._allow_own_command(context, name, self._event)
            if _is_reporters_reply(self._event):
                _recall_question(context, context.repo(name), self._number or 0)
            Intake(context).take(repo_names.forge_of(name), str(uuid4()), self._event)
            self._ask_for_answer(context, name, self._event)
            self._queue.drain(context)
        if self._number is None:
            return (
                f"{name} has more to read, and the next run goes on."
                if self._is_unfinished
                else f"{name} is up to date."
            )
        with context.database.reading() as db:
            logged = actions.on_issue(db, context.repo(name), self._number)
            answer = suggestions.find(db, context.repo(name), self._number)
        current = [action for action in logged if (action.finished_at or action.due_at) >= started]
        outcome = [f"{a.kind} {a.status}" + (f" ({a.reason})" if a.reason else "") for a in current]
        if any(action.status in ("pending", "failed") and action.attempts for action in current):
            raise UserError(f"#{self._number}: {', '.join(outcome)}. The job needs the permission `issues: write`.")
        if answer and answer.silence:
            outcome.append(f"no comment, as {answer.silence}")
        return f"#{self._number}: {', '.join(outcome) or 'nothing to do'}."

    def _configure(self, workspace: Workspace) -> str:
        """Narrows the config to this repository, and returns its name there."""
        config = workspace.config
        if not config.repos:
            defaults = {"forges": {"github": {"kind": "github"}}, "repos": {f"github:{self._path}": {}}}
            config = Config.model_validate(config.model_dump(exclude_defaults=True) | defaults)
        on_github = [name for name in config.repos if config.forges[repo_names.forge_of(name)].kind == "github"]
        covered = (f"{repo_names.forge_of(entry)}:{self._path}" for entry in on_github)
        name = repo_names.resolve(self._path, on_github) or next(filter(config.wildcard_over, covered), None)
        if not name:
            raise UserError(f"{self._path} is not under 'repos' in {workspace.environment.config_path}.")
        settings = config.repo(name)
        if self._lacks_earlier_answer(workspace, name):
            # A person may have taken off a label that an earlier run put on.
            settings = settings.model_copy(update={"labels": settings.labels.model_copy(update={"apply": ()})})
        forge = repo_names.forge_of(name)
        forges = config.forges | {forge: self._completed(config.forges[forge])}
        workspace.config = config.model_copy(update={"forges": forges, "repos": {name: settings}, "chat": {}})
        return name

    def _completed(self, forge: ForgeConfig) -> ForgeConfig:
        if not kinds.token_of(forge):
            raise UserError(f"{forge.token_variable} is not set. Pass the workflow's token in it.")
        return forge.model_copy(update={"api_url": forge.api_url or self._api_url, "login": forge.login or self._login})

    def _lacks_earlier_answer(self, workspace: Workspace, name: str) -> bool:
        if not (self._event and self._event.issue) or self._event.kind == "issue_opened":
            return False
        repo = workspace.repo(name)
        with workspace.database.reading() as db:
            return not _was_answered(db, repo, self._event.issue.number)

    def _context(self, workspace: Workspace, name: str) -> Context:
        context, forge = create_context(workspace, self._queue, self._clock), repo_names.forge_of(name)
        ledger = RequestLedger(workspace.database, forge)
        connection = kinds.connection_to(workspace.config.forges[forge], self._clock, ledger)
        return replace(context, forges=context.forges | {forge: WorkflowGitHub(connection, self._number)})

    def _learn(self, context: Context, name: str) -> None:
        """Syncs, and trains if that is due. What takes long is left to the runs whose state is kept."""
        repo, config = context.repo(name), context.config.repo(name)
        self._sync(context, repo)
        if name in context.config.served:
            _replay_commands(context, context.repo(name))
        repo = context.repo(name)
        is_due = self._saves_state and (
            (self._is_scheduled and context.config.retrain) or needs_training(context, repo)
        )
        if is_due or not usable_model(context.database, repo, config):
            retrain(context.database, repo, config, self._clock, cores=None, embed=False)
        if self._saves_state:
            self._embed(context, repo)

    def _sync(self, context: Context, repo: Repo) -> None:
        """Scheduled runs read everything, over as many nights as that takes, and so find what was deleted."""
        database, forge, now = context.database, context.forge(repo), self._clock.now()
        if self._saves_state:
            allowance = Allowance(database, repo, self._clock, RESERVE, now + TIME_TO_READ)
        else:
            is_needed = not usable_model(database, repo, context.config.repo(repo.name))
            deadline = now + TIME_TO_READ_ON_AN_ISSUE if is_needed else now
            allowance = Allowance(database, repo, self._clock, RESERVE_ON_AN_ISSUE, deadline)
        project = ProjectState.of(repo)
        is_under_way = any(it.whole for it in (SyncState.of(repo), project.changes, project.discussions))
        full, marks = self._is_scheduled and not is_under_way, forge.project.marks(repo.path, now)
        Sync(database, forge, repo, self._clock).run(full=full, marks=marks, may_go_on=allowance)
        sync_project(context, context.repo(repo.name), full=full, marks=marks, may_go_on=allowance)
        self._is_unfinished |= allowance.resume_at is not None

    def _embed(self, context: Context, repo: Repo) -> None:
        """Each batch is stored at once, so the next run goes on where this one stops."""
        deadline, config = self._clock.now() + TIME_TO_EMBED, context.config.repo(repo.name)

        def stop_in_time(_stage: str, done: int, total: int) -> None:
            if done < total and self._clock.now() >= deadline:
                raise _OutOfTimeError

        try:
            with context.triager.model(repo.name) as model:
                fill_embeddings(context.database, repo, config, model, self._clock, stop_in_time, core_count(None))
        except _OutOfTimeError:
            self._is_unfinished = True
        context.triager.models.save_embeddings(repo)

    def _allow_own_command(self, context: Context, name: str, event: Event) -> None:
        """Lets the event's command run, although a replay has marked it as handled."""
        if event.comment and event.comment.id:
            with context.database.writing() as db:
                commands.forget(db, context.repo(name), event.comment.id)

    def _ask_for_answer(self, context: Context, name: str, event: Event) -> None:
        """Asks for an answer where the service would not: on a second attempt, and on news of an unknown issue.

        The latter is answered only if it has the bot's comment. If it has none, a person may have deleted it.
        """
        if event.issue is None:
            return
        repo, number = context.repo(name), event.issue.number
        with context.database.writing() as db:
            is_lost = not _was_answered(db, repo, number) and replies.find(db, repo, number) is not None
            if event.kind == "issue_opened" or (
                is_lost and (event.kind == "issue_changed" or _is_reporters_reply(event))
            ):
                suggestions.want(db, repo, number, self._clock.now(), backlog=False)
                # Running the job again is how a person retries what the forge refused.
                failed = (action for action in actions.comments_on(db, repo, number) if action.status == "failed")
                actions.drop_unsent(db, failed, "the job was run again", self._clock.now())
        context.queue.enqueue("actions", name)


def _is_reporters_reply(event: Event) -> bool:
    if not (event.kind == "comment_saved" and event.issue and event.comment):
        return False
    return event.comment.author == event.issue.author and not commands_in(event.comment.body)


def _recall_question(context: Context, repo: Repo, number: int) -> None:
    """Logs the bot's comment as a question, if it is the one that the issue as filed gets. Its run saved nothing."""
    with context.database.reading() as db:
        issue, is_logged = threads.by_number(db, repo, [number]).get(number), actions.posted_comments(db, repo, number)
    if is_logged or not issue or not (asked := context.triager.preview(repo, issue)).answer.asks:
        return
    forge = context.forge(repo)
    for own in Lookups(forge, repo).own(forge.thread(repo.path, number)):
        if asked.comment and own.created_at and own.body.removeprefix(MARKER).strip() == asked.comment.strip():
            with context.database.writing() as db:
                actions.add(
                    db, repo, number, Question(markdown=asked.comment), "done", Cause(own.created_at, own.created_at)
                )


def _was_answered(db: Connection, repo: Repo, number: int) -> bool:
    last = suggestions.find(db, repo, number)
    return bool(last and last.answered_at)


def _replay_commands(context: Context, repo: Repo) -> None:
    """Runs the earlier `/dejabug` commands that the cache has not seen, for their decisions alone.

    Their actions were carried out by each command's own run, and a person may have undone them since.
    """
    with context.database.writing() as db:
        commands.add_synced(db, repo, ANY_TIME)
        numbers = {number for number, _ in commands.unhandled(db, repo)}
    run_commands(context, repo)
    with context.database.writing() as db:
        for number in numbers:
            actions.drop_unsent(db, actions.on_issue(db, repo, number), "an earlier run did it", context.clock.now())
            suggestions.change(db, repo, number, wanted_at=None, wanted_by=None)
        is_unfinished = bool(commands.unhandled(db, repo))
    if is_unfinished:
        raise UserError("GitHub did not say who may give commands. Run the job again.")
