"""Rebuilds what earlier `/dejabug` commands decided, for a workflow's run, whose cache may never have seen them."""

from datetime import UTC, datetime

from bot.base.errors import UserError
from bot.store import actions, commands, suggestions
from bot.store.repos import Repo
from bot.worker.context import Context
from bot.worker.run_commands import run_commands

ANY_TIME = datetime.fromtimestamp(0, UTC)


def replay_commands(context: Context, repo: Repo) -> None:
    """Runs the synced commands that the state has not seen. It keeps their decisions, and drops their actions.

    Those were carried out by each command's own run, and a person may have undone them since.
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
