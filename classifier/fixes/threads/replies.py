"""Work out which comment answers which, and who says that a fix worked."""

from collections.abc import Sequence

from classifier.fixes.model import Confirmer
from classifier.fixes.threads.parsing import ParsedComment
from classifier.issues import Issue

# A quote is traced to its source by this many of its first characters.
QUOTE_SAMPLE = 30


def by_reporter(thread: Issue, comment: ParsedComment) -> bool:
    return thread.is_by_reporter(comment.raw)


def same_author(one: ParsedComment, other: ParsedComment) -> bool:
    return one.raw.author is not None and one.raw.author == other.raw.author


def replies_to_each(comments: Sequence[ParsedComment]) -> list[list[ParsedComment]]:
    """List each comment's replies. A reply answers what it quotes, else whom it mentions, else whoever spoke last."""
    replies: list[list[ParsedComment]] = [[] for _ in comments]
    for index, reply in enumerate(comments):
        answered = _answered_by(reply, comments[:index])
        if answered is not None:
            replies[answered].append(reply)
    return replies


def confirmer(thread: Issue, fix: ParsedComment, replies: Sequence[ParsedComment]) -> Confirmer | None:
    """Who else says that the fix worked. Thanks alone confirm nothing, and nobody confirms what was edited in later."""
    edited_at = None if fix.raw.by_maintainer else fix.raw.updated_at
    confirmations = [
        reply
        for reply in replies
        if fix.raw.author and reply.raw.author and _confirms(reply)
        if not (edited_at and reply.raw.created_at and reply.raw.created_at < edited_at)
    ]
    own = [reply for reply in replies if by_reporter(thread, reply)]
    if own and own[-1].does("failure") and not own[-1].does("success"):
        return None
    if any(by_reporter(thread, confirmation) for confirmation in confirmations):
        return "reporter"
    if any(confirmation.raw.by_maintainer for confirmation in confirmations):
        return "maintainer"
    return "others" if confirmations else None


def is_refuted(thread: Issue, replies: Sequence[ParsedComment], comments: Sequence[ParsedComment]) -> bool:
    """Whether the reporter's last comment is among the `replies`, and says that the fix did not help."""
    last = next((comment for comment in reversed(comments) if by_reporter(thread, comment)), None)
    if last is None or not any(reply is last for reply in replies):
        return False
    return last.does("failure") and not last.does("success", "own_fix")


def _confirms(reply: ParsedComment) -> bool:
    """Whether the reply says that the fix worked. One that gives a fix of its own, with no thanks, does not."""
    return reply.says_it_worked and (reply.does("thanks") or not reply.does("own_fix", "workaround", "advice"))


def _answered_by(reply: ParsedComment, earlier: Sequence[ParsedComment]) -> int | None:
    others = [index for index in reversed(range(len(earlier))) if not same_author(reply, earlier[index])]
    if sample := reply.quoted.lstrip(" >\r\n")[:QUOTE_SAMPLE].partition("\n")[0].strip():
        for index in others:
            if sample in earlier[index].prose:
                return index
    for index in others:
        if earlier[index].raw.author in reply.mentions:
            return index
    return others[0] if others else None
