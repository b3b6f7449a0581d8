"""A mirror copies issues and comments from one account, and names each one's real author on its first line.

Anyone can type that line. So it counts on a comment only if the account copied the issue too, is an app or a
maintainer, or is one of `mirror_accounts`. Whoever files an issue may credit it to someone else.
"""

import re
from collections.abc import Mapping

# Created by: user-17        *Created by: @user-17*        **Created by:** user-17
CREATED_BY = re.compile(
    r"\s{0,20}[*_]{0,2}Created by[:：][*_]{0,2}[ \t]{0,4}@?([^\s*]{1,80}?)[*_]{0,2}[ \t]{0,20}(?:\r?\n|\Z)", re.I
)
# More than a stranger could file without being noticed.
FEWEST_COPIED_ISSUES = 20


def split_reporter(text: str) -> tuple[str | None, str]:
    """Returns the author that the first line names, if it does, and the text without that line."""
    line = CREATED_BY.match(text)
    return (line[1], text[line.end() :].lstrip("\r\n")) if line else (None, text)


def mirror_accounts(issues_by_mirror: Mapping[str | None, int]) -> set[str]:
    """Picks the accounts that copied many of a repository's issues, or most. The key None counts all others."""
    enough = min(FEWEST_COPIED_ISSUES, sum(issues_by_mirror.values()) // 2 + 1)
    return {account for account, count in issues_by_mirror.items() if account and count >= enough}
