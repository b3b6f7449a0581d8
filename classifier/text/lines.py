"""The lines of a report: which are sentences, which are errors, and which could be a template's."""

import re
from collections.abc import Iterable

HEAD_LENGTH = 9000
TAIL_LENGTH = 3000
LONGEST_LINE = 1500
MOST_SYMBOLS_IN_A_SENTENCE = 0.06

# "error[E0308]: mismatched types", "KeyError: 'id'", "thread 'main' panicked at", "Assertion `n > 0' failed"
_ERROR = re.compile(
    r"(?:[Ee]rror|ERROR|Exception|[Ww]arning|[Ff]atal|FATAL|panic|错误|报错|异常)(?:\[\w{1,12}\])? ?[:：] ?\S"
    r"|(?:panicked|failed) at |[Aa]ssertion.{0,200}failed|Check failed|Segmentation fault"
    r"|undefined (?:reference|symbol)"
)
# "`load()`" within a sentence
_INLINE_CODE = re.compile(r"`[^`]{1,80}`")
_SYMBOL = re.compile(r"[=(){}\[\]<>;:_/\\|&$*#@]")
_DIGITS = re.compile(r"\d+")
# "- [x] I have searched" and "- [ ] I have searched" are one line of a template
_TICK = re.compile(r"\[[x ]\]")


def lines_of(text: str) -> list[str]:
    """Lines that are not blank. Of a very long text, only the head and the tail are read."""
    if len(text) > HEAD_LENGTH + TAIL_LENGTH:
        text = f"{text[:HEAD_LENGTH]}\n{text[-TAIL_LENGTH:]}"
    return [line[:LONGEST_LINE] for line in map(str.strip, text.splitlines()) if line]


def template_form(line: str) -> str:
    """A line without what reporters change when they fill it in."""
    return _TICK.sub("", _DIGITS.sub("0", line.lower()))


def error_in(line: str) -> str | None:
    """The line from the word that announces an error, leaving out the path or timestamp before it."""
    found = _ERROR.search(line)
    return line[line.rfind(" ", 0, found.start()) + 1 :] if found else None


def is_sentence(line: str) -> bool:
    """Judged by the characters, as much pasted code has no fence."""
    plain = _INLINE_CODE.sub("", line)
    return len(_SYMBOL.findall(plain)) < MOST_SYMBOLS_IN_A_SENTENCE * len(plain)


def quoted(sentences: Iterable[str]) -> list[str]:
    return [code for sentence in sentences for code in _INLINE_CODE.findall(sentence)]
