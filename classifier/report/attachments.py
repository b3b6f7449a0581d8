"""What is kept of an attachment's text, and how a misread character is kept out of fingerprints and quotes."""

import re
import string
from bisect import bisect_left
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cache

from classifier.issues import Attachment
from classifier.settings import FrameRules
from classifier.traces import Crash, Reading, mask, read, repair
from classifier.traces.fingerprint import fingerprint_of
from classifier.traces.screenshots import WORD

# In lines
LONGEST_SCREEN, BANNER, AROUND = 100, 20, 2
MOST_DOUBTS_TRIED = 6
FEWEST_QUOTED_WORDS = 2
LEFT_OUT = "…"

# "kiln 2.3.0 starting", "Version: 2.3"
_VERSION = re.compile(r"(?i)\bversion\W{1,3}v?\d|[a-z][ /=]{1,2}v?\d{1,3}\.\d{1,3}\.\d{1,3}(?![.\d])")
# "conv1" and "convl" look alike, and the recogniser may be sure of either.
_LOOKS_TWO_WAYS = re.compile(r"[A-Za-z][01]|[01][A-Za-z]")
_PRIVATE = re.compile(r"<(?:id|path|address)>")
_RUN_OF_LEFT_OUT = re.compile(f"{LEFT_OUT}(?: {LEFT_OUT})+")


def excerpt(text: str) -> str:
    """The lines that hold the text's error, and those of its first that give a version. Empty if it has no error."""
    text = repair.shorten(repair.as_text_report(text)).replace("\0", "")
    lines = text.splitlines()
    is_log, whole = len(lines) > LONGEST_SCREEN, read(text)

    def gist(reading: Reading) -> object:
        if reading.crash:
            return reading.fingerprint, len(reading.crash.trace.frames), is_log or len(reading.traces)
        return [error.key for error in reading.errors[:1] if error.source != "warning"]

    def holds_it(start: int, end: int) -> bool:
        return gist(read("\n".join(lines[start:end]))) == gist(whole)

    if not gist(whole):
        return ""
    start = max(0, bisect_left(range(len(lines)), True, key=lambda start: not holds_it(start, len(lines))) - 1)
    end = bisect_left(range(len(lines)), True, lo=start, key=lambda end: holds_it(start, end))
    banner = [line[:200] for line in lines[: min(BANNER, start)] if _VERSION.search(line)][:AROUND]
    kept = ([*banner, "", *lines[max(0, start - AROUND) : end + AROUND]], lines[start:end])
    return next((it for it in map("\n".join, kept) if gist(read(it)) == gist(whole)), text).strip("\n")


def proofread(attachment: Attachment, known: Container[str], rules: FrameRules) -> Attachment:
    """Correct one doubtful character, if the crash then is a `known` one. A sure character tells two crashes apart."""
    reading = read(attachment.text, rules) if attachment.doubts else Reading()
    if not reading.crash or reading.fingerprint in known:
        return attachment
    counted = {word for part in reading.crash.parts if part.counted for word in WORD.findall(part.value)}
    for word, place in [doubt for doubt in attachment.doubts if doubt[0] in counted][:MOST_DOUBTS_TRIED]:
        for other in _one_edit_from(word, place):
            if fingerprint_of(_corrected(reading.crash, word, other)) in known:
                text = _with_word(attachment.text, word, other)
                if read(text, rules).fingerprint in known:
                    # The fingerprint does not tell the correction's case, so it is no surer to quote.
                    doubts = tuple((other, 0) if it[0] == word else it for it in attachment.doubts)
                    return replace(attachment, text=text, doubts=doubts)
    return attachment


def quotable_error(attachment: Attachment, reading: Reading, shared: str = "") -> str | None:
    """The attachment's error line. From an image, a word that may be misread or may hide a secret is left out.

    What it has `shared` with another report, to the letter, was read rightly.
    """
    line = next((it.line for it in reading.errors if it.line and it.line in attachment.text), None)
    if not (line and attachment.is_image):
        return line
    doubtful, confirmed = {word for word, _ in attachment.doubts}, set(WORD.findall(shared))

    def if_sure(word: re.Match[str]) -> str:
        # Half of a word that was wrapped may be the doubtful one.
        is_doubtful = word[0] in doubtful or any(len(it) > 3 and it in word[0] for it in doubtful)
        return word[0] if word[0] in confirmed or not (is_doubtful or _LOOKS_TWO_WAYS.search(word[0])) else LEFT_OUT

    # One misread character would hide a key or a home folder from the usual redaction.
    words = (LEFT_OUT if _PRIVATE.search(mask(it)) else WORD.sub(if_sure, it) for it in line.split())
    quote = _RUN_OF_LEFT_OUT.sub(LEFT_OUT, " ".join(words))
    return quote if len(WORD.findall(quote)) >= FEWEST_QUOTED_WORDS else None


def _one_edit_from(word: str, place: int) -> Iterator[str]:
    before, doubtful, after = word[:place], word[place : place + 1], word[place + 1 :]
    yield before + after
    if word.isascii():
        for letter in string.ascii_lowercase + string.digits:
            yield from (before + it + after for it in (letter, letter + doubtful, doubtful + letter))
    else:
        yield from _common_chinese()


@cache
def _common_chinese() -> str:
    """The 3,755 characters of GB 2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    return "".join(code.decode("gb2312", "ignore") for code in codes)


def _corrected(crash: Crash, word: str, other: str) -> Crash:
    parts = (replace(part, value=_with_word(part.value, word, other)) for part in crash.parts if part.counted)
    return replace(crash, parts=tuple(parts))


def _with_word(text: str, word: str, other: str) -> str:
    return WORD.sub(lambda found: other if found[0] == word else found[0], text) if word in text else text
