"""Turn each comment of a thread into named numbers: what it says, where it stands, and how it was received."""

import re
from collections.abc import Sequence
from math import log1p, log2

from classifier.fixes.reading import INLINE_CODE, LINK, REMEDIES, Reading
from classifier.fixes.replies import by_reporter, replies_to_each, same_author
from classifier.issues import Issue

Cues = dict[str, float]

DOTTED_NUMBER = re.compile(r"\d\.\d")
FIRST_PERSON = frozenset({"my", "im", "am"})
SHORT_COMMENT = 40
# More of these than this is no more evidence.
ENOUGH_SENTENCES = 3
ENOUGH_CHARACTERS = 800
ENOUGH_REACTIONS = 20


def cues_of(thread: Issue, readings: Sequence[Reading]) -> list[Cues]:
    replies = replies_to_each(readings)
    most_reactions = max((reading.comment.reactions for reading in readings), default=0)
    return [
        _wording(reading)
        | _place(thread, reading, readings[:index], readings[index + 1 :])
        | _reception(thread, replies[index], readings[index + 1 :])
        | _reactions(reading.comment.reactions, most_reactions)
        for index, reading in enumerate(readings)
    ]


def _wording(reading: Reading) -> Cues:
    opening = {act for sentence in reading.sentences[:2] for act in sentence.acts}
    size = reading.length + len(reading.code)
    return {f"says_{act}": log2(1 + min(count, ENOUGH_SENTENCES)) for act, count in reading.acts.items()} | {
        "remedy": reading.does(*REMEDIES),
        "opens_with_remedy": not opening.isdisjoint(REMEDIES),
        "opens_with_thanks": "thanks" in opening,
        "change_that_worked": reading.does("success") and reading.does("change", "own_fix", "workaround"),
        "about_oneself": not reading.words.isdisjoint(FIRST_PERSON),
        "length": _damped_length(size),
        "short": size < SHORT_COMMENT,
        "code_block": bool(reading.code) and not reading.pastes_error,
        "inline_code": bool(INLINE_CODE.search(reading.prose)),
        "pastes_error": reading.pastes_error,
        "link": bool(LINK.search(reading.prose)),
        "version": bool(DOTTED_NUMBER.search(reading.prose)),
    }


def _place(thread: Issue, reading: Reading, earlier: Sequence[Reading], later: Sequence[Reading]) -> Cues:
    reporter = by_reporter(thread, reading)
    helper = thread.author is not None and reading.comment.author is not None and not reporter
    reporter_before = [other for other in earlier if by_reporter(thread, other)]
    reporter_after = [other for other in later if by_reporter(thread, other)]
    spoke_before = any(same_author(reading, other) for other in earlier)
    return {
        "thread_open": not thread.is_closed,
        "first": not earlier,
        "comments_before": log1p(len(earlier)),
        "comments_after": log1p(len(later)),
        "maintainer": reading.comment.by_maintainer,
        "reporter": reporter,
        "reporter_solved_it": reporter and reading.does("own_fix", "success") and not reading.does("failure"),
        "reporter_sums_up": reporter and not reporter_after and not reading.does("failure", "question", "me_too"),
        "reporter_goes_on": log1p(len(reporter_after)),
        "reporter_solves_it_later": any(other.does("own_fix") for other in reporter_after),
        "already_settled": any(other.says_it_worked for other in reporter_before),
        "helper": helper,
        "first_helper": helper and len(reporter_before) == len(earlier),
        "latecomer": helper and bool(reporter_before) and not reporter_after and not spoke_before,
        "follows_up": bool(earlier) and same_author(reading, earlier[-1]),
    }


def _reception(thread: Issue, replies: Sequence[Reading], later: Sequence[Reading]) -> Cues:
    cues: Cues = {"failure_later": any(other.does("failure") and not other.does("success") for other in later)}
    if not replies:
        return cues
    from_reporter = [reply for reply in replies if by_reporter(thread, reply)]
    reporter_after = [other for other in later if by_reporter(thread, other)]
    return cues | {
        "reply_success": any(reply.says_it_worked for reply in replies),
        "reply_thanks": any(reply.is_pleased and not reply.does("question", "promise") for reply in replies),
        "reply_glad": replies[0].does("glad"),
        "reply_failure": replies[0].does("failure") and not replies[0].does("success"),
        "reply_pastes_error": replies[0].pastes_error,
        "reply_length": _damped_length(replies[0].length),
        "reporter_pleased": any(reply.is_pleased for reply in from_reporter),
        "reporter_asks_no_more": bool(from_reporter) and from_reporter[-1] is reporter_after[-1],
    }


def _reactions(count: int, most: int) -> Cues:
    return {"reactions": log1p(min(count, ENOUGH_REACTIONS)), "most_reactions": count == most} if count > 0 else {}


def _damped_length(characters: int) -> float:
    return log1p(min(characters, ENOUGH_CHARACTERS) / 100)
