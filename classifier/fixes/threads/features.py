"""The features of each comment in a thread: its wording, its position, and how it was received."""

import re
from collections.abc import Sequence
from math import log1p, log2

from classifier.fixes.threads.claims import claims_of, disputes_fix
from classifier.fixes.threads.parsing import INLINE_CODE, LINK, REMEDIES, ParsedComment
from classifier.fixes.threads.replies import by_reporter, replies_to_each, same_author
from classifier.issues import MAINTAINER_ROLES, Issue
from classifier.text.references import Project

Features = dict[str, float]

DOTTED_NUMBER = re.compile(r"\d\.\d")
SELF_WORDS = frozenset({"my", "im", "am"})
TEAM_WORDS = frozenset({"we", "our", "us"})
INSIDER_ROLES = MAINTAINER_ROLES | {"CONTRIBUTOR"}
SHORT_COMMENT = 40
# More of these than this is no more evidence.
ENOUGH_SENTENCES = 3
ENOUGH_LENGTH = 800
ENOUGH_REACTIONS = 20


def features_of(thread: Issue, comments: Sequence[ParsedComment]) -> list[Features]:
    replies = replies_to_each(comments)
    most_reactions = max((comment.raw.reactions for comment in comments), default=0)
    claims_fix = [bool(claims_of(comment, Project())) for comment in comments]
    return [
        _wording(comment)
        | _position(thread, comment, comments[:index], comments[index + 1 :])
        | _reception(thread, replies[index], comments[index + 1 :])
        | _reactions(comment, most_reactions)
        | {"claims_fix": claims_fix[index], "fix_claimed_elsewhere": any(claims_fix) and not claims_fix[index]}
        for index, comment in enumerate(comments)
    ]


def _wording(comment: ParsedComment) -> Features:
    opening = {act for sentence in comment.sentences[:2] for act in sentence.acts}
    inline_code = bool(INLINE_CODE.search(comment.prose))
    words = {word for sentence in comment.sentences for word in sentence.words}
    size = comment.length + len(comment.code)
    return {f"says_{act}": log2(1 + min(count, ENOUGH_SENTENCES)) for act, count in comment.acts.items()} | {
        "remedy": comment.does(*REMEDIES),
        "opens_with_remedy": not opening.isdisjoint(REMEDIES),
        "opens_with_thanks": "thanks" in opening,
        "change_that_worked": comment.does("success") and comment.does("change", "own_fix", "workaround"),
        "about_oneself": not words.isdisjoint(SELF_WORDS),
        "length": _damped_length(size),
        "short": size < SHORT_COMMENT,
        "code_block": bool(comment.code) and not comment.pastes_error,
        "inline_code": inline_code,
        "concrete_advice": comment.does("advice", "command", "workaround", "own_fix")
        and (bool(comment.code) or inline_code),
        "about_the_team": not words.isdisjoint(TEAM_WORDS),
        "pastes_error": comment.pastes_error,
        "link": bool(LINK.search(comment.prose)),
        "version": bool(DOTTED_NUMBER.search(comment.prose)),
    }


def _position(
    thread: Issue, comment: ParsedComment, earlier: Sequence[ParsedComment], later: Sequence[ParsedComment]
) -> Features:
    reporter = by_reporter(thread, comment)
    helper = thread.author is not None and comment.raw.author is not None and not reporter
    reporter_before = [other for other in earlier if by_reporter(thread, other)]
    reporter_after = [other for other in later if by_reporter(thread, other)]
    spoke_before = any(same_author(comment, other) for other in earlier)
    return {
        "thread_open": not thread.is_closed,
        "only": not earlier and not later,
        "last": not later,
        "reporter_is_insider": reporter and comment.raw.author_association in INSIDER_ROLES,
        "reporter_never_replies": thread.author is not None and not reporter and not reporter_after,
        "first": not earlier,
        "comments_before": log1p(len(earlier)),
        "comments_after": log1p(len(later)),
        "maintainer": comment.raw.by_maintainer,
        "reporter": reporter,
        "reporter_solved_it": reporter and comment.does("own_fix", "success") and not comment.does("failure"),
        "reporter_sums_up": reporter and not reporter_after and not comment.does("failure", "question", "me_too"),
        "reporter_goes_on": log1p(len(reporter_after)),
        "reporter_solves_it_later": any(other.does("own_fix") for other in reporter_after),
        "already_settled": any(other.says_it_worked for other in reporter_before),
        "helper": helper,
        "first_helper": helper and len(reporter_before) == len(earlier),
        "latecomer": helper and bool(reporter_before) and not reporter_after and not spoke_before,
        "follows_up": bool(earlier) and same_author(comment, earlier[-1]),
    }


def _reception(thread: Issue, replies: Sequence[ParsedComment], later: Sequence[ParsedComment]) -> Features:
    features: Features = {
        "failure_later": any(map(disputes_fix, later)),
        "pleased_later": any(other.is_pleased for other in later),
    }
    if not replies:
        return features
    from_reporter = [reply for reply in replies if by_reporter(thread, reply)]
    reporter_after = [other for other in later if by_reporter(thread, other)]
    return features | {
        "reply_success": any(reply.says_it_worked for reply in replies),
        "reply_thanks": any(reply.is_pleased and not reply.does("question", "promise") for reply in replies),
        "reply_glad": replies[0].does("glad"),
        "reply_failure": replies[0].does("failure") and not replies[0].does("success"),
        "reply_pastes_error": replies[0].pastes_error,
        "reply_length": _damped_length(replies[0].length),
        "reporter_pleased": any(reply.is_pleased for reply in from_reporter),
        "reporter_asks_no_more": bool(from_reporter) and from_reporter[-1] is reporter_after[-1],
    }


def _reactions(comment: ParsedComment, most: int) -> Features:
    count = comment.raw.reactions
    # A thumbs-up on "same here" or on a wish says "me too", not "this worked".
    if count <= 0 or (comment.does("me_too", "proposal") and not comment.does(*REMEDIES)):
        return {}
    return {"reactions": log1p(min(count, ENOUGH_REACTIONS)), "most_reactions": count == most}


def _damped_length(length: int) -> float:
    return log1p(min(length, ENOUGH_LENGTH) / 100)
