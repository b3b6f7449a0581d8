"""Reads what a pull request says of other numbers: what it closes, mentions, reverts or backports."""

import re
from collections.abc import Iterator

# Links stand at the start or the end of a description, around its logs.
LONGEST_TEXT = 20_000
MOST_LINKS = 50

# #12        octo/widgets#12        !12        https://example.org/octo/widgets/-/issues/12
_LINK = re.compile(
    r"(?:https?://[^\s/]{1,100}/(?P<in_url>[\w.-]{1,100}(?:/[\w.-]{1,100}){1,5}?)(?:/-)?"
    r"/(?:issues|work_items|pulls?|merge_requests)/|(?<![\w/.&-])(?P<path>[\w.-]{1,100}/[\w.-]{1,100})?(?:#|(?P<mr>!)))"
    r"(?P<number>\d{1,9})\b",
    re.ASCII,
)
# A template's "<!-- e.g. Fixes #123 -->", a fenced block, and a bot's copy of another project's release notes
_NOT_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|<blockquote>.*?(?:</blockquote>|\Z)", re.S)
# [#12](https://...)
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]{1,100}\]\(([^()\s]{1,300})\)")
# "Fixes", "closed:", "**Resolves** issue", "修复"
_CLOSING = re.compile(
    r"(?:\b(?:fix(?:e[sd]|ing)?|clos(?:e[sd]?|ing)|resolv(?:e[sd]?|ing))(?: (?:the )?(?:issue|bug)s?)?"
    r"|修复了?|解决了?|关闭)[\s:：*(-]{0,6}\Z",
    re.I | re.ASCII,
)
# "does not fix", "partially fixes", "未修复"
_HEDGE = re.compile(r"(?:\b(?:not|never|partially|partly|may|might)|n['’]t|未|不|没有|部分) ?(?:\w{1,12} )?\Z", re.I)
# "Reverts", "This reverts PR", 'Revert "Cache the rows ('
_REVERTING = re.compile(
    r'(?:\A|[\n.] ?|\bthis (?:pr )?)revert(?:s|ing| of)?:?(?: pr| (?:pull|merge) request| ".{0,200}\(| ) ?\Z', re.I
)
# "Backport of", "Backport PR", "Cherry-pick of", "Backports"
_BACKPORTING = re.compile(r"\b(?:back-?port|cherry[- ]?pick)(?:s|ed)?(?: of| from)?(?: pr| pull request)?:? ?\Z", re.I)
# "Fixes #1, #2 and #3"
_LIST_GAP = re.compile(r"[ ,，、&]{0,4}(?:and |和)? ?")
_LOOK_BACK = 220


def closed_by(title: str, body: str, repo_path: str) -> list[int]:
    """List the issues that closing words name. `repo_path` is OWNER/NAME, or anything else if that is unknown."""
    return _after(_CLOSING, title, body, repo_path)


def reverted_by(title: str, body: str, repo_path: str) -> list[int]:
    return _after(_REVERTING, title, body, repo_path)


def backported_by(title: str, body: str, repo_path: str) -> list[int]:
    return _after(_BACKPORTING, title, body, repo_path)


def mentioned_in(title: str, body: str, repo_path: str) -> list[int]:
    links = (link for text in (title, body) for link in _LINK.finditer(_prose(text)))
    return _distinct(int(link["number"]) for link in links if _is_ours(link, repo_path))


def _after(words: re.Pattern[str], title: str, body: str, repo_path: str) -> list[int]:
    return _distinct(number for text in (title, body) for number in _numbers_after(words, _prose(text), repo_path))


def _numbers_after(words: re.Pattern[str], text: str, repo_path: str) -> Iterator[int]:
    end, applies = 0, False
    for link in _LINK.finditer(text):
        before = text[max(end, link.start() - _LOOK_BACK) : link.start()]
        if not (applies and _LIST_GAP.fullmatch(before)):
            said = words.search(before)
            applies = said is not None and not _HEDGE.search(before[: said.start()])
        end = link.end()
        # "!12" is a merge request, which closing words cannot close.
        if applies and _is_ours(link, repo_path) and not (link["mr"] and words is _CLOSING):
            yield int(link["number"])


def _is_ours(link: re.Match[str], repo_path: str) -> bool:
    path = link["in_url"] or link["path"]
    return not path or "/" not in repo_path or path.lower() == repo_path.lower()


def _prose(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        text = f"{text[: LONGEST_TEXT // 2]}\n{text[-LONGEST_TEXT // 2 :]}"
    return _MARKDOWN_LINK.sub(r"\1", _NOT_PROSE.sub("\n", text))


def _distinct(numbers: Iterator[int]) -> list[int]:
    return list(dict.fromkeys(numbers))[:MOST_LINKS]
