"""Words the answer to a question in chat."""

from collections.abc import Iterator

from bot.alerts.wording import Words, one_line, titled
from bot.base.repo_names import path_of
from bot.chat.message import Line
from bot.comment.quoting import cleaned
from classifier.answer import Answer
from classifier.fixes.model import Fix

LONGEST_QUOTE = 1200


def reply_lines(answer: Answer, words: Words) -> Iterator[Line]:
    for match in answer.named_matches:
        title = titled(match.issue.number, match.title, path_of(match.repo))
        state = words.text("closed" if match.issue.is_closed else "open")
        yield words.line("known" if match is answer.duplicate else "related", match.issue.url, title=title, state=state)
    if answer.change:
        yield change_line(answer.change, words)
    if answer.reply:
        yield from (words.line("answer"), _quote(answer.reply.text))
    elif section := answer.section:
        yield from (words.line("docs", section.url, title=one_line(section.title)), _quote(section.text))
    elif fix := answer.fix:
        yield words.line("worked" if fix.confirmed_by else "suggested", fix.url, title=f"#{fix.number}")
        yield from [_quote(fix.text)] if fix.text else []


def change_line(fix: Fix, words: Words) -> Line:
    key = {"fix_pending": "under way", "unreleased": "unreleased"}.get(fix.standing.kind if fix.standing else "")
    release = one_line(fix.release or "")
    if fix.change and not (fix.is_merged or fix.change.is_vouched_for):
        key = "proposed"
    key = key or ("released" if release else "fix")
    return words.line(key, fix.url, title=titled(fix.number or 0, fix.title), release=release)


def _quote(markdown: str) -> Line:
    """Plain text has no code blocks, so their fences go."""
    text = "\n".join(line for line in cleaned(markdown).splitlines() if line.strip() and not line.startswith("```"))
    return Line(text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…")
