"""A maintainer assigns an issue."""

import re
from collections.abc import Sequence

from bot.actions.assignment import Assign
from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.store import actions
from bot.triage.owners import Owners

LOGIN = re.compile(r"\w[\w.-]{0,99}")
MOST_ASSIGNEES = 10


def assign(by: Maintainer, number: int, typed: Sequence[str] = ()) -> None:
    """With no name, it goes to its likely owner. "me" is the maintainer."""
    logins = [by.name if name == "me" else name.removeprefix("@") for name in typed] or [_likely_owner(by, number)]
    if len(logins) > MOST_ASSIGNEES or not all(map(LOGIN.fullmatch, logins)):
        raise UserError(f"Name up to {MOST_ASSIGNEES} people by their logins. A team cannot be assigned.")
    with by.audited(number, f"assigned it to {', '.join(logins)}") as db:
        for login in logins:
            actions.add(db, by.repo, number, Assign(login=login), "pending", by.cause)


def _likely_owner(by: Maintainer, number: int) -> str:
    with by.database.reading() as db:
        owner = Owners(db, by.whole_config, by.repo).of_stored(number)
    if not (owner and owner.person):
        raise UserError(f"No one person is the likely owner of #{number}. Name one.")
    return owner.person
