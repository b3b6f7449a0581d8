"""What the index keeps of a text: its bag of terms, and the words that are embedded."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.matching import bags
from classifier.matching.bags import EMPTY_BAG, Bag, Part
from classifier.report.report import LONGEST_TITLE, Report
from classifier.settings import FrameRules
from classifier.text.gloss import glossed, in_english
from classifier.text.lines import is_sentence, lines_of
from classifier.text.terms import Terms, are_among, characters, distinct, is_unspaced, runs, terms_of, tokens, words
from classifier.traces import Reading, mask, read

TITLE_COUNT = 3
LETTERS_IN_PAIRS = 1500
LETTERS_EMBEDDED = 800
LETTERS_OF_COMMENT = 2000
# "Thanks!" and "+1" say nothing of the problem.
SHORTEST_COMMENT = 20
MOST_FRAMES = 40
LONGEST_ERROR = 400
# A report is Chinese when it has this many glossed terms for each term of its own.
CHINESE_FROM = 0.25
# A word of the error is counted where it stands in the text.
MARKS_ONLY = 0.01

# `load()`, load_model, cuDNN, E501, --no-cache
_NAME = re.compile(r"`[^`\n]{1,80}`|(?<![\w-])--\w[\w-]*+|\b(?=[A-Za-z]*?(?:_|[a-z][A-Z]|[A-Za-z]\d))\w++", re.ASCII)
_MARKUP = re.compile(
    r"\(?https?://\S+|<(?:img|/?details|/?summary|br)\b[^<>\n]{0,300}>|```\w*|\{(?:code|noformat)[^{}\n]{0,80}\}|[*#{}]{2,}"
)


class Profile:
    """`own_lines` are the lines of the report that come from no template."""

    def __init__(self, report: Report, own_lines: Sequence[str]) -> None:
        self.report, self.own_lines = report, own_lines
        sentences: list[str] = []
        code: list[str] = []
        for line in own_lines:
            (sentences if is_sentence(line) else code).append(line)
        self.prose, self._code = "\n".join(sentences), "\n".join(code)
        # A question has no title, and its first sentences say what it is about.
        self.title = report.title or self.prose[:LONGEST_TITLE]

    @property
    def is_chinese(self) -> bool:
        """Most of what it says is in Chinese."""
        said = f"{self.title}{self.prose}"
        return not said.isascii() and len(glossed(said).terms) > CHINESE_FROM * len(words(said))

    def bag(self, known: Callable[[Terms], NDArray[np.int32]] | None = None) -> Bag:
        """For a query, `known` counts the issues that have each term. Chinese that none has is left to its gloss."""
        title, prose = self.title, self.prose
        in_title, in_body = (glossed(text) for text in (title, f"{prose}\n{self._code}"))
        bag = Bag.of(
            Part(words(title), bags.TITLE, TITLE_COUNT),
            Part(words(prose), bags.PROSE),
            Part(words(self._code), bags.CODE),
            Part(in_title.terms, bags.TITLE, TITLE_COUNT * in_title.shares),
            Part(in_body.terms, bags.PROSE, in_body.shares),
            Part(words(" ".join(_NAME.findall(f"{title}\n{prose[:LETTERS_IN_PAIRS]}"))), bags.NAME, MARKS_ONLY),
            Part(runs(words("\n".join([self.report.title, *self.own_lines])[:LETTERS_IN_PAIRS]), 2), bags.PAIR),
            Part(runs(characters(title), 4), bags.LETTERS),
            *_crash_parts(self.report.reading),
        )
        if not (known and (len(in_title.terms) or len(in_body.terms))):
            return bag
        chinese = words(" ".join(filter(is_unspaced, tokens("\n".join([title, *self.own_lines])))))
        return bag.where(~are_among(bag.terms, distinct(chinese[known(chinese) == 0])))

    def gist(self) -> str:
        """The text to embed. The encoder reads only its start, and only English."""
        text = f"{self.report.title}\n{self.prose[: 2 * LETTERS_EMBEDDED]}\n{self._code[:LETTERS_EMBEDDED]}"
        return in_english(" ".join(_MARKUP.sub(" ", text).split())[:LETTERS_EMBEDDED])


def comment_bag(body: str, rules: FrameRules) -> Bag:
    if len(body) < SHORTEST_COMMENT:
        return EMPTY_BAG
    reading = read(body, rules)
    return Bag.of(
        Part(words("\n".join(lines_of(reading.prose))[:LETTERS_OF_COMMENT]), bags.PROSE),
        Part(terms_of([reading.fingerprint] if reading.fingerprint else []), bags.FINGERPRINT),
    )


def _crash_parts(reading: Reading) -> list[Part]:
    parts, errors, crash = [], reading.errors, reading.crash
    if errors:
        shapes = words("\n".join(f"{error.type} {error.shape}" for error in errors))
        parts += [
            Part(words(f"{errors[0].type} {errors[0].message[:LONGEST_ERROR]}"), bags.MESSAGE, MARKS_ONLY),
            Part(np.concatenate([shapes, runs(shapes, 2)]), bags.ERROR_PHRASE),
            Part(terms_of([errors[0].key]), bags.ERROR),
            Part(words(" ".join(value for _, value in errors[0].values)[:LONGEST_ERROR]), bags.VALUE),
            Part(terms_of(filter(None, [errors[0].type])), bags.EXCEPTION),
        ]
    if crash and reading.fingerprint:
        frames, cause = crash.frame_keys[::-1][:MOST_FRAMES], crash.root_cause
        parts += [
            # Frames weigh less the further they are from the raise.
            Part(terms_of(frames), bags.FRAME, np.arange(1, len(frames) + 1, dtype=np.float32) ** np.float32(-0.5)),
            Part(terms_of(frames[:1]), bags.CULPRIT),
            Part(terms_of([reading.fingerprint]), bags.FINGERPRINT),
            Part(terms_of([f"{cause.type} {mask(cause.message or '')}"] if cause else []), bags.CAUSE),
        ]
    return parts
