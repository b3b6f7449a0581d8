"""Splits a comment into prose, code and quotes, and tags each sentence with its speech acts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from classifier.issues import Comment, Issue
from classifier.text.phrases import Words, acts_of, words_of
from classifier.text.references import Project, with_plain_references

# Parsing takes bounded time: of a longer text, only the start and the end are read.
MAX_BODY = 20_000
MAX_PROSE = 750
# Likewise for a long thread: its first and last comments, and the best liked with the reply to each.
FIRST_COMMENTS, LAST_COMMENTS, LIKED_COMMENTS = 6, 6, 2

# The acts that offer a way out of the problem, or explain it.
REMEDIES = ("advice", "command", "workaround", "own_fix", "landed", "cause", "limitation")

# "On Sat, Dec 17, 2016 at 6:05 AM, Ann <notifications@github.com>\nwrote:", "---Original---", "发件人: ...", "-- "
MAIL_FOOTER = re.compile(
    r"\n(?:On [^\n]{0,150}\d[^\n]{0,150}\s{1,2}(?:[^\n]{0,60} )?wrote:|在 ?\d{4}[^\n]{0,150}写道[:：]"
    r"|-{2,30}[^\n-]{0,10}(?:Original|原始邮件|回复的原邮件)|发件人[:：]|Sent from my |-- \r?$"
    r"|Reply to this email directly|You are receiving this because)",
    re.MULTILINE,
)
# "```sh\npip install widgets\n```", also when it is never closed
FENCED_CODE = re.compile(r"(?:```|~~~)(.*?)(?:```|~~~|\Z)", re.DOTALL)
QUOTED_LINE = re.compile(r"\n {0,3}>(.*)")
# "Traceback (most recent call last)", "ValueError: bad shape", "error[E0308]: mismatched types"
ERROR_OUTPUT = re.compile(r'Traceback \(|Error:|ERROR:|Exception:|error(?:\[\w{1,8}\])?:|File "|panicked at')
INLINE_CODE = re.compile(r"`[^`\n]{1,200}`")
LINK = re.compile(r"https?://[^\s<>()\[\]]*[\w/]")
# ".../commit/9f2c1ab", "9f2c1ab", and an issue or a pull request in its plain form
REFERENCE = re.compile(r"#\d+|/commit/\w|\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b")
MENTION = re.compile(r"@([\w-]+)")
# Whatever the four patterns above match holds one of these.
MARKUP_HINT = re.compile(r"[`@/\d]")
# "#412", "2.4", "`--force`", "on master", "by renaming": what makes a report of success worth reading
SPECIFICS = re.compile(r"\d|`|https?:|\b(?:latest|master|main|nightly|by|after|with|was a)\b|新版|最新|后")
# Ends "Done. ", "Done.Next", "好了。" and a line, but not "2.4" or "setup.py"
SENTENCE_END = re.compile(r"[.!?。！？；\n](?:(?<![.!?])|\s+|(?=[A-Z][a-z ]))")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    words: Words
    acts: set[str]


@dataclass(frozen=True, slots=True)
class ParsedComment:
    position: int
    raw: Comment
    prose: str
    code: str
    quoted: str
    sentences: tuple[Sentence, ...]
    # How many sentences do each thing.
    acts: Counter[str]
    # In UTF-8 bytes, as a Chinese character says about as much as three letters.
    length: int
    mentions: frozenset[str]
    pastes_error: bool

    def does(self, *acts: str) -> bool:
        """Whether any sentence has one of these speech acts."""
        return not self.acts.keys().isdisjoint(acts)

    @property
    def is_pleased(self) -> bool:
        return self.does("success", "thanks") and not self.does("failure", "me_too")

    @property
    def says_it_worked(self) -> bool:
        """Whether it opens with a report of success. Further down, "works" is mostly about something else."""
        opens_with_success = any("success" in sentence.acts for sentence in self.sentences[:3])
        return opens_with_success and not self.does("failure") and not self.pastes_error


def parse_thread(thread: Issue) -> list[ParsedComment]:
    return [parse_comment(thread.comments[position], position) for position in _positions_to_parse(thread.comments)]


def parse_comment(comment: Comment, position: int) -> ParsedComment:
    text = without_mail_footer(comment.body[:MAX_BODY])
    text, quoted = _take_out(QUOTED_LINE, f"\n{text}")
    prose, code = _take_out(FENCED_CODE, text)
    length = len(prose.encode(errors="replace"))
    if len(prose) > MAX_PROSE:
        prose = f"{prose[: MAX_PROSE * 2 // 3]}\n{prose[-MAX_PROSE // 3 :]}"
    sentences = sentences_of(prose)
    return ParsedComment(
        position=position,
        raw=comment,
        prose=prose,
        code=code[:MAX_PROSE],
        quoted=quoted[:MAX_PROSE],
        sentences=sentences,
        acts=Counter(act for sentence in sentences for act in sentence.acts),
        length=length,
        mentions=frozenset(MENTION.findall(prose)),
        pastes_error=bool(ERROR_OUTPUT.search(f"{prose} {code[:MAX_PROSE]}")),
    )


def sentences_of(prose: str) -> tuple[Sentence, ...]:
    cuts = [0, *(end.end() for end in SENTENCE_END.finditer(prose)), len(prose)]
    return tuple(_sentence(text) for start, end in pairwise(cuts) if (text := prose[start:end].strip()))


def without_mail_footer(body: str) -> str:
    footer = MAIL_FOOTER.search(body)
    return body[: footer.start()] if footer else body


def _take_out(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    """The text without the pattern's matches, and what those captured."""
    parts = pattern.split(text)
    return "\n".join(parts[::2]).strip(), "\n".join(parts[1::2])


def _positions_to_parse(comments: Sequence[Comment]) -> list[int]:
    positions = range(len(comments))
    if len(comments) <= FIRST_COMMENTS + LAST_COMMENTS + 2 * LIKED_COMMENTS:
        return list(positions)
    middle = positions[FIRST_COMMENTS:-LAST_COMMENTS]
    liked = nlargest(LIKED_COMMENTS, (p for p in middle if comments[p].reactions), key=lambda p: comments[p].reactions)
    return sorted({*positions[:FIRST_COMMENTS], *positions[-LAST_COMMENTS:], *liked, *(p + 1 for p in liked)})


def _sentence(text: str) -> Sentence:
    plain = text
    if MARKUP_HINT.search(text):
        plain = MENTION.sub("", INLINE_CODE.sub(" CODE ", with_plain_references(text, Project())))
        plain = LINK.sub(lambda link: " REFERENCE " if REFERENCE.search(link[0]) else " LINK ", plain)
        plain = REFERENCE.sub(" REFERENCE ", plain)
    words = words_of(plain)
    return Sentence(text, words, acts_of(plain.rstrip(), words))
