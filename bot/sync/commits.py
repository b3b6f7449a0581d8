"""Tells which pull request a commit came from by its message, for cherry-picks and forges that do not say."""

import re

# The subjects that forges write: "Merge pull request #12 from a/b", "!12 Fix it", "Merge pull request 'Fix' (#12) from"
_MERGE = re.compile(r"(?:Merge pull request [#!]|!)(\d{1,9})\b|Merge pull request '.*' \(#(\d{1,9})\)")
# 'Revert "Fix it (#12)" (#15)' came from the last one.
_SQUASH = re.compile(r"\([#!](\d{1,9})\)\s*$")
_TRAILER = re.compile(r"^See merge request:? \S*!(\d{1,9})\s*$", re.MULTILINE)
_CHERRY_PICK = re.compile(r"\(cherry picked from commit ([0-9a-f]{40})\)")
LONGEST_SUBJECT = 500


def change_named_in(message: str) -> int | None:
    subject = message.partition("\n")[0][:LONGEST_SUBJECT]
    found = _MERGE.match(subject) or _SQUASH.search(subject) or _TRAILER.search(message)
    return int(found[found.lastindex or 0]) if found else None


def picked_from(message: str) -> list[str]:
    return _CHERRY_PICK.findall(message)
