"""Caches each repository's list of members, which every issue and comment is checked against."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from bot.base.clock import Clock
from bot.forges.connection import checking_reply
from bot.forges.errors import BadTokenError, NotFoundError, RefusedError, UnavailableError

KEPT_FOR = timedelta(hours=1)


class MemberCache:
    def __init__(self, list_members: Callable[[str], Iterable[str]], clock: Clock) -> None:
        self._list_members, self._clock = list_members, clock
        self._cached: dict[str, tuple[frozenset[str], datetime]] = {}

    def includes(self, repo: str, login: str) -> bool:
        members, expiry = self._cached.get(repo, (None, None))
        if members is None or expiry is None or expiry <= self._clock.now():
            members = self._read(repo, members)
            self._cached[repo] = members, self._clock.now() + KEPT_FOR
        return login.casefold() in members

    def _read(self, repo: str, previous: frozenset[str] | None) -> frozenset[str]:
        """Reads the list. It is empty if the token may not see it, and stays as it was during an outage."""
        try:
            with checking_reply():
                return frozenset(login.casefold() for login in self._list_members(repo))
        except (UnavailableError, BadTokenError):
            if previous is None:
                raise
            return previous
        except (NotFoundError, RefusedError):
            return frozenset()
