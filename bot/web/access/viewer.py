"""Who is asking, and what they may see and do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.store.access import Token
from bot.store.repos import Repo
from classifier.patterns import matches_any


class RefusedError(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Viewer:
    name: str
    # A token's limits. None is every repository.
    repos: list[str] | None = None
    read_only: bool = False
    # For a person who signed in through a forge, their role in each repository that they are a member of.
    roles: Mapping[str, str] | None = None
    # As ORGANISATION/TEAM. They give no rights, and only tell which issues are this person's.
    teams: Sequence[str] = ()

    @classmethod
    def holding(cls, token: Token) -> "Viewer":
        return cls(token.name, token.repos, bool(token.read_only), teams=token.teams or ())

    @property
    def sees_everything(self) -> bool:
        return self.roles is None and self.repos is None

    def may_see(self, repo: Repo) -> bool:
        if self.roles is not None:
            return repo.name in self.roles or repo.private is False
        return self.repos is None or matches_any(repo.name, self.repos)

    def may_triage(self, repo: Repo) -> bool:
        if self.roles is not None:
            return self.roles.get(repo.name) == "triage"
        return not self.read_only and self.may_see(repo)
