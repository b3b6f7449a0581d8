"""Read one comment: what its author wrote, apart from quotes and pasted output, and what each sentence does."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

from classifier.fixes.phrases import acts_of, words_of
from classifier.issues import Comment, Issue

# Reading takes bounded time: of a longer text, only the start and the end are read.
MAX_BODY = 20_000
MAX_PROSE = 900
# Likewise for a long thread: its first and last comments, and the best liked with the reply to each.
FIRST_COMMENTS, LAST_COMMENTS, LIKED_COMMENTS = 8, 8, 3

# The acts that offer a way out of the problem, or explain it.
REMEDIES = ("advice", "command", "workaround", "own_fix", "landed", "cause", "limitation")

# "On Sat, Dec 17, 2016 at 6:05 AM, Ann <notifications@github.com>\nwrote:", "---Original---", "发件人: ...", "-- "
MAIL_FOOTER = re.compile(
    r"^(?:On [^\n]{0,150}\d[^\n]{0,150}\s{1,2}(?:[^\n]{0,60} )?wrote:|在 ?\d{4}[^\n]{0,150}写道[:：]"
    r"|-{2,30}[^\n-]{0,10}(?:Original|原始邮件|回复的原邮件)|发件人[:：]|Sent from my |-- \r?$"
    r"|Reply to this email directly|You are receiving this because)",
    re.MULTILINE,
)
# "```sh\npip install widgets\n```", also when it is never closed
FENCED_CODE = re.compile(r"(```|~~~)(.*?)(?:\1|\Z)", re.DOTALL)
QUOTED_LINE = re.compile(r"^ {0,3}>(.*)", re.MULTILINE)
# "Traceback (most recent call last)", "ValueError: bad shape", "error[E0308]: mismatched types"
ERROR_OUTPUT = re.compile(r'Traceback \(|(?:Error|Exception|error|ERROR)(?:\[\w{1,8}\])?:|File "|panicked at')
INLINE_CODE = re.compile(r"`[^`\n]{1,200}`")
LINK = re.compile(r"https?://[^\s<>()\[\]]*[\w/]")
# "#412", ".../pull/412", ".../commit/9f2c1ab", "9f2c1ab"
REFERENCE = re.compile(r"#\d+|/(?:pull|pulls|merge_requests|commit|issues)/\w|\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b")
MENTION = re.compile(r"@([\w-]+)")
# Breaks after "Done. ", "Done.Next", "好了。" and at a line's end, but not inside "2.4" or "setup.py"
SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?:\s+|(?=[A-Z][a-z ]))|(?<=[。！？；])|\n+")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    acts: set[str]


@dataclass(frozen=True, slots=True)
class Reading:
    position: int
    comment: Comment
    prose: str
    code: str
    quoted: str
    sentences: tuple[Sentence, ...]
    # How many sentences do each thing.
    acts: Counter[str]
    words: frozenset[str]
    length: int
    mentions: frozenset[str]
    pastes_error: bool

    def does(self, *acts: str) -> bool:
        return not self.acts.keys().isdisjoint(acts)

    @property
    def is_pleased(self) -> bool:
        return self.does("success", "thanks") and not self.does("failure", "me_too")

    @property
    def says_it_worked(self) -> bool:
        return self.does("success") and not self.does("failure") and not self.pastes_error


def read_thread(thread: Issue) -> list[Reading]:
    return [read(thread.comments[position], position) for position in _worth_reading(thread.comments)]


def read(comment: Comment, position: int) -> Reading:
    text = without_mail_footer(comment.body[:MAX_BODY])
    quoted = " ".join(QUOTED_LINE.findall(text))
    text = QUOTED_LINE.sub("", text)
    code = "\n".join(block for _, block in FENCED_CODE.findall(text))
    prose = FENCED_CODE.sub("\n", text).strip()
    length = len(prose)
    if length > MAX_PROSE:
        prose = f"{prose[: MAX_PROSE * 2 // 3]}\n{prose[-MAX_PROSE // 3 :]}"
    sentences = sentences_of(prose)
    return Reading(
        position=position,
        comment=comment,
        prose=prose,
        code=code[:MAX_PROSE],
        quoted=quoted[:MAX_PROSE],
        sentences=sentences,
        acts=Counter(act for sentence in sentences for act in sentence.acts),
        words=frozenset(words_of(f"{prose} {code[: MAX_PROSE // 3]}")),
        length=length,
        mentions=frozenset(MENTION.findall(prose)),
        pastes_error=bool(ERROR_OUTPUT.search(f"{prose} {code[:MAX_PROSE]}")),
    )


def sentences_of(prose: str) -> tuple[Sentence, ...]:
    return tuple(_sentence(text) for text in SENTENCE_BREAK.split(prose) if text.strip())


def without_mail_footer(body: str) -> str:
    footer = MAIL_FOOTER.search(body)
    return body[: footer.start()] if footer and footer.start() else body


def _worth_reading(comments: Sequence[Comment]) -> list[int]:
    positions = range(len(comments))
    if len(comments) <= FIRST_COMMENTS + LAST_COMMENTS + 2 * LIKED_COMMENTS:
        return list(positions)
    middle = positions[FIRST_COMMENTS:-LAST_COMMENTS]
    liked = nlargest(LIKED_COMMENTS, (p for p in middle if comments[p].reactions), key=lambda p: comments[p].reactions)
    return sorted({*positions[:FIRST_COMMENTS], *positions[-LAST_COMMENTS:], *liked, *(p + 1 for p in liked)})


def _sentence(text: str) -> Sentence:
    plain = MENTION.sub("", INLINE_CODE.sub(" CODE ", text))
    plain = LINK.sub(lambda link: " REFERENCE " if REFERENCE.search(link[0]) else " LINK ", plain)
    plain = REFERENCE.sub(" REFERENCE ", plain).strip()
    return Sentence(text, acts_of(plain, words_of(plain)))
