"""Why two reports match, quoted from both: a shared crash, an error line, or names and phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from classifier.issues import Issue
from classifier.matching.bags import Bags
from classifier.matching.profile import Profile
from classifier.text.filler import FILLER
from classifier.text.gloss import chinese_words, translations
from classifier.text.lines import lines_of
from classifier.text.passage import Passage, shared_stretches
from classifier.text.redaction import hidden_parts
from classifier.text.terms import is_unspaced, token_terms, tokens
from classifier.text.vouching import holds_command
from classifier.traces import Error, Reading, mask, specific_words

MOST_COMMENTS_READ = 30
MOST_ERRORS = 2
# What a part of an error must hold, where the rest differs. In the same crash, one fewer will do.
FEWEST_SPECIFIC_WORDS = 3
LONGEST_ERROR_LINE = 160
MOST_WORDS = 3
LONGEST_PHRASE = 80
# A piece's worth starts from its rarity, from 0 to 1, and is multiplied by these.
PLAIN_WORD, FURTHER_WORD, IN_ONE_TITLE, IN_NO_TITLE = 0.75, 0.7, 0.75, 0.6
# What the best piece must be worth, and what share of that a further one.
LEAST_WORTH, LEAST_SHARE_OF_BEST = 0.18, 0.6
LEAST_TRANSLATED_RARITY = 0.2

# "KeyError: ", "error[E0308]: ", after which a message starts
_MESSAGE_START = re.compile(r"(?:^|[:：])\W*$")
# The "')" after the last word of "f('a')"
_CLOSING_MARKS = re.compile(r"[)\]}>'\"`?!]*")
# "/home/ann/a.txt", "C:\Users\ann", "https://example.org/a", which tell of a machine and may name its user
_PATH = re.compile(r"(?<![^\s'\"`(=])(?:[A-Za-z]:\\|~?/|\w{1,8}://)\S++")
# "https://data.example.org/a.zip", "HTTPSConnectionPool(host='data.example.org', port=443)"
_HOST = re.compile(r"(?:://(?:[^\s/@]{1,80}@)?|host=')((?:[\w-]{1,63}\.){1,5}[a-z]{2,24})\b")
# "Please see https://...", after which an address is that of a help page
_ADVICE = re.compile(r"(?i)\b(?:see|please|visit|refer|report|more info\w*)\s")
# A phrase goes on across spaces and the marks within a name, as in "net/http" and "Vec::new", but ends at others.
_PHRASE = re.compile(r"\w++(?:(?: ++|::|[./'-])\w++)*+")
# "load_model", "cuDNN", "fp16", "HTTPServer", but not "Loading" or "NOTE"
_IDENTIFIER = re.compile(r"\w*?(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d)")
# "RFC3339", but no number, hash or key, such as "9f2c1ab"
_NAMEABLE = re.compile(r"(?!(?:\D*+\d++){3}|.*\d{6})[^\W\d]\w{1,39}")
# Any report might use these, however few in one tracker happen to. The last are Jira's headings.
_NO_SUBJECT = frozenset(
    """
    add allow better broken bug change couldn crash crashed crashes crashing different false feature improve incorrect
    incorrectly new per plan plans positive question request support supported unexpected wrong h1 h2 h3 h4 h5 h6
    """.split()  # noqa: SIM905
)
_PARTICLES = "的了是在时后和与会就都也把被到中上里"


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the new issue and one other report both contain, to the letter. All of it is untrusted text."""

    same_crash: bool = False
    exception: str | None = None
    function: str | None = None
    file: str | None = None
    error_line: str | None = None
    words: tuple[str, ...] = ()
    # Across languages: a word of the new issue, and the word of the other report that it translates to.
    translations: tuple[tuple[str, str], ...] = ()

    @property
    def gives_a_reason(self) -> bool:
        """An exception's name alone is none."""
        return bool(self.function or self.error_line or self.words or self.translations)

    @property
    def quoted(self) -> list[str]:
        """What the comment gives of it: the most telling kind alone."""
        if self.function:
            return list(filter(None, (self.exception, self.function, self.file)))
        return [self.error_line] if self.error_line else list(filter(None, (self.exception, *self.words)))


def evidence_in(other: Issue, ours: Profile, bags: Bags, *, same_crash: bool) -> Evidence:
    report = ours.report
    comments = ("\n".join(lines_of(comment.body)) for comment in other.comments[:MOST_COMMENTS_READ])
    posted = (
        Passage(report.issue.title, report.text),
        Passage(other.title, other.body, *(it.text for it in other.attachments), *comments),
    )

    def in_both(text: str | None) -> str | None:
        return text if text and all(text in passage for passage in posted) else None

    errors = _quotable_errors(report.reading, same_crash=same_crash)
    quoted = ((it, _quotation(it, posted, FEWEST_SPECIFIC_WORDS - same_crash)) for it in errors)
    error, line = next((pair for pair in quoted if pair[1]), (errors[0] if errors else None, None))
    exception = in_both(error.type) if error else None
    culprit = report.reading.crash.culprit if report.reading.crash and same_crash and error else None
    if culprit and (function := in_both(culprit.function)) and specific_words(re.split(r"[.:]", function)[-1]):
        return Evidence(True, exception, function, in_both(re.split(r"[\\/]", culprit.file or "")[-1]), line)
    exception = exception if error and error.has_specific_type else None
    hosts = [host for it in report.reading.errors[:1] for host in _hosts(it) if in_both(host)]
    # Out of its sentence, a password looks like any other rare word.
    secrets = hidden_parts(f"{report.title}\n{report.text}")
    pieces = (
        it for it in _shared_words(ours, other, bags) if in_both(it) and not any(it in s or s in it for s in secrets)
    )
    words = tuple(word for word in pieces if word.casefold() not in (exception or "").casefold()) or tuple(hosts[:1])
    return Evidence(same_crash, exception, error_line=line, words=words, translations=_translated(ours, other, bags))


def _quotable_errors(reading: Reading, *, same_crash: bool) -> list[Error]:
    """A chain's first cause leads. Its last error may have other causes too, so it counts only in the same crash."""
    errors, cause = list(reading.errors[:MOST_ERRORS]), reading.crash.root_cause if reading.crash else None
    if (
        cause
        and cause.message
        and (first := next((it for it in errors if it.specific_words and cause.message.startswith(it.message)), None))
    ):
        errors = [first, *(it for it in errors if it is not first and same_crash)]
    errors = [it for it in errors if not (it.is_environmental or it.is_wrapper or it.source == "warning")]
    return [it for it in errors if same_crash or it.is_telling]


def _hosts(error: Error) -> list[str]:
    return _HOST.findall(_ADVICE.split(error.message, maxsplit=1)[0])


def _quotation(error: Error, posted: tuple[Passage, Passage], fewest_words: int) -> str | None:
    """The start of an error's message, as far as both reports hold it, if that is specific enough."""
    line = error.line
    for start, end in shared_stretches(line[:LONGEST_ERROR_LINE], *posted):
        if _MESSAGE_START.search(line[:start]):
            part = _ended(line, start, end)
            shared = specific_words(mask(part))
            if shared and not holds_command(part) and (len(shared) >= fewest_words or shared >= error.specific_words):
                return part
    return None


def _ended(line: str, start: int, end: int) -> str:
    """A stretch of a line with its closing quotes, and without half a path, an open bracket or a last stop word."""
    end += len(closing[0]) if (closing := _CLOSING_MARKS.match(line, end)) else 0
    if not any(map(str.isalnum, line[end:])):
        return line[start:end]
    words = line[start:end].split()
    if any(map(str.isalnum, line[end:].partition(" ")[0])):
        words.pop()
    while words and (words[-1].lower() in FILLER or _has_open_bracket(" ".join(words))):
        words.pop()
    return " ".join(words).rstrip(",:;")


def _has_open_bracket(text: str) -> bool:
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _shared_words(ours: Profile, other: Issue, bags: Bags) -> list[str]:
    """A piece is taken from a title, or is an identifier in the reporter's sentences. So text that a tool printed in
    both is never taken, unless a reporter found it worth naming."""
    titles = [_PATH.sub("|", title) for title in (ours.title, other.title[:300])]
    bodies = ["\n".join(lines) for lines in (ours.own_lines, lines_of(other.body))]
    texts = [Passage(title, _PATH.sub("|", body)) for title, body in zip(titles, bodies, strict=True)]
    worth: dict[str, float] = {}
    for passages, factor in ((list(map(Passage, titles)), 1), (texts, IN_ONE_TITLE)):
        for phrase in _PHRASE.findall("\n".join(titles)):
            for piece in (_trimmed(phrase[start:end]) for start, end in shared_stretches(phrase, *passages)):
                worth.setdefault(piece, factor * _worth(bags, piece))
    errors = [error.line for error in ours.report.reading.errors if error.line]
    written = (
        line for line in ours.prose.splitlines() if line not in bodies[1] and not any(it in line for it in errors)
    )
    for token in dict.fromkeys(tokens(_PATH.sub("|", "\n".join(written)))):
        if token not in worth and _IDENTIFIER.match(token) and token in texts[1]:
            worth[token] = IN_NO_TITLE * _worth(bags, token)
    least, chosen = max(LEAST_WORTH, LEAST_SHARE_OF_BEST * max(worth.values(), default=0)), list[str]()
    named = {
        it
        for it in worth
        if worth[it] >= LEAST_WORTH and _IDENTIFIER.match(it) and all(it in title for title in titles)
    }
    for piece in sorted((it for it in worth if worth[it] >= least or it in named), key=lambda piece: -worth[piece]):
        if len(chosen) < MOST_WORDS and not any(piece in Passage(it) or it in Passage(piece) for it in chosen):
            chosen.append(piece)
    return chosen


def _translated(ours: Profile, other: Issue, bags: Bags) -> tuple[tuple[str, str], ...]:
    """Pairs of our word and theirs that translate each other. One pair alone is no reason."""
    said, theirs = f"{ours.title}\n{ours.prose}", f"{other.title}\n{other.body[:1000]}"
    is_ours = not said.isascii() and any(chinese_words(said))
    if is_ours == (not theirs.isascii() and any(chinese_words(theirs))):
        return ()
    chinese, english = (said, other.title) if is_ours else (theirs, ours.title)
    spellings = {token_terms(token)[0]: token for token in tokens(english)}
    found = {
        t: word
        for word in chinese_words(chinese)
        for it in translations(word)
        if (t := token_terms(it)[0]) in spellings
    }
    rarity = dict(zip(found, bags.rarity(np.array(list(found), np.uint32)).tolist(), strict=True))
    pairs = {
        found[t]: spellings[t] for t in sorted(found, key=rarity.__getitem__) if rarity[t] >= LEAST_TRANSLATED_RARITY
    }
    best = [pair if is_ours else pair[::-1] for pair in reversed(pairs.items())][:MOST_WORDS]
    return tuple(best) if len(best) > 1 else ()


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


def _worth(bags: Bags, piece: str) -> float:
    """The rarity of a piece's rarest word, and some of each other word's."""
    terms = np.array(
        list(dict.fromkeys(_content_terms(" ".join(sorted(specific_words(piece) - _NO_SUBJECT))))), np.uint32
    )
    if not len(terms) or len(piece) > LONGEST_PHRASE or holds_command(piece):
        return 0
    rarity = bags.rarity(terms)
    if len(terms) > 1:
        return float(FURTHER_WORD * rarity.sum() + (1 - FURTHER_WORD) * rarity.max())
    return float(rarity[0]) * (1 if _IDENTIFIER.match(piece) else PLAIN_WORD)
