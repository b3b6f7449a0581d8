"""Errors that stand on one line with no frames: an exception in a title or a sentence, or a line of a log."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from classifier.traces.model import BareError

MOST_BARE_ERRORS = 10
LONGEST_MESSAGE = 300

_ENDING = re.compile(
    r"(?:Error|Exception|NotMet|NotFound|Invalid|DoesNotExist|internal compiler error)[`*]{0,2} ?[:：] *"
)
_CLUES = ("Error", "Exception", "NotMet", "NotFound", "Invalid", "DoesNotExist", "compiler error")
_NAME_BEFORE = re.compile(r"[A-Za-z0-9_.]*$")
# Source code that catches an error or declares one, and documentation that lists one
_CODE_BEFORE = re.compile(r"(?:except|class|struct|enum|trait|type|case|catch|raises?|:raises) +$|[(,<] *$")
# "no such column: digest 怎么办", but not a translated "[WinError 2] 系统找不到指定的文件"
_BEFORE_CHINESE_PROSE = re.compile(r"(?:[!-~]++ ){2,}[!-~]++(?=[ ，。；]++[\u4e00-\u9fff])")
_SAYS_NOTHING = re.compile(r":|[`* ]*$|unexpected (?:panic|failure)")

# The colon after a label. A search for one character is many times quicker than one for the labels.
_AFTER_LABEL = re.compile(
    r":(?!:)(?:(?<=rror:)|(?<=RROR:)|(?<=ning:)|(?<=NING:)|(?<=atal:)|(?<=ATAL:)|(?<=anic:)"
    r"|(?<=[\]\d]:)(?= )|(?<=ror :))"
)
# error:   |   fatal error:   |   error[E0308]:   |   error C2039:   |   FutureWarning:
_LABEL = re.compile(
    r"(?<![\w.-])(?:(?i:(?:fatal )?error|fatal|panic|(?P<warning>warning))|(?P<category>[A-Z]\w+Warning))"
    r"(?:\[(?P<code>[\w-]{1,60})\]| (?P<number>[A-Z]{1,4}\d{3,5}))? ?\Z"
)
_LONGEST_LABEL = 80
# What announces an error without a colon, each with a part of it that is quick to look for
_OTHER_LINES = {
    clue: re.compile(rf"{start}(?P<message>{message}[^\n]{{0,{LONGEST_MESSAGE}}})")
    for clue, start, message in (
        ("[ERROR]", r"\[ERROR\][ :]*+", ""),
        (" ERROR ", r"ERROR(?<=[\d\]Z-] ERROR) ++(?:[-|] )?", ""),
        ("ssertion", "", r"[Aa]ssertion\b[^\n]{0,200}?failed"),
        ("Check failed", "", "Check failed"),
        ("Segmentation fault", "", "Segmentation fault"),
        ("undefined ", "", "undefined (?:reference to|symbol)"),
        ("错", "(?:错误|报错) ?[:：] *+", ""),
        ("异常", "异常 ?[:：] *+", ""),
    )
}
# Code or a picture, and no message: error: String,   |   error: int = 0   |   error: %s", e)   |   error: ![](a.png)
_NO_MESSAGE = re.compile(
    r"\W*+(?:[\w.:<>\[\]|&-]++\W*+)?$(?<![^\0-\x7f])|[\w.\[\]| ]+ = |function\b[\w ]*+\(|!\[|<img|https?:|.*[{;]$"
    r"|.*(?:%[sdvw]|\{\w*\})[^\"]*+\"[,)]"
)


# The colon after any name or label that is read here or in `diagnostics`
_AFTER_ANY_LABEL = re.compile(
    r":(?!//)(?:(?<=(?:rror|RROR|ning|NING|atal|ATAL|anic|tMet|ound|alid|xist|d by|ause):)|(?<=xception:)"
    r"|(?<=(?:ror|ion)[` ]:)|(?<=(?:rror|tion)\*\*:)|(?<=\w\]:)(?= )|(?<=[A-Z]\d{4}:)|(?<=[A-Z]\d{3}:))"
)


class PrintedError(NamedTuple):
    # A compiler's code for it, or a warning's category
    code: str
    message: str
    line: str
    is_warning: bool = False


def may_hold_error(text: str) -> bool:
    """A quick test that most texts fail, which spares them every other search for errors."""
    if _AFTER_ANY_LABEL.search(text) or "ERROR" in text or " failed" in text:
        return True
    if "Segmentation" in text or "undefined " in text:
        return True
    return not text.isascii() and any(sign in text for sign in "：错异×▶")


def named_errors(text: str) -> list[BareError]:
    """The first few errors that the text names with a message."""
    if not any(clue in text for clue in _CLUES):
        return []
    errors: dict[BareError, None] = {}
    for ending in _ENDING.finditer(text):
        before = text[max(0, ending.start() - 120) : ending.start()]
        stem = _NAME_BEFORE.search(before)
        assert stem
        name = stem[0].lstrip(".0123456789") + ending[0].rstrip("`*:： ")
        message = text[ending.end() : ending.end() + LONGEST_MESSAGE].partition("\n")[0]
        if before[: stem.start()].endswith("`") and "`" not in ending[0]:
            message = message.partition("`")[0]
        if english := _BEFORE_CHINESE_PROSE.match(message):
            message = english[0]
        # "Error:" alone is a label, and "Error::new" a path.
        is_named = stem[0] or name in ("Exception", "internal compiler error")
        if is_named and not _SAYS_NOTHING.match(message) and not _CODE_BEFORE.search(before[: stem.start()]):
            errors[BareError(name, message.strip())] = None
        if len(errors) == MOST_BARE_ERRORS:
            break
    return list(errors)


def printed_errors(text: str) -> Iterator[PrintedError]:
    """The lines that announce an error or a warning, each from its label on. Warnings come last."""
    warnings = []
    for colon in _AFTER_LABEL.finditer(text):
        if label := _LABEL.search(text, max(0, colon.start() - _LONGEST_LABEL), colon.start()):
            line = _line_from(text, label.start(), colon.end())
            message = line[colon.end() - label.start() :].strip()
            if not is_message(message) or text.startswith("[ERROR:", label.start() - 1):
                continue
            code = label["code"] or label["number"] or label["category"] or ""
            if label["warning"] or label["category"]:
                warnings.append(PrintedError(code, message, line, True))
            else:
                yield PrintedError(code, message, line)
    for clue, pattern in _OTHER_LINES.items():
        for match in pattern.finditer(text) if clue in text else ():
            line = _line_from(text, match.start(), match.start("message"))
            if is_message(message := line[match.start("message") - match.start() :]):
                yield PrintedError("", message, line)
    yield from warnings


def is_message(after_label: str) -> bool:
    return not _NO_MESSAGE.match(after_label)


def _line_from(text: str, start: int, message_start: int) -> str:
    """The rest of the line, or of the inline code that starts here."""
    line = text[start : message_start + LONGEST_MESSAGE].partition("\n")[0].rstrip()
    if text.endswith("`", 0, start) and line.count("`") % 2:
        return line.rpartition("`")[0].rstrip("` ")
    return line.removesuffix("```").rstrip()
