"""Completes what a forge sent, the same way for a sync and for a webhook."""

from collections.abc import Sequence
from contextlib import suppress

from bot.forges.errors import RefusedError
from bot.forges.interface import Forge
from bot.issues.duplicate_links import claimed_original
from bot.issues.records import CommentRecord, IssueRecord, Post
from bot.store.repos import Repo
from classifier.issues import MAINTAINER_ROLES


class Lookups:
    """Asks the forge what its lists and webhooks leave out, and each thing only once."""

    def __init__(self, forge: Forge, repo: Repo) -> None:
        self._forge, self._repo = forge, repo
        self._may_triage: dict[str, bool] = {}

    def add_originals(self, issues: Sequence[IssueRecord]) -> None:
        duplicates = {issue.number: issue for issue in issues if issue.state_reason == "duplicate"}
        for number, original in self._forge.originals(self._repo.path, duplicates).items():
            duplicates[number].duplicate_of = original

    def add_roles(self, posts: Sequence[Post]) -> None:
        """Marks the project's members. Only GitHub gives a role, and it hides an organisation's private members."""
        for post in posts:
            is_unmarked = post.author_association not in MAINTAINER_ROLES and post.mirrored_by is None
            # With no token, some forges list no members.
            with suppress(RefusedError):
                if is_unmarked and post.author and self._is_maintainer(post.author, post):
                    post.author_association = "COLLABORATOR"

    def own(self, comments: Sequence[CommentRecord]) -> list[CommentRecord]:
        """Picks the bot's comments, by marker and account: anyone can paste the one, and a person may use the other."""
        marked = [comment for comment in comments if comment.is_standing]
        return [comment for comment in marked if (comment.author or "").casefold() == self._forge.login().casefold()]

    def _is_maintainer(self, author: str, post: Post) -> bool:
        """Looks in the list of members. That can be incomplete, so a duplicate claim is worth a request of its own."""
        if self._forge.is_member(self._repo.path, author):
            return True
        is_claim = isinstance(post, CommentRecord) and claimed_original(post.body, self._repo.path)
        if is_claim and author not in self._may_triage:
            try:
                self._may_triage[author] = self._forge.may_triage(self._repo.path, author)
            except RefusedError:
                self._may_triage[author] = False
        return self._may_triage.get(author, False)
