"""Completes what a forge sent, the same way for a sync and for a webhook."""

from collections.abc import Sequence
from contextlib import suppress

from bot.forges.errors import RefusedError
from bot.forges.interface import Forge
from bot.issues.duplicate_links import claimed_original
from bot.issues.records import CommentRecord, IssueRecord
from bot.store.repos import Repo


class Lookups:
    """Asks the forge what its lists and webhooks leave out, and each thing only once."""

    def __init__(self, forge: Forge, repo: Repo) -> None:
        self._forge, self._repo = forge, repo
        self._may_triage: dict[str, bool] = {}

    def add_originals(self, issues: Sequence[IssueRecord]) -> None:
        duplicates = {issue.number: issue for issue in issues if issue.state_reason == "duplicate"}
        for number, original in self._forge.originals(self._repo.path, duplicates).items():
            duplicates[number].duplicate_of = original

    def add_roles(self, comments: Sequence[CommentRecord]) -> None:
        """Some forges give no role. Asking costs a request, so only the authors of duplicate claims are looked up."""
        for comment in comments:
            author = comment.author
            if not author or comment.author_association or comment.mirrored_by is not None:
                continue
            if author not in self._may_triage and claimed_original(comment.body, self._repo.path):
                self._may_triage[author] = False
                with suppress(RefusedError):
                    self._may_triage[author] = self._forge.may_triage(self._repo.path, author)
            if self._may_triage.get(author):
                comment.author_association = "COLLABORATOR"

    def own(self, comments: Sequence[CommentRecord]) -> list[CommentRecord]:
        """Anyone can paste the marker, and the token may be a maintainer's, so it takes both marker and account."""
        marked = [comment for comment in comments if comment.has_marker and comment.mirrored_by is None]
        return [comment for comment in marked if (comment.author or "").casefold() == self._forge.login().casefold()]
