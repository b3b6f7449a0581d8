"""GitHub for a workflow's run, which shares no database with the runs before it or beside it."""

from bot.forges.connection import ForgeConnection
from bot.forges.errors import RefusedError
from bot.forges.github.client import GitHub
from bot.issues.records import MARKER


class WorkflowGitHub(GitHub):
    """Posts only on the run's own issue, and looks in its thread for an earlier comment first."""

    def __init__(self, connection: ForgeConnection, number: int | None) -> None:
        super().__init__(connection)
        self._number = number

    def post_comment(self, repo: str, number: int, body: str) -> str:
        if number != self._number:
            raise RefusedError("It is left to the issue's own run")
        if not body.startswith(MARKER):
            return super().post_comment(repo, number, body)
        if earlier := self.own_comment_ids(repo, number):
            self.edit_comment(repo, number, earlier[0], body)
            return earlier[0]
        posted = super().post_comment(repo, number, body)
        # Runs that posted at the same moment all agree that the oldest comment stays.
        oldest, *later = self.own_comment_ids(repo, number) or [posted]
        for comment_id in later:
            self.delete_comment(repo, number, comment_id)
        return oldest

    def own_comment_ids(self, repo: str, number: int) -> list[str]:
        """Lists the bot's standing comments on the issue, oldest first."""
        marked = (comment for comment in self.thread(repo, number) if comment.is_standing)
        login = self.login().casefold()
        return [comment.id for comment in marked if comment.id and (comment.author or "").casefold() == login]
