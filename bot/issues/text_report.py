"""Reads one issue saved as plain text, often copied straight off a web page."""

import re

from bot.issues.records import IssueRecord, split_reporter

NO_NUMBER = 0
LONGEST_TITLE = 200
# A page's banner and the title can stand above a mirror's "Created by:" line.
MOST_LINES_ABOVE_REPORTER = 3
# Traceback (most recent call last):        File "a.py", line 3        panic: boom        ```
TRACE_START = re.compile(
    r"most recent call|File \".{1,300}\", line \d|^(?:```|~~~|Fatal Python error|panic:|goroutine \d"
    r"|Exception in thread|thread '.{0,100} panicked|Unhandled exception\.|#\d+ {1,3}0x|-{10})"
)
SENTENCE_BREAK = re.compile(r"[a-z][.!?] {1,2}[A-Z]|[。！？].")


def read_report(text: str) -> IssueRecord:
    lines = text.strip().splitlines()
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for rank, index in enumerate(filled[: MOST_LINES_ABOVE_REPORTER + 1]):
        if split_reporter(lines[index])[0]:
            title = lines[filled[rank - 1]] if rank else ""
            if not title or _is_title(title):
                return _issue(title, lines[index:])
    if lines and _is_title(lines[0]) and not _frames_follow(lines):
        return _issue(lines[0], lines[1:])
    return _issue("", lines)


def _is_title(line: str) -> bool:
    is_paragraph = len(line) > LONGEST_TITLE or len(SENTENCE_BREAK.findall(line)) > 1
    return not is_paragraph and not TRACE_START.search(line.strip())


def _frames_follow(lines: list[str]) -> bool:
    """Whether the first line is a trace's error, as Java, JavaScript, .NET and Ruby print it above the frames."""
    return len(lines) > 1 and re.match(r"\s+(?:at|from) \S", lines[1]) is not None


def _issue(title: str, body: list[str]) -> IssueRecord:
    """Whoever saved the text has no account, so its "Created by:" line is all that there is to go by."""
    author, text = split_reporter("\n".join(body).strip("\n"))
    return IssueRecord(number=NO_NUMBER, title=title.strip().removeprefix("# "), body=text, author=author)
