"""Reads from the store what the decision needs to know."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from bot.config import Config
from bot.crashes import pins
from bot.decision import History
from bot.decision.history import Rejections
from bot.store import actions, feedback, issue_labels, labels, replies, suggestions, threads
from bot.store.actions import Action
from bot.store.feedback import Feedback, Kind, issue_named_by
from bot.store.repos import Repo
from bot.triage.upstream import pin_sources, searched_upstream
from classifier.answers import Match, Triage
from classifier.conversation import replies_of
from classifier.issues import Comment, Issue


def repo_history(db: Connection, config: Config, repo: Repo, found: Triage, hidden: Collection[str] = ()) -> History:
    """Read what bears on any issue, stored or not: the label switches, and the reply pinned to its crash."""
    fingerprint = found.reading.fingerprint
    sources = [it for it in pin_sources(db, config, repo) if it.name not in hidden] if fingerprint else []
    pinned = pins.reply_for(db, sources, fingerprint) if fingerprint else None
    return History(labels.switches(db, repo), pinned)


def issue_history(db: Connection, config: Config, repo: Repo, issue: Issue, found: Triage) -> History:
    """Read what bears on a stored issue: its feedback, its labels, and what became of the bot's comment."""
    settings, number = config.repo(repo.name), issue.number
    given, reply = feedback.on_issue(db, repo, number), replies.find(db, repo, number)
    last = suggestions.find(db, repo, number)
    asked, stands = actions.questions_asked(db, repo, number), actions.question_stands(db, repo, number)
    has_replied = bool(asked and replies_since(issue, asked[0]))
    return replace(
        repo_history(db, config, repo, found),
        filed_by_bot=threads.filed_by_bot(db, repo, number),
        had_labels=issue_labels.decided(db, repo, number),
        rejected=rejections(given),
        confirmed=_confirmed(db, config, repo, issue, found, given),
        # An edit notifies nobody, so a question is never added to a comment that stands.
        may_ask=not has_replied if stands else not (asked or (reply and reply.forge_id)),
        question_was_answered=stands and has_replied,
        is_paused=settings.paused,
        comment_was_deleted=bool(reply and reply.deleted),
        comment_was_discarded=bool(last and last.discarded),
        must_retract=actions.must_retract(db, repo, number),
    )


def replies_since(issue: Issue, posted: Action) -> list[Comment]:
    """List what the reporter wrote after the bot's comment. Forges count in whole seconds."""
    return replies_of(issue, (posted.finished_at or posted.created_at).replace(microsecond=0))


def rejections(given: Feedback) -> Rejections:
    def subjects(wanted: Kind) -> list[str]:
        return [subject for (kind, subject), outcome in given.items() if kind == wanted and outcome == "rejected"]

    matches, fixes = ({issue_named_by(subject) for subject in subjects(kind)} for kind in ("duplicate", "fix"))
    return Rejections(bool(subjects("comment")), subjects("label"), matches, fixes)


def confirmed_originals(given: Feedback) -> set[tuple[str, int]]:
    return {
        issue_named_by(subject)
        for (kind, subject), outcome in given.items()
        if kind == "duplicate" and outcome != "rejected"
    }


def _confirmed(
    db: Connection, config: Config, repo: Repo, issue: Issue, found: Triage, given: Feedback
) -> Match | None:
    """An original in another repository counts only while that is searched, as it may have gone private."""
    for name, number in sorted(confirmed_originals(given)):
        is_own = name == repo.name and number in (issue.duplicate_of, *(it.issue.number for it in found.duplicates))
        for source in [repo] if is_own else [it for it in searched_upstream(db, config, repo) if it.name == name]:
            for original in threads.by_number(db, source, [number]).values():
                return Match(name, original, 1.0)
    return None
