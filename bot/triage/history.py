"""Reads from the store what people have said and set, and what became of the bot's comment."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from bot.config import Config
from bot.crashes import pins
from bot.decision import History
from bot.store import actions, feedback, issue_labels, labels, replies, suggestions, threads
from bot.store.actions import Action
from bot.store.feedback import Feedback, Kind, issue_named_by
from bot.store.repos import Repo
from bot.triage.upstream import pin_sources
from classifier.answer import Known
from classifier.answer.model import Key
from classifier.issues import Comment, Issue
from classifier.report import Report
from classifier.report.replies import replies_of


def repo_history(db: Connection, config: Config, repo: Repo, hidden: Collection[str] = ()) -> History:
    """Read what bears on any issue, stored or not. It asks `db` for the pinned reply, once the crash is known."""

    def pinned_reply(report: Report) -> str | None:
        return reply_pinned_to(db, config, repo, report.reading.fingerprint, hidden)

    return History(Known(labels.existing(db, repo), pinned_reply=pinned_reply), labels.switches(db, repo))


def reply_pinned_to(
    db: Connection, config: Config, repo: Repo, fingerprint: str | None, hidden: Collection[str] = ()
) -> str | None:
    if not fingerprint:
        return None
    return pins.reply_for(db, [it for it in pin_sources(db, config, repo) if it.name not in hidden], fingerprint)


def issue_history(db: Connection, config: Config, repo: Repo, issue: Issue) -> History:
    """Read what bears on a stored issue: its feedback, its labels, and what became of the bot's comment."""
    number, history = issue.number, repo_history(db, config, repo)
    reply, last = replies.find(db, repo, number), suggestions.find(db, repo, number)
    asked, stands = actions.questions_asked(db, repo, number), actions.question_stands(db, repo, number)
    has_replied = bool(asked and replies_since(issue, asked[0]))
    known = replace(
        known_from(feedback.on_issue(db, repo, number), issue_labels.decided(db, repo, number)),
        labels=history.known.labels,
        pinned_reply=history.known.pinned_reply,
        # An edit notifies nobody, so a question is never added to a comment that stands.
        may_ask=not has_replied if stands else not (asked or (reply and reply.forge_id)),
    )
    return replace(
        history,
        known=known,
        filed_by_bot=threads.filed_by_bot(db, repo, number),
        question_was_answered=stands and has_replied,
        is_paused=config.repo(repo.name).paused,
        comment_was_deleted=bool(reply and reply.deleted),
        comment_was_discarded=bool(last and last.discarded),
        must_retract=actions.must_retract(db, repo, number),
    )


def known_from(given: Feedback, decided_labels: Collection[str] = ()) -> Known:
    def rejected(wanted: Kind) -> list[str]:
        return [subject for (kind, subject), outcome in given.items() if kind == wanted and outcome == "rejected"]

    return Known(
        decided_labels={*decided_labels, *rejected("label")},
        rejected_matches=set(map(issue_named_by, rejected("duplicate"))),
        rejected_fixes=set(map(issue_named_by, rejected("fix"))),
        rejected_by="maintainer" if "" in rejected("comment") else "reporter" if rejected("comment") else None,
        confirmed=min(confirmed_originals(given), default=None),
    )


def confirmed_originals(given: Feedback) -> set[Key]:
    return {
        issue_named_by(subject)
        for (kind, subject), outcome in given.items()
        if kind == "duplicate" and outcome != "rejected"
    }


def replies_since(issue: Issue, posted: Action) -> list[Comment]:
    """List what the reporter wrote after the bot's comment. Forges count in whole seconds."""
    return replies_of(issue, (posted.finished_at or posted.created_at).replace(microsecond=0))
