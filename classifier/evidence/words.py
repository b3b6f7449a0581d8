"""The names and phrases that two reports share, and that a reader would take as a reason to compare them."""

import re
from collections.abc import Iterator

import numpy as np

from classifier.duplicates.generic_errors import is_commonplace, is_environmental, specific_words
from classifier.duplicates.index import Index
from classifier.duplicates.profile import error_bag
from classifier.evidence.passage import Passage, shared_stretches
from classifier.evidence.report import Report
from classifier.text.filler import FILLER
from classifier.text.gloss import chinese_words, translations
from classifier.text.terms import is_unspaced, token_terms, tokens

MOST_WORDS = 3
LONGEST_PHRASE = 80
# A piece's worth starts from its rarity, from 0 to 1, and is multiplied by these.
PLAIN_WORD = 0.75
FURTHER_WORD = 0.7
IN_ONE_TITLE = 0.75
IN_NO_TITLE = 0.6
# What each piece, and all of them together, must be worth.
LEAST_WORTH = 0.25
LEAST_TOTAL_WORTH = 0.45
# Silence about a match that is more likely right than wrong costs more than a plainer reason.
FOR_A_LIKELY_MATCH = 0.6
LEAST_TRANSLATED_RARITY = 0.2

# A phrase goes on across spaces and the marks within a name, as in "net/http" and "Vec::new", but ends at others.
_PHRASE = re.compile(r"\w++(?:(?: ++|::|[./'-])\w++)*+")
# "load_model", "cuDNN", "fp16", "HTTPServer", but not "Loading" or "NOTE"
_IDENTIFIER = re.compile(r"\w*?(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d)")
# "RFC3339", but no number, hash or key, such as "9f2c1ab"
_NAMEABLE = re.compile(r"(?!(?:\D*+\d++){3}|.*\d{6})[^\W\d]\w{1,39}")
_PARTICLES = "的了是在时后和与会就都也把被到中上里"


def shared_words(
    index: Index, ours: Report, theirs: Report, times_reported: int, *, is_likely: bool
) -> tuple[str, ...]:
    """The best pieces, or none if they are too weak.

    A piece is taken from a title, or is an identifier in both reports' sentences. So text that a tool printed in both
    is never taken, unless a reporter found it worth naming.
    """
    titles = Passage(ours.title), Passage(theirs.title)
    texts = Passage(ours.title, *ours.lines), Passage(theirs.title, *theirs.lines)
    worth: dict[str, float] = {}
    for title in (ours.title, theirs.title):
        for phrase in _PHRASE.findall(title):
            for passages, factor in ((titles, 1), (texts, IN_ONE_TITLE)):
                for piece in (_trimmed(phrase[start:end]) for start, end in shared_stretches(phrase, *passages)):
                    worth.setdefault(piece, factor * _worth(index, piece))
    their_sentences = set(tokens("\n".join(theirs.sentences)))
    for token in tokens("\n".join(ours.sentences)):
        if token in their_sentences and token not in worth and _IDENTIFIER.match(token):
            worth[token] = IN_NO_TITLE * _worth(index, token)

    strictness = FOR_A_LIKELY_MATCH if is_likely else 1
    errors = Passage(*ours.errors, *theirs.errors)

    def is_reason(piece: str) -> bool:
        is_generic = piece in errors and is_commonplace(index, "errors", error_bag([piece]).terms, times_reported)
        return (
            worth[piece] >= strictness * LEAST_WORTH
            and not is_generic
            and piece in ours.posted
            and piece in theirs.posted
        )

    chosen: list[str] = []
    for piece in filter(is_reason, sorted(worth, key=lambda piece: -worth[piece])):
        if not any(piece in Passage(other) or other in Passage(piece) for other in chosen):
            chosen.append(piece)
        if len(chosen) == MOST_WORDS:
            break
    return tuple(chosen) if sum(worth[piece] for piece in chosen) >= strictness * LEAST_TOTAL_WORTH else ()


def translated_words(index: Index, ours: Report, theirs: Report, *, has_words: bool) -> tuple[tuple[str, str], ...]:
    """Pairs of our word and theirs that translate each other, the titles' first. One pair alone is no reason."""
    if _has_chinese(ours) == _has_chinese(theirs):
        return ()
    chinese, english = (ours, theirs) if _has_chinese(ours) else (theirs, ours)
    spellings = {token_terms(token)[0]: token for token in tokens(english.title) if token in english.posted}
    pairs: dict[int, tuple[str, str]] = {}
    for text in (chinese.title, "\n".join(chinese.sentences)):
        found = {term: word for word in chinese_words(text) for term in translations(word) if term in spellings}
        rarity = index.views["words"].rarity(np.array(list(found), np.uint32)).tolist()
        for rare, term in sorted(zip(rarity, found, strict=True), reverse=True):
            if rare >= LEAST_TRANSLATED_RARITY and not any(found[term] in pair for pair in pairs.values()):
                pair = found[term], spellings[term]
                pairs.setdefault(term, pair if chinese is ours else (pair[1], pair[0]))
    return tuple(pairs.values())[:MOST_WORDS] if has_words or len(pairs) > 1 else ()


def _has_chinese(report: Report) -> bool:
    return any(chinese_words("\n".join([report.title, *report.sentences])))


def _trimmed(phrase: str) -> str:
    """A phrase without the stop words at its ends."""
    words = phrase.strip(_PARTICLES).split()
    content = [place for place, word in enumerate(words) if any(_content_terms(word))]
    return " ".join(words[content[0] : content[-1] + 1]) if content else ""


def _content_terms(text: str) -> Iterator[int]:
    for token in tokens(text):
        if is_unspaced(token):
            yield from token_terms(token)[::2] if len(token) > 1 else ()
        elif _NAMEABLE.fullmatch(token) and token.lower() not in FILLER:
            yield token_terms(token)[0]


def _worth(index: Index, piece: str) -> float:
    """The rarity of a piece's rarest word, and some of each other word's."""
    terms = np.array(list(dict.fromkeys(_content_terms(" ".join(sorted(specific_words(piece)))))), np.uint32)
    if not len(terms) or len(piece) > LONGEST_PHRASE or is_environmental(piece):
        return 0
    rarity = index.views["words"].rarity(terms)
    if len(terms) > 1:
        return float(FURTHER_WORD * rarity.sum() + (1 - FURTHER_WORD) * rarity.max())
    return float(rarity[0]) * (1 if _IDENTIFIER.match(piece) else PLAIN_WORD)
