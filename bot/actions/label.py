"""Adds a label to an issue, or removes one."""

from sqlalchemy import Connection

from bot.actions.handler import ActionContext, Handler, RuledOutError, Wording
from bot.store import actions, issue_labels, issues, labels
from bot.store.actions import UNSENT, Action, Cause
from bot.store.repos import Repo
from bot.sync.renames import read_labels


class AddLabel(Handler):
    kind = "label"
    name: str

    def wording(self) -> Wording:
        return Wording("Added", "Add", label=self.name)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        name = _name_today(context, repo, action)
        with context.database.reading() as db:
            existing, states = (
                labels.existing(db, context.repo(repo.name)),
                issue_labels.states(db, repo, action.number),
            )
            is_bots = name in (it.name for it in issue_labels.expected(db, repo, action.number).values() if it.by_bot)
        # A forge creates a label that it does not know.
        if name not in (existing or ()):
            raise RuledOutError("the label no longer exists")
        if not action.actor and (states.get(name) == "removed" or not is_bots):
            raise RuledOutError("a person has decided on the label")
        context.forge(repo).add_label(repo.path, action.number, name)

    def record(self, db: Connection, repo: Repo, action: Action) -> None:
        _record(db, repo, action, is_on=True)


class RemoveLabel(Handler):
    kind = "unlabel"
    name: str

    def wording(self) -> Wording:
        return Wording("Removed", "Remove", label=self.name)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        context.forge(repo).remove_label(repo.path, action.number, _name_today(context, repo, action))

    def record(self, db: Connection, repo: Repo, action: Action) -> None:
        _record(db, repo, action, is_on=False)


def order_label(db: Connection, repo: Repo, number: int, name: str, cause: Cause, *, wanted: bool) -> None:
    """Logs what it takes for the issue to end up with the label or without it, in place of what was logged before."""
    unsent = [action for action in actions.on_label(db, repo, number, name) if action.status in UNSENT]
    actions.drop_unsent(db, unsent, "a later decision replaced it", cause.decided_at)
    if wanted != (name in issue_labels.on_forge(db, repo, number)) or any(it.may_have_arrived for it in unsent):
        actions.add(db, repo, number, AddLabel(name=name) if wanted else RemoveLabel(name=name), "pending", cause)


def _name_today(context: ActionContext, repo: Repo, action: Action) -> str:
    """Not every forge tells of a renamed label. Reading the list renames it in the log too."""
    read_labels(context.database, context.forge(repo), repo, context.clock)
    with context.database.reading() as db:
        return (actions.find(db, repo, action.id) or action).content


def _record(db: Connection, repo: Repo, action: Action, *, is_on: bool) -> None:
    name = (actions.find(db, repo, action.id) or action).content
    issue_labels.record(db, repo, action.number, name, is_on=is_on)
    issues.mark_changed(db, repo, [action.number])
