"""GitHub's GraphQL, which ends a query after ten seconds, and reports most errors with the status 200."""

from collections.abc import Callable, Mapping
from typing import Any

from bot.forges.errors import NotFoundError, RateLimitedError, RefusedError, UnavailableError

# Takes a repository and a request's body, and gives the reply's JSON.
Post = Callable[[str, dict[str, Any]], Any]
LASTING_ERRORS = {"FORBIDDEN", "NOT_FOUND", "INSUFFICIENT_SCOPES"}
# A hundred pull requests with their files take longer than GitHub allows.
MOST_AT_ONCE = 50


class GraphQl:
    def __init__(self, post: Post, *, has_token: bool) -> None:
        self._post, self._has_token = post, has_token

    def query(self, repo: str, fields: str) -> dict[str, Any]:
        """Reads fields of the repository. One that the token may not read is null."""
        if not self._has_token:
            # GitHub would answer that the quota is used up, and it would never come back.
            raise RefusedError("GitHub's GraphQL needs a token")
        owner, name = repo.split("/", 1)
        query = f"query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ {fields} }} }}"
        reply = self._post(repo, {"query": query, "variables": {"owner": owner, "name": name}})
        found, errors = (reply.get("data") or {}).get("repository"), reply.get("errors") or []
        # An error with a code is about the query itself, as when an older Enterprise Server lacks a field.
        passing = [
            it for it in errors if it.get("type") not in LASTING_ERRORS and "code" not in it.get("extensions", {})
        ]
        if passing or not (found or errors):
            raise UnavailableError(f"GitHub's GraphQL failed: {passing[0].get('message') if passing else 'no data'}")
        if not found:
            raise RefusedError(f"GitHub's GraphQL refused: {errors[0].get('message')}")
        return dict(found)

    def each(self, repo: str, fields: Mapping[int, str], at_once: int = MOST_AT_ONCE) -> dict[int, Any]:
        """Reads one field for each number, in batches that shrink until GitHub manages them.

        What it does not manage even alone is left out, and so is everything if the token may not ask.
        """
        found: dict[int, Any] = {}
        for start in range(0, len(fields), at_once):
            batch = dict(list(fields.items())[start : start + at_once])
            try:
                reply = self.query(repo, " ".join(f"n{number}: {field}" for number, field in batch.items()))
                found |= {number: reply[f"n{number}"] for number in batch if reply.get(f"n{number}")}
            except (NotFoundError, RefusedError):
                break
            except RateLimitedError:
                raise
            except UnavailableError:
                if len(batch) > 1:
                    found |= self.each(repo, batch, (len(batch) + 1) // 2)
                else:
                    # This raises in an outage, which must not pass for an item that is too large.
                    self.query(repo, "id")
        return found


def nodes(connection: dict[str, Any] | None) -> list[Any]:
    return [node for node in (connection or {}).get("nodes") or () if node]
