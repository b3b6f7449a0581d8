"""Errors that are named without frames, in a title or a sentence."""

import re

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


def bare_errors(text: str) -> list[BareError]:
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
