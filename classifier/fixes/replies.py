"""Work out which comment answers which, and who says that a fix worked."""

from collections.abc import Sequence
from typing import Literal

from classifier.fixes.reading import Reading
from classifier.issues import Issue

# A quote is traced to its source by this many of its first characters.
QUOTE_SAMPLE = 30


def by_reporter(thread: Issue, reading: Reading) -> bool:
    return thread.author is not None and reading.comment.author == thread.author


def same_author(one: Reading, other: Reading) -> bool:
    return one.comment.author is not None and one.comment.author == other.comment.author


def replies_to_each(readings: Sequence[Reading]) -> list[list[Reading]]:
    """A comment answers the one that it quotes, or the person whom it mentions, or else whoever spoke last."""
    replies: list[list[Reading]] = [[] for _ in readings]
    for index, reply in enumerate(readings):
        answered = _answered_by(reply, readings[:index])
        if answered is not None:
            replies[answered].append(reply)
    return replies


def confirmer(
    thread: Issue, fix: Reading, replies: Sequence[Reading]
) -> Literal["reporter", "maintainer", "others"] | None:
    """Who says that the fix worked. Thanks alone confirm nothing, and neither does a reply by no known author."""
    witnesses = [reply for reply in replies if reply.comment.author is not None and _confirms(reply)]
    own = [reply for reply in replies if by_reporter(thread, reply)]
    if own and own[-1].does("failure") and not own[-1].does("success"):
        return None
    if any(by_reporter(thread, witness) for witness in witnesses):
        return "reporter"
    if by_reporter(thread, fix) and fix.says_it_worked:
        return "reporter"
    if any(witness.comment.by_maintainer for witness in witnesses):
        return "maintainer"
    return "others" if witnesses else None


def is_refuted(thread: Issue, replies: Sequence[Reading], readings: Sequence[Reading]) -> bool:
    """The reporter's last word in the thread is a reply to this comment, and says that it did not help."""
    last = next((reading for reading in reversed(readings) if by_reporter(thread, reading)), None)
    if last is None or not any(reply is last for reply in replies):
        return False
    return last.does("failure") and not last.does("success", "own_fix")


def _confirms(reply: Reading) -> bool:
    """Whoever goes on to tell of a fix of their own, and thanks nobody, is not speaking of this one."""
    return reply.says_it_worked and (reply.does("thanks") or not reply.does("own_fix", "workaround", "advice"))


def _answered_by(reply: Reading, earlier: Sequence[Reading]) -> int | None:
    others = [index for index in reversed(range(len(earlier))) if not same_author(reply, earlier[index])]
    if sample := reply.quoted.lstrip(" >\r\n")[:QUOTE_SAMPLE].partition("\n")[0].strip():
        for index in others:
            if sample in earlier[index].prose:
                return index
    for index in others:
        if earlier[index].comment.author in reply.mentions:
            return index
    return others[0] if others else None
