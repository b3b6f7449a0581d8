"""An issue's text, taken apart into one bag of terms for each view."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.issues import Issue
from classifier.text.gloss import glossed
from classifier.text.lines import error_in, is_sentence, lines_of, quoted
from classifier.text.terms import (
    EMPTY_BAG,
    Bag,
    Terms,
    are_among,
    bag_of,
    characters,
    distinct,
    runs,
    terms_of,
    weighted_bag,
    words,
)
from classifier.traces import BareError, Reading, Trace, mask

VIEWS = (
    *("words", "title", "title_letters", "subject", "sentences", "errors", "message", "frames", "crash"),
    # The English for an issue's Chinese words. Only the text search reads these.
    *("gloss", "title_gloss"),
)
CRASH_KEYS = ("fingerprint", "error", "type", "frame", "cause")
TITLE_REPEATS = 3
LONGEST_TITLE = 300
LONGEST_ERROR = 400
MOST_ERRORS = 8
MOST_FRAMES = 40
LETTERS_READ = 400

# "#412", "octo/widgets/issues/412"
_MENTION = re.compile(r"(?:(?<![\w&])#|/issues/|/work_items/)(\d{1,9})\b")


@dataclass(frozen=True, slots=True)
class Profile:
    bags: dict[str, Bag]
    # The title and the sentences, without the words of the main error.
    story: Bag
    reading: Reading
    # The title and the body, without template text or frames.
    text: str
    # The main one first.
    errors: tuple[str, ...]
    mentions: tuple[int, ...]


def profile_of(issue: Issue, reading: Reading, own_lines: Sequence[str]) -> Profile:
    """`own_lines` are the body's lines that come from no template."""
    title = issue.title[:LONGEST_TITLE]
    sentences: list[str] = []
    code: list[str] = []
    for line in own_lines:
        (sentences if is_sentence(line) else code).append(line)
    title_words, sentence_words, code_words = words(title), words("\n".join(sentences)), words("\n".join(code))
    errors = errors_of(reading, title)
    title_letters = characters(title)
    bags = {
        "words": bag_of(*[title_words] * TITLE_REPEATS, sentence_words, code_words),
        "title": bag_of(title_words),
        "title_letters": bag_of(runs(title_letters, 3), runs(title_letters, 4)),
        "subject": _subject(title_words, np.concatenate([code_words, words(" ".join(quoted(sentences)))])),
        "sentences": bag_of(title_words, title_words, sentence_words),
        "errors": error_bag(errors),
        "message": bag_of(words(errors[0] if errors else "")),
        "frames": _frame_bag(reading),
        "crash": bag_of(terms_of(crash_keys(reading, errors).values())),
        **_gloss_bags(title, own_lines),
    }
    text = "\n".join([title, *own_lines])
    told = bags["sentences"]
    own = ~are_among(told.terms, bags["message"].terms)
    mentions = tuple(sorted({int(number) for number in _MENTION.findall(text)}))
    return Profile(bags, Bag(told.terms[own], told.weights[own]), reading, text, errors, mentions)


def _gloss_bags(title: str, lines: Sequence[str]) -> dict[str, Bag]:
    body = "\n".join(lines)
    if title.isascii() and body.isascii():
        return {"gloss": EMPTY_BAG, "title_gloss": EMPTY_BAG}
    in_title = glossed(title)
    return {"gloss": bag_of(*[in_title] * TITLE_REPEATS, glossed(body)), "title_gloss": bag_of(in_title)}


def _subject(title_words: Terms, code_words: Terms) -> Bag:
    """What the title names and the code or output bears out, such as a function, a model or a file."""
    return bag_of(distinct(code_words[are_among(code_words, distinct(title_words))]))


def errors_of(reading: Reading, title: str = "") -> tuple[str, ...]:
    """The main crash's message, its root cause's, then any other error in the text."""
    main = (reading.crash.trace, reading.crash.root_cause) if reading.crash else ()
    raised = [error_text(error) for error in (*main, *reading.traces, *reading.bare_errors) if error]
    printed = [error_in(line) for line in (*lines_of(reading.prose), title)]
    return tuple(dict.fromkeys(error[:LONGEST_ERROR] for error in (*raised, *printed) if error))[:MOST_ERRORS]


def error_text(error: Trace | BareError) -> str:
    """An error as "Type: message", without the type's module."""
    return f"{(error.type or '').rpartition('.')[2]}: {error.message or ''}".strip(": ")


def error_bag(errors: Sequence[str]) -> Bag:
    masked = words("\n".join(mask(error) for error in errors))
    return bag_of(masked, runs(masked, 2))


def _frame_bag(reading: Reading) -> Bag:
    """Frames weigh less the further they are from the raise."""
    keys = reading.crash.frame_keys[::-1][:MOST_FRAMES] if reading.crash else ()
    return weighted_bag(terms_of(keys), np.arange(1, len(keys) + 1, dtype=np.float32) ** np.float32(-0.5))


def crash_keys(reading: Reading, errors: Sequence[str]) -> dict[str, str]:
    """What two reports of one crash would have exactly alike."""
    keys = {"fingerprint": reading.fingerprint, "error": mask(errors[0]) if errors else None}
    if crash := reading.crash:
        keys["type"] = crash.trace.type and crash.trace.type.rpartition(".")[2]
        keys["frame"] = crash.frame_keys[-1] if crash.frame_keys else None
        if cause := crash.root_cause:
            keys["cause"] = f"{(cause.type or '').rpartition('.')[2]} {mask(cause.message or '')}"
    elif reading.bare_errors:
        keys["type"] = reading.bare_errors[0].type.rpartition(".")[2]
    return {name: f"{name} {value}" for name, value in keys.items() if value}
