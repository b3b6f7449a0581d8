"""The lines of a report: which are sentences, and which could be a template's."""

import re

HEAD_LENGTH = 9000
TAIL_LENGTH = 3000
LONGEST_LINE = 1500
MOST_SYMBOLS_IN_A_SENTENCE = 0.06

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


def is_sentence(line: str) -> bool:
    """Judged by the characters, as much pasted code has no fence."""
    plain = _INLINE_CODE.sub("", line)
    return len(_SYMBOL.findall(plain)) < MOST_SYMBOLS_IN_A_SENTENCE * len(plain)
