"""Posts or edits the bot's one comment on an issue."""

from datetime import timedelta

from sqlalchemy import Connection

from bot.actions.check_citations import purge_vanished_sources
from bot.actions.handler import ActionContext, Handler, NotYetError, RuledOutError, Wording
from bot.forges.connection import TIMEOUT_SECONDS
from bot.forges.errors import ForgeError, NotFoundError, UnavailableError
from bot.issues.records import MARKER, CommentRecord
from bot.store import actions, replies, threads
from bot.store.actions import Action
from bot.store.replies import Reply
from bot.store.repos import Repo
from bot.sync.lookups import Lookups

# How long a forge may still be storing a comment that it has not answered for.
IN_DOUBT = timedelta(seconds=TIMEOUT_SECONDS + 10)
HOUR = timedelta(hours=1)
# A first comment any later than this is more surprise than help.
LONGEST_DELAY = timedelta(hours=48)
DELETED = "a person deleted the bot's comment"
MAY_STILL_ARRIVE = "an earlier try may still arrive"


class Comment(Handler):
    kind = "comment"
    to_take_back = "the comment"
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
        is_needless = isinstance(self, Withdrawal) or issue is None or (issue.is_closed and not action.actor)
        if not (is_needless or action.actor or answers_question or (reply and reply.forge_id)):
            _wait_for_room(context, repo, action)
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
        elif is_needless:
            raise RuledOutError("it was no longer needed")
        else:
            _post(context, repo, action, body, reply)

    def take_back(self, context: ActionContext, repo: Repo, action: Action) -> None:
        """If the forge shows this text, gives the comment its last one again, or deletes it if it had none."""
        number, own = action.number, _find_own_comment(context, repo, action.number)
        if not (own and own.id and own.body.strip() == f"{MARKER}\n{self.markdown}"):
            wait_out_last_try(context, action)
            return
        with context.database.reading() as db:
            # What was posted, and is taken back all the same, is a question that nobody needs to answer any more.
            posted = [] if action.status == "done" else actions.posted_comments(db, repo, number)
        if posted and posted[-1].content:
            _edit(context, repo, number, own.id, f"{MARKER}\n{posted[-1].content}")
        else:
            with context.database.writing() as db:
                replies.put_aside(db, repo, number, own.id)
            context.forge(repo).delete_comment(repo.path, number, own.id)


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


def require_wanted(db: Connection, repo: Repo, action: Action) -> None:
    """The last check before a new comment, as deleting one does not take back the notifications."""
    if not ((current := actions.find(db, repo, action.id)) and current.status == "pending"):
        raise RuledOutError("it was dropped meanwhile")


def wait_out_last_try(context: ActionContext, action: Action) -> None:
    if action.tried_at and (left := action.tried_at + IN_DOUBT - context.clock.now()) > timedelta():
        raise NotYetError(MAY_STILL_ARRIVE, left.total_seconds())


def _delete_question(context: ActionContext, repo: Repo, reply: Reply) -> Reply | None:
    """Deletes the question, so that its answer is posted anew."""
    forge, number, question_id = context.forge(repo), reply.number, reply.replaced_id or reply.forge_id
    if question_id and not reply.replaced_id:
        stands = any(comment.id == question_id for comment in forge.thread(repo.path, number))
        with context.database.writing() as db:
            if stands:
                replies.put_aside(db, repo, number, question_id)
            else:
                replies.change(db, repo, number, deleted=True)
        if not stands:
            raise RuledOutError(DELETED)
    if question_id:
        forge.delete_comment(repo.path, number, question_id)
    with context.database.reading() as db:
        return replies.find(db, repo, number)


def _wait_for_room(context: ActionContext, repo: Repo, action: Action) -> None:
    """A first comment past the hourly cap waits until the oldest of that hour no longer counts."""
    now, cap = context.clock.now(), context.config.repo(repo.name).max_comments_per_hour
    with context.database.reading() as db:
        posted = replies.posting_times(db, repo, now - HOUR)
        first_asked_at = actions.comments_on(db, repo, action.number)[0].asked_at
    if len(posted) < cap:
        return
    if not cap or (room_at := posted[cap - 1] + HOUR) > first_asked_at + LONGEST_DELAY:
        raise RuledOutError("the hourly cap left no room for it within 48 hours")
    raise NotYetError("it waits for room under the hourly cap", (room_at - now).total_seconds())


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
            raise UnavailableError(str(error)) from None
        with context.database.writing() as db:
            replies.record(db, repo, number, comment_id, deleted=True)
        raise RuledOutError(DELETED) from None


def _post(context: ActionContext, repo: Repo, action: Action, body: str, reply: Reply | None) -> None:
    number, sent_at = action.number, context.clock.now()
    if reply and reply.in_doubt_until and reply.in_doubt_until > sent_at:
        raise NotYetError(MAY_STILL_ARRIVE, (reply.in_doubt_until - sent_at).total_seconds())
    with context.database.writing() as db:
        require_wanted(db, repo, action)
        if not replies.claim_sending(db, repo, number, reply, sent_at, sent_at + IN_DOUBT):
            raise NotYetError(MAY_STILL_ARRIVE, IN_DOUBT.total_seconds())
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
