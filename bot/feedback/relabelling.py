"""A maintainer corrects or dismisses a past issue that looks mislabelled. Either takes it off the label's list."""

from bot.actions.label import AddLabel, RemoveLabel
from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.store import actions, issues, label_dismissals, labels
from bot.store.actions import Cause


def correct(by: Maintainer, number: int, name: str, *, should_have: bool, dismissed: bool = True) -> None:
    """Adds or removes the label on the forge, whoever set it. It is no feedback on a suggestion."""
    with by.audited(number, f"{'added' if should_have else 'removed'} the label {name}") as db:
        existing = labels.existing(db, by.repo)
        if existing is not None and name not in existing:
            raise UserError(f"There is no label '{name}' any more.")
        logged = actions.on_issue(db, by.repo, number)
        overtaken = (it for it in logged if it.kind in (AddLabel.kind, RemoveLabel.kind) and it.content == name)
        actions.drop_unsent(db, overtaken, "a maintainer decided", by.now)
        if should_have:
            labels.choose(db, by.repo, number, name)
        else:
            labels.change(db, by.repo, number, name, state="removed")
        payload = AddLabel(name=name) if should_have else RemoveLabel(name=name)
        actions.add(db, by.repo, number, payload, "pending", Cause(by.now, by.now, by.name))
        issues.mark_changed(db, by.repo, [number])
        label_dismissals.put(db, by.repo, name, number, dismissed=dismissed)


def dismiss(by: Maintainer, number: int, name: str, *, dismissed: bool = True) -> None:
    """Records that the issue is right as it is, or takes that back."""
    with by.audited(number, f"{'dismissed' if dismissed else 'restored'} the doubt about the label {name}") as db:
        label_dismissals.put(db, by.repo, name, number, dismissed=dismissed)
