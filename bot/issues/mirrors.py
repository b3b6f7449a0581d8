"""A mirror posts every issue from one account, and names the real reporter on the first line."""

import re

# Created by: user-17        *Created by: @user-17*        **Created by:** user-17
CREATED_BY = re.compile(
    r"\s{0,20}[*_]{0,2}Created by[:：][*_]{0,2}[ \t]{0,4}@?([^\s*]{1,80}?)[*_]{0,2}[ \t]{0,20}(?:\r?\n|\Z)", re.I
)


def split_reporter(text: str) -> tuple[str | None, str]:
    """The reporter that the first line names, if it does, and the text without that line."""
    line = CREATED_BY.match(text)
    return (line[1], text[line.end() :].lstrip("\r\n")) if line else (None, text)
