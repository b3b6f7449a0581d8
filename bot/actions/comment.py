"""Posts or edits the bot's one comment on an issue."""

from datetime import timedelta

from bot.actions.check_citations import purge_vanished_sources
from bot.actions.context import ActionContext
from bot.actions.handler import Handler, NotYetError, RuledOutError, Wording
from bot.forges.connection import TIMEOUT_SECONDS
from bot.forges.errors import ForgeError, NotFoundError
from bot.issues.records import MARKER, CommentRecord
from bot.store import actions, replies, threads
from bot.store.actions import Action
from bot.store.replies import Reply
from bot.store.repos import Repo
from bot.sync.lookups import Lookups

# How long a forge may still be storing a comment that it has not answered for.
IN_DOUBT = timedelta(seconds=TIMEOUT_SECONDS + 10)
DELETED = "a person deleted the bot's comment"
MAY_STILL_ARRIVE = "an earlier try may still arrive"


class Comment(Handler):
    kind = "comment"
    markdown: str

    def wording(self) -> Wording:
        return Wording("Commented", "Comment", markdown=self.markdown)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        number, body = action.number, f"{MARKER}\n{self.markdown}"
        with context.database.reading() as db:
            reply = replies.find(db, repo, number)
            issue = threads.by_number(db, repo, [number]).get(number)
            answers_question = self.kind == Comment.kind and actions.question_stands(db, repo, number)
        if reply and reply.deleted:
            raise RuledOutError(DELETED)
        if purge_vanished_sources(context, repo, action):
            raise RuledOutError("text that it relied on was deleted")
        if reply and answers_question and issue and not issue.is_closed:
            reply = _delete_question(context, repo, reply)
        # Work that has waited long may come from a backup, and have been done since that was taken.
        may_have_posted = reply or context.clock.now() - action.asked_at > IN_DOUBT
        if reply and reply.forge_id:
            _edit(context, repo, number, reply.forge_id, body)
        elif may_have_posted and (arrived := _find_own_comment(context, repo, number)):
            if arrived.body.strip() != body:
                _edit(context, repo, number, arrived.id or "", body)
        elif isinstance(self, Withdrawal) or issue is None or (issue.is_closed and not action.actor):
            raise RuledOutError("it was no longer needed")
        elif not (action.actor or answers_question) and _is_capped(context, repo):
            raise RuledOutError("the hourly cap was reached")
        else:
            _post(context, repo, number, body, reply)


class Question(Comment):
    """A comment that asks the reporter for something. The answer is posted anew, as an edit would notify nobody."""

    kind = "question"

    def wording(self) -> Wording:
        return Wording("Asked for details", "Ask for details", markdown=self.markdown)


class Withdrawal(Comment):
    """Rewrites a posted comment that no longer holds. It is never posted as a new one."""

    kind = "withdrawal"

    def wording(self) -> Wording:
        return Wording("Withdrew its comment", "Withdraw its comment", markdown=self.markdown)


def _delete_question(context: ActionContext, repo: Repo, reply: Reply) -> Reply | None:
    """Makes way for the answer. The id is put aside first, so that the deletion is not taken for a person's."""
    forge, number, question_id = context.forge(repo), reply.number, reply.replaced_id or reply.forge_id
    if question_id and not reply.replaced_id:
        stands = any(comment.id == question_id for comment in forge.thread(repo.path, number))
        with context.database.writing() as db:
            put_aside = {"replaced_id": question_id, "forge_id": None, "in_doubt_until": None}
            replies.change(db, repo, number, **(put_aside if stands else {"deleted": True}))
        if not stands:
            raise RuledOutError(DELETED)
    if question_id:
        forge.delete_comment(repo.path, number, question_id)
    with context.database.reading() as db:
        return replies.find(db, repo, number)


def _is_capped(context: ActionContext, repo: Repo) -> bool:
    """Checks the hourly cap again, as comments pile up during an outage."""
    with context.database.reading() as db:
        posted = replies.posted_since(db, repo, context.clock.now() - timedelta(hours=1))
    return posted >= context.config.repo(repo.name).max_comments_per_hour


def _find_own_comment(context: ActionContext, repo: Repo, number: int) -> CommentRecord | None:
    """Looks for a comment that the forge stored although its reply was lost."""
    forge = context.forge(repo)
    own = Lookups(forge, repo).own(forge.thread(repo.path, number))
    if own:
        with context.database.writing() as db:
            replies.record(db, repo, number, own[0].id)
    return own[0] if own else None


def _edit(context: ActionContext, repo: Repo, number: int, comment_id: str, body: str) -> None:
    forge = context.forge(repo)
    try:
        forge.edit_comment(repo.path, number, comment_id, body)
    except NotFoundError as error:
        # A lagging replica or a token that lost its access gives 404 too, so the thread has to confirm it.
        if any(comment.id == comment_id for comment in forge.thread(repo.path, number)):
            raise NotYetError(str(error)) from None
        with context.database.writing() as db:
            replies.record(db, repo, number, comment_id, deleted=True)
        raise RuledOutError(DELETED) from None


def _post(context: ActionContext, repo: Repo, number: int, body: str, reply: Reply | None) -> None:
    sent_at = context.clock.now()
    if reply and reply.in_doubt_until and reply.in_doubt_until > sent_at:
        raise NotYetError(MAY_STILL_ARRIVE, (reply.in_doubt_until - sent_at).total_seconds())
    with context.database.writing() as db:
        if not replies.claim_sending(db, repo, number, reply, sent_at, sent_at + IN_DOUBT):
            raise NotYetError(MAY_STILL_ARRIVE)
    try:
        comment_id = context.forge(repo).post_comment(repo.path, number, body)
    except ForgeError:
        # A prompt error is final. After a timeout, the forge may still be storing the comment.
        now = context.clock.now()
        timed_out = (now - sent_at).total_seconds() >= TIMEOUT_SECONDS
        with context.database.writing() as db:
            replies.change(db, repo, number, in_doubt_until=now + IN_DOUBT if timed_out else None)
        raise
    with context.database.writing() as db:
        replies.record(db, repo, number, comment_id)
