"""Reads what maintainers do on the forge anyway as feedback on the bot's suggestions."""

from collections.abc import Iterator

from sqlalchemy import Connection

from bot.feedback.reporter import dispute
from bot.forges.interface import Votes
from bot.issues.records import is_bot_login
from bot.store import actions, feedback, issue_labels, issues, labels, suggestions, threads
from bot.store.actions import LABEL_KINDS
from bot.store.feedback import Actor, Kind, Outcome, issue_subject
from bot.store.repos import Repo
from classifier.answer import Answer
from classifier.labels import is_workflow

Observation = tuple[Kind, str, Outcome]


def observe(db: Connection, repo: Repo, number: int, actor: Actor, *, has_relabelled: bool = False) -> None:
    """Compares the issue as it now stands with the last answer. Safe to repeat.

    A change of labels may come to light with anyone's event, and is the actor's only if they `has_relabelled`.
    """
    last = suggestions.find(db, repo, number)
    issue = threads.by_number(db, repo, [number]).get(number) if last and last.answer else None
    if not (last and last.answer and issue):
        return
    if issue.is_closed or not set(issue.labels) <= set(last.answer.had_labels):
        suggestions.want_again_where_unsent(db, repo, actor.at, number)
    known = feedback.on_issue(db, repo, number)
    seen = list(_label_feedback(db, repo, number, last.answer, known))
    if issue.is_closed and issue.duplicate_of:
        original = threads.by_number(db, repo, [issue.duplicate_of]).get(issue.duplicate_of)
        seen += duplicate_feedback(
            last.answer, repo.name, issue.duplicate_of, original.duplicate_of if original else None
        )
    elif not (issue.is_closed or issue.duplicate_of):
        # It was reopened, so it is no duplicate after all.
        for (kind, subject), outcome in known.items():
            if kind == "duplicate" and outcome != "rejected" and subject.startswith(f"{repo.name}#"):
                feedback.withdraw(db, repo, number, kind, subject)
    for kind, subject, outcome in seen:
        # Being right is recorded once: "missed" does not turn into "accepted" when the bot later agrees.
        if (kind, subject) not in known or (known[kind, subject] == "rejected") != (outcome == "rejected"):
            giver = actor if has_relabelled or kind != "label" else Actor(None, actor.at)
            feedback.give(db, repo, number, kind, subject, outcome, giver)
            if not is_bot_login(giver.name):
                suggestions.change(db, repo, number, reviewed_at=actor.at)


def duplicate_feedback(
    answer: Answer | None, repo: str, original: int, its_root: int | None = None
) -> list[Observation]:
    """List the feedback that follows from knowing the true original."""
    linked = {issue_subject(m.repo, m.issue.number): m.verdict for m in answer.named_matches} if answer else {}
    right = [issue_subject(repo, number) for number in (original, its_root) if number]
    hits = [subject for subject in right if subject in linked]
    wrong = [subject for subject, verdict in linked.items() if verdict == "duplicate" and subject not in right]
    first: Observation = ("duplicate", hits[0], "accepted") if hits else ("duplicate", right[0], "missed")
    return [first, *(("duplicate", subject, "rejected") for subject in wrong)]


def observe_votes(db: Connection, repo: Repo, number: int, votes: Votes, actor: Actor) -> None:
    """Record the reactions to the comment. Anyone can react, so they link only a closed issue with no other link."""
    known, last = feedback.on_issue(db, repo, number), suggestions.find(db, repo, number)
    issue = threads.by_number(db, repo, [number]).get(number)
    if issue and (issue.author or "").casefold() in votes.down_by:
        dispute(db, repo, issue, actor.at)
    if votes.up == votes.down:
        feedback.withdraw(db, repo, number, "reaction", "")
        return
    outcome: Outcome = "accepted" if votes.up > votes.down else "rejected"
    if known.get(("reaction", "")) != outcome:
        feedback.give(db, repo, number, "reaction", "", outcome, actor)
    if votes.down or not (issue and issue.is_closed and last and last.answer) or issue.duplicate_of:
        return
    match = last.answer.duplicate
    if match and match.repo == repo.name and ("duplicate", issue_subject(repo.name, match.issue.number)) not in known:
        issues.annotate(db, repo, number, confirmed_original=match.issue.number)


def _label_feedback(
    db: Connection, repo: Repo, number: int, answer: Answer, known: feedback.Feedback
) -> Iterator[Observation]:
    shown = set(answer.shown_labels) | issue_labels.ever_by_bot(db, repo, number)
    carried, existing = issue_labels.with_owed(db, repo, [number])[number], labels.existing(db, repo)
    # A label that the log is yet to change shows nobody's decision, and nor does one that was deleted.
    logged = actions.on_issue(db, repo, number)
    unsettled = {it.content for it in logged if it.kind in LABEL_KINDS and it.status in ("pending", "failed")}
    for name, state in issue_labels.states(db, repo, number).items():
        if name in unsettled or (existing is not None and name not in existing):
            continue
        is_chosen = state == "present" and not carried[name].by_bot
        if state == "removed" and (name in shown or known.get(("label", name)) == "accepted"):
            yield "label", name, "rejected"
        elif is_chosen and (name in shown or ("label", name) in known):
            yield "label", name, "accepted"
        elif is_chosen and name not in answer.had_labels and not is_workflow(name):
            yield "label", name, "missed"
