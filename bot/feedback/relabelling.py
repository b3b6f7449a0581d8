"""A maintainer corrects or dismisses a past issue that looks mislabelled."""

from bot.actions.label import order_label
from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.store import issue_labels, issues, labels


def correct(by: Maintainer, number: int, name: str, *, should_have: bool) -> None:
    """Adds or removes the label on the forge, whoever set it."""
    with by.audited(number, f"{'added' if should_have else 'removed'} the label {name}") as db:
        existing = labels.existing(db, by.repo)
        if existing is not None and name not in existing:
            raise UserError(f"There is no label '{name}' any more.")
        issue_labels.set_by_bot(db, by.repo, number, name, by_bot=False)
        issues.mark_changed(db, by.repo, [number])
        order_label(db, by.repo, number, name, by.cause, wanted=should_have)


def dismiss(by: Maintainer, number: int, name: str, *, dismissed: bool = True) -> None:
    """Records that the issue is right as it is, or takes that back."""
    with by.audited(number, f"{'dismissed' if dismissed else 'restored'} the doubt about the label {name}") as db:
        labels.set_dismissed(db, by.repo, name, number, dismissed=dismissed)
