"""Posts a comment that a maintainer has ordered. It stands beside the bot's own, and is never edited."""

from bot.actions.comment import require_wanted, wait_out_last_try
from bot.actions.handler import ActionContext, Handler, Wording
from bot.issues.records import SIGNED_MARKER, CommentRecord
from bot.store import actions, comments, issues
from bot.store.actions import REPLY, Action
from bot.store.repos import Repo


class SignedComment(Handler):
    kind = REPLY
    to_take_back = "the reply"
    markdown: str

    def wording(self) -> Wording:
        return Wording("Replied", "Reply", markdown=self.markdown)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        comment_id, body = self._find(context, repo, action), f"{SIGNED_MARKER}\n{self.markdown}"
        if comment_id is None:
            with context.database.reading() as db:
                require_wanted(db, repo, action)
            comment_id = context.forge(repo).post_comment(repo.path, action.number, body)
        with context.database.writing() as db:
            actions.set_forge_id(db, action, comment_id)
            comments.forget(db, repo, action.number, comment_id)
            # Not every forge sends a webhook for the bot's own comment.
            posted = CommentRecord(id=comment_id, issue=action.number, body=body, created_at=context.clock.now())
            issues.mark_changed(db, repo, comments.save(db, repo, [posted]))

    def take_back(self, context: ActionContext, repo: Repo, action: Action) -> None:
        if comment_id := self._find(context, repo, action):
            context.forge(repo).delete_comment(repo.path, action.number, comment_id)
            with context.database.writing() as db:
                comments.purge(db, repo, action.number, CommentRecord(id=comment_id))
                issues.mark_changed(db, repo, [action.number])

    def _find(self, context: ActionContext, repo: Repo, action: Action) -> str | None:
        """Returns the comment's id, if an earlier try has posted it."""
        if action.forge_id or not action.tried_at:
            return action.forge_id
        with context.database.reading() as db:
            of_others = {other.forge_id for other in actions.on_issue(db, repo, action.number)}
        forge = context.forge(repo)
        for comment in forge.thread(repo.path, action.number):
            is_same = comment.body.strip().removeprefix(SIGNED_MARKER).strip() == self.markdown
            if (
                is_same
                and comment.id not in of_others
                and (comment.author or "").casefold() == forge.login().casefold()
            ):
                return comment.id
        wait_out_last_try(context, action)
        return None
