"""The crash or the error line that two reports share, if it sets them apart from the tracker's other issues."""

import re

from classifier.answers import Evidence
from classifier.duplicates.generic_errors import is_built_in, is_commonplace, is_environmental, specific_words
from classifier.duplicates.index import Index
from classifier.duplicates.profile import crash_keys, error_bag, error_text
from classifier.evidence.passage import shared_stretches
from classifier.evidence.report import Report
from classifier.text.filler import FILLER
from classifier.text.terms import terms_of
from classifier.traces import Reading, mask

# What a part of an error must hold, where the rest and the fingerprint differ.
FEWEST_SPECIFIC_WORDS = 3
LONGEST_ERROR_LINE = 160

# "KeyError: ", "error[E0308]: ", after which a message starts
_MESSAGE_START = re.compile(r"(?:^|[:：])\W*$")
# The "')" after the last word of "f('a')"
_CLOSING_MARKS = re.compile(r"[)\]}>'\"`?!]*")
# "https://data.example.org/a.zip", "HTTPSConnectionPool(host='data.example.org', port=443)"
_HOST = re.compile(r"(?:://(?:[^\s/@]{1,80}@)?|host=')((?:[\w-]{1,63}\.){1,5}[a-z]{2,24})\b")
# "... Please see https://example.org/help", from where on a message gives advice
_ADVICE = re.compile(r"(?i)\b(?:see|please|visit|refer|report|more info\w*)\s")


def shared_error(index: Index, ours: Report, theirs: Report, times_reported: int, *, is_one_bug: bool) -> Evidence:
    """The evidence of two reports' errors, which has no words yet.

    Issues with the same fingerprint do not make an error commonplace. Nor do those with the same message, if it
    `is_one_bug` that many people meet, and whose reports nobody has linked.
    """
    reading = ours.readings[0]
    twin = next((r for r in theirs.readings if r.fingerprint and r.fingerprint == reading.fingerprint), None)
    other = twin or theirs.readings[0]
    keys = crash_keys(reading, ours.errors)
    same_message = is_one_bug and "error" in keys and keys["error"] == crash_keys(other, theirs.errors).get("error")
    shared_keys = [keys[name] for name, is_shared in (("fingerprint", twin), ("error", same_message)) if is_shared]
    related = times_reported + int(index.views["crash"].frequency(terms_of(shared_keys)).max(initial=0))

    def in_both(text: str | None) -> str | None:
        return text if text and text in ours.posted and text in theirs.posted else None

    errors = [error for error in _main_errors(ours, other) if not is_environmental(error)]
    quotations = filter(
        None, (_quotation(error, ours, theirs, 1 if twin else FEWEST_SPECIFIC_WORDS) for error in errors)
    )
    line = next((q for q in quotations if not is_commonplace(index, "errors", error_bag([q]).terms, related)), None)
    both_raised = _exceptions(reading) & _exceptions(other)
    exceptions = [name for error in errors if (name := error.partition(":")[0]) in both_raised and in_both(name)]

    culprit = reading.crash.culprit if reading.crash and errors and not _causes_differ(reading, other) else None
    if culprit and "frame" in keys and (function := in_both(culprit.function)):
        same_place = twin or (line and keys["frame"] == crash_keys(other, ()).get("frame"))
        is_named = specific_words(re.split(r"[.:]", function)[-1])
        if same_place and is_named and not is_commonplace(index, "crash", terms_of([keys["frame"]]), related):
            file = in_both(re.split(r"[\\/]", culprit.file or "")[-1])
            return Evidence(twin is not None, next(iter(exceptions), None), function, file, line)
    exception = next((name for name in exceptions if not is_built_in(name)), None)
    return Evidence(twin is not None, exception, error_line=line)


def shared_hosts(ours: Report, theirs: Report) -> tuple[str, ...]:
    """The server that both reports' main errors failed to fetch from. It is a cause, however many issues name it."""
    raised = _main_errors(ours, theirs.readings[0]), _main_errors(theirs, ours.readings[0])
    our_hosts, their_hosts = ([h for e in errors for h in _HOST.findall(_ADVICE.split(e)[0])] for errors in raised)
    return tuple(host for host in our_hosts if host in their_hosts and host in ours.posted and host in theirs.posted)[
        :1
    ]


def _main_errors(ours: Report, other: Reading) -> list[str]:
    """A crash's root cause and then its final exception, unless that only wraps different causes.

    What else was printed along the way counts only in a report with no crash.
    """
    reading = ours.readings[0]
    if not (crash := reading.crash):
        return list(ours.errors)
    raised = [crash.root_cause] if _causes_differ(reading, other) else [crash.root_cause, crash.trace]
    return [error_text(error) for error in raised if error]


def _causes_differ(ours: Reading, theirs: Reading) -> bool:
    causes = {crash_keys(reading, ()).get("cause") for reading in (ours, theirs)}
    return None not in causes and len(causes) > 1 and ours.fingerprint != theirs.fingerprint


def _exceptions(reading: Reading) -> set[str]:
    raised = (reading.crash.trace, reading.crash.root_cause) if reading.crash else reading.bare_errors
    return {error.type.rpartition(".")[2] for error in raised if error and error.type}


def _quotation(error: str, ours: Report, theirs: Report, fewest_words: int) -> str | None:
    """The start of an error's message, as far as both reports hold it, if that is specific enough."""
    line = error.partition("\n")[0]
    whole = specific_words(mask(line))
    for start, end in shared_stretches(line[:LONGEST_ERROR_LINE], ours.posted, theirs.posted):
        if _MESSAGE_START.search(line[:start]):
            part = _ended(line, start, end)
            shared = specific_words(mask(part))
            if shared and (len(shared) >= fewest_words or shared == whole):
                return part
    return None


def _ended(line: str, start: int, end: int) -> str:
    """A stretch of a line with its closing quotes, and without half a path, an open bracket or a last stop word."""
    end += len(closing[0]) if (closing := _CLOSING_MARKS.match(line, end)) else 0
    if not any(map(str.isalnum, line[end:])):
        return line[start:end]
    words = line[start:end].split()
    if any(map(str.isalnum, line[end:].partition(" ")[0])):
        words.pop()
    while words and (words[-1].lower() in FILLER or _has_open_bracket(" ".join(words))):
        words.pop()
    return " ".join(words).rstrip(",:;")


def _has_open_bracket(text: str) -> bool:
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
