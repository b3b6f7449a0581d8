"""The calls that GitHub's REST API has in common with those that copied it: Gitea's and GitCode's."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from bot.forges.connection import ForgeConnection, checking_reply
from bot.forges.errors import NotFoundError
from bot.forges.http import JsonApi
from bot.forges.interface import Votes
from bot.forges.members import MemberCache


class RestForge(ABC):
    """A subclass overrides what its forge does differently, and adds the rest of `Forge`."""

    def __init__(self, connection: ForgeConnection) -> None:
        self._members = MemberCache(self._list_members, connection.clock)
        self._login: str | None = None

    @checking_reply()
    def login(self) -> str:
        self._login = self._login or self._ask_login()
        return self._login

    def is_member(self, repo: str, login: str) -> bool:
        return self._members.includes(repo, login)

    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        return {}

    @checking_reply()
    def post_comment(self, repo: str, number: int, body: str) -> str:
        return str(self._call("POST", repo, f"/issues/{number}/comments", body={"body": body})["id"])

    def edit_comment(self, repo: str, number: int, comment_id: str, body: str) -> None:
        self._call("PATCH", repo, comment_path(comment_id), body={"body": body})

    def delete_comment(self, repo: str, number: int, comment_id: str) -> None:
        with suppress(NotFoundError):
            self._call("DELETE", repo, comment_path(comment_id))

    def reopen(self, repo: str, number: int) -> None:
        self._change_issue(repo, number, state="open")

    def assign(self, repo: str, number: int, logins: Sequence[str]) -> None:
        self._change_issue(repo, number, assignees=list(logins))

    def react(self, repo: str, number: int, comment_id: str, succeeded: bool) -> None:
        reaction = {"content": "+1" if succeeded else "confused"}
        self._call("POST", repo, f"{comment_path(comment_id)}/reactions", body=reaction)

    def add_label(self, repo: str, number: int, name: str) -> None:
        self._call("POST", repo, f"/issues/{number}/labels", body={"labels": [name]})

    def remove_label(self, repo: str, number: int, name: str) -> None:
        with suppress(NotFoundError):
            self._call("DELETE", repo, f"/issues/{number}/labels/{quote(name, safe='')}")

    def _reactions(self, repo: str, comment_id: str) -> Votes:
        given = self._call("GET", repo, f"{comment_path(comment_id)}/reactions") or ()
        return Votes.given([(it["content"], (it.get("user") or {}).get("login")) for it in given])

    def _change_issue(self, repo: str, number: int, **fields: Any) -> Any:
        return self._call("PATCH", repo, f"/issues/{number}", body=fields)

    def _permission(self, repo: str, login: str) -> dict[str, Any]:
        """Empty for an outsider."""
        try:
            return dict(self._call("GET", repo, f"/collaborators/{quote(login, safe='')}/permission"))
        except NotFoundError:
            return {}

    def _read_history(self, repo: str, path: str, query: dict[str, Any]) -> Any:
        return self._call("GET", repo, path, query, for_history=True)

    @abstractmethod
    def _call(
        self, verb: str, repo: str, path: str, query: Any = None, body: Any = None, *, for_history: bool = False
    ) -> Any:
        """Send one request to a path under the repository, and return the reply's JSON."""

    @abstractmethod
    def _ask_login(self) -> str: ...

    @abstractmethod
    def _list_members(self, repo: str) -> list[str]: ...


class TokenRestForge(RestForge):
    """One that is reached with a plain token, and whose lists are read by page number until a page is empty."""

    def __init__(self, connection: ForgeConnection, api: JsonApi) -> None:
        super().__init__(connection)
        self._api = api

    def _call(
        self, verb: str, repo: str, path: str, query: Any = None, body: Any = None, *, for_history: bool = False
    ) -> Any:
        return self._api.request(verb, f"/repos/{repo}{path}", query, body, for_history=for_history)

    def _ask_login(self) -> str:
        return str(self._api.request("GET", "/user")["login"])

    def _history(self, repo: str, path: str, query: dict[str, Any], cursor: str | None) -> tuple[list[Any], str | None]:
        page = int(cursor or 1)
        items = self._read_history(repo, path, query | {"page": page})
        return items, str(page + 1) if items else None


def comment_path(comment_id: str) -> str:
    return f"/issues/comments/{quote(comment_id, safe='')}"


def number_in_issue_url(comment: dict[str, Any]) -> Any:
    return comment["issue_url"].rpartition("/")[2]
