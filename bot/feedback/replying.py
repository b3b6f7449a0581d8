"""A maintainer replies to an issue through the bot, and keeps the replies that they send often."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bot.actions.signed_comment import SignedComment
from bot.base.errors import UserError, did_you_mean
from bot.comment.quoting import PARSER
from bot.feedback import closing
from bot.feedback.maintainer import Maintainer, label_named
from bot.feedback.undo import undoable
from bot.store import actions, labels, saved_replies, suggestions
from bot.store.actions import SIGNED_KINDS
from bot.store.repos import Repo
from bot.store.saved_replies import SavedReply
from classifier.issues import Issue

LONGEST_REPLY, LONGEST_NAME, MOST_SAVED = 10_000, 40, 100
NAME = re.compile(rf"[\w-]{{1,{LONGEST_NAME}}}")
# "/close", "/dejabug wrong", but not "/usr/bin/python"
COMMAND = re.compile(r"^ {0,3}(/[a-z_-]+)(?!\S)", re.I | re.M)


def reply(by: Maintainer, number: int, text: str, with_labels: Sequence[str] = (), closes: int | str = "") -> None:
    """Posts the text in any mode, as one decision that `undo` takes back. `closes` is as `close_after` takes it."""
    with undoable(by, number) as db, by.audited(number, "replied"):
        signature = by.composer.reply(closing.require_open(db, by, number), "signature", by.name)
        comment = SignedComment(markdown=f"{checked(text)}\n\n{signature}")
        for name in with_labels:
            by.accept_label(number, name)
        if closes:
            closing.close_after(by, number, comment, closes)
        else:
            actions.add(db, by.repo, number, comment, "pending", by.cause)
        suggestions.change(db, by.repo, number, reviewed_at=by.now)


def reply_with_saved(by: Maintainer, number: int, typed: str) -> None:
    with by.database.reading() as db:
        saved = saved_replies.by_name(db, by.repo)
    if not (chosen := saved.get(as_name(typed))):
        raise UserError(f"There is no saved reply '{typed}'.{did_you_mean(as_name(typed), saved)}")
    reply(by, number, chosen.text, chosen.labels, chosen.closes)


def replies_digest(db: Connection, repo: Repo, issue: Issue) -> str:
    """Changes when a maintainer replies, through the bot or on the forge, and not when such a reply arrives there."""
    sent = [action for action in actions.on_issue(db, repo, issue.number) if action.kind in SIGNED_KINDS]
    own = {action.forge_id for action in sent} - {None}
    return f"{len(sent)} {sum(it.by_maintainer and it.id not in own for it in issue.comments)}"


def save(by: Maintainer, typed: SavedReply, replaces: str = "") -> str:
    """Returns the name that it is kept under."""
    if not NAME.fullmatch(name := as_name(typed.name)):
        raise UserError(f"A reply's name takes 1 to {LONGEST_NAME} letters, digits and hyphens.")
    with by.audited(None, f"saved the reply {name}") as db:
        saved_replies.remove(db, by.repo, replaces)
        if name in (others := saved_replies.by_name(db, by.repo)):
            raise UserError(f"There is a reply called '{name}' already.")
        if len(others) >= MOST_SAVED:
            raise UserError(f"A repository keeps at most {MOST_SAVED} replies.")
        names = sorted({label_named(label, labels.existing(db, by.repo)) for label in typed.labels})
        saved_replies.save(db, by.repo, replace(typed, name=name, text=checked(typed.text), labels=names))
    return name


def remove(by: Maintainer, name: str) -> None:
    with by.audited(None, f"deleted the reply {name}") as db:
        if name not in saved_replies.by_name(db, by.repo):
            raise UserError(f"There is no saved reply '{name}'.")
        saved_replies.remove(db, by.repo, name)


def as_name(typed: str) -> str:
    return "-".join(typed.strip("\"'` ").casefold().split())


def checked(typed: str) -> str:
    """The bot's account posts it, so it must run no command with that account's rights, nor hide who sent it."""
    text = typed.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not 0 < len(text) <= LONGEST_REPLY:
        raise UserError(f"A reply takes 1 to {LONGEST_REPLY:,} characters.")
    if command := COMMAND.search(text):
        raise UserError(f"A line that starts with {command[1]} would be a command. Put it in backticks.")
    if PARSER.parse(f"{text}\n\nSigned")[-1].type != "paragraph_close":
        raise UserError("The reply leaves a code block or an HTML comment open.")
    return text
