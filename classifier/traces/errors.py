"""A report's errors, and whether each says enough to identify a problem."""

import builtins
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Literal

from classifier.text.filler import FILLER
from classifier.text.terms import is_unspaced, tokens
from classifier.traces.error_lines import printed_errors
from classifier.traces.masking import PLACEHOLDER, masked_values
from classifier.traces.messages import error_shape, type_key
from classifier.traces.model import BareError, Crash, Trace
from classifier.traces.wrappers import is_wrapper

MOST_ERRORS = 8
MOST_CANDIDATES = 40
LONGEST_LINE = 400
FEWEST_SPECIFIC_WORDS = 3
# Beside this many words in all, one specific word fewer will do: "module 'dill' has no attribute 'PY3'"
FEWEST_WORDS_IN_A_SENTENCE = 6

Source = Literal[
    "crash",  # the main crash, or its root cause
    "trace",  # another trace
    "named",  # an exception that is named with no frames, in the title or the text
    "printed",  # a line such as "error: no such shelf"
    "warning",
]

# "[Errno 28] No space left on device", "CUDA out of memory", "ERROR: pip's dependency resolver does not ..."
_ENVIRONMENT = re.compile(
    r"(?i)KeyboardInterrupt|SystemExit|SIG(?:INT|KILL|QUIT|TERM)|out of memory|MemoryError|bad_alloc|allocate memory"
    r"|no such file|cannot find the (?:file|path)|(?:not|is) a directory|permission denied|access is denied"
    r"|no space left|broken pipe|timed out|connection (?:refused|reset|aborted)|exit(?:ed with)? (?:status|code)"
    r"|dependency resolver|\(os error \d"
)
# The words of the messages that interpreters, compilers and shells have built in
_STOCK_WORDS = frozenset(
    """
    abort aborted aborting access add address argument arguments assert assertion assignment attempt attribute bad base
    bounds call callable called check code command compile compiler concatenate convert core defined depth dereference
    dict directory division due dumped empty entered err errno errors exceeded exception exist exists expected explicit
    failed failure false fatal fault file float function illegal implemented index indices init instruction int
    integer integers internal invalid item iterable key keyword left len length line list literal main maximum memory
    method mismatched missing module name named nil none nonetype null object occurred operand operator option os
    overflow panic panicked pointer positional previous properties property range read reading recursion reference
    required result right runtime segmentation sigabrt sigbus sigfpe sigill signal sigsegv slice stack str string
    subscriptable subtract supported syntax task thread throw token true tuple type types unable undefined unexpected
    unknown unpack unreachable unsupported unwrap value values violation warning wrapper zero
    """.split()  # noqa: SIM905
)
# Exceptions that any program raises, beside Python's built-in ones; and the codes and signals that stand for a type
_STOCK_TYPE = re.compile(
    r"(?:Runtime|NullPointer|NullReference|IllegalState|IllegalArgument|InvalidOperation|Argument|IO|ClassCast|Range"
    r"|State|Format|NoMethod|NoSuchMethod|\w*OutOf\w+)?(?:Error|Exception)|SIG[A-Z]+|EXC_\w+|[A-Z]*\d+|[a-z][a-z -]*"
)
_VARIES = re.compile(r"(?<![A-Za-z\d])\d|[/\\]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Error:
    """One error of a report. What is derived from its message is worked out when it is first asked for."""

    # Without its module. A compiler's code, such as "E0308", stands for a type. Empty where there is none.
    type: str
    # The first line, as it was written
    message: str
    # For quoting. It stands in the title or the text to the letter, so it is cut short where the paste was damaged.
    line: str
    source: Source
    later_lines: str = field(default="", repr=False)
    # The report shows the error that this one only passes on.
    has_cause: bool = False

    @cached_property
    def shape(self) -> str:
        """The message's first sentence, masked."""
        return error_shape(self.type, f"{self.message}\n{self.later_lines}".strip())

    @cached_property
    def key(self) -> str:
        """What two reports of this error have exactly alike, however each was pasted."""
        return f"{type_key(self.type)}:{_NOT_ALPHANUMERIC.sub('', PLACEHOLDER.sub('', self.shape)).lower()}"

    @cached_property
    def values(self) -> tuple[tuple[str, str], ...]:
        """What the shape hides, such as `("path", "/srv/a.csv")`. Two errors with one key differ in these."""
        return masked_values(f"{self.message} {self.later_lines}", self.shape)

    @cached_property
    def specific_words(self) -> frozenset[str]:
        return specific_words(self.shape)

    @cached_property
    def is_environmental(self) -> bool:
        """Whether it comes from the reporter's machine, so that even the place where it was raised says nothing."""
        return _ENVIRONMENT.search(f"{self.type}: {self.message}") is not None

    @cached_property
    def is_wrapper(self) -> bool:
        """Whether it only says that something else failed, and so reads the same for every cause."""
        return self.has_cause or is_wrapper(self.type, self.message)

    @property
    def has_specific_type(self) -> bool:
        """Whether the type is a library's own, and not one that any program raises."""
        return bool(self.type) and not hasattr(builtins, self.type) and not _STOCK_TYPE.fullmatch(self.type)

    @cached_property
    def is_telling(self) -> bool:
        """Whether it says enough to identify a problem by itself. "list index out of range" does not."""
        if self.is_environmental or self.is_wrapper:
            return False
        is_sentence = _count(tokens(PLACEHOLDER.sub(" ", self.shape))) >= FEWEST_WORDS_IN_A_SENTENCE
        return _count(self.specific_words) + self.has_specific_type + is_sentence >= FEWEST_SPECIFIC_WORDS


def specific_words(message: str) -> frozenset[str]:
    """The words of a message that are particular to it: no stock words, exception names, numbers or placeholders."""
    named = (
        word for word in tokens(PLACEHOLDER.sub(" ", message)) if not word.endswith(("Error", "Exception", "Warning"))
    )
    words = (word.lower().strip("_") for word in named)
    return frozenset(word for word in words if len(word) > 1 and not word[0].isdigit()) - FILLER - _STOCK_WORDS


def _count(words: Iterable[str]) -> int:
    """Chinese has no spaces, and about two characters to a word."""
    return sum(max(1, len(word) // 2) if is_unspaced(word) else 1 for word in words)


def list_errors(
    crash: Crash | None, traces: Sequence[Trace], named: Sequence[BareError], prose: str, written: str
) -> tuple[Error, ...]:
    """Each error once, the one that identifies the problem first. `written` is the title and text before repair."""
    found = chain(
        _errors_of_crash(crash) if crash else (),
        (_raised(trace, "trace") for trace in traces if (trace.type or trace.message) and not trace.is_bystander),
        (_error(error.type, error.message, "named") for error in named),
        (Error(e.code, e.message, e.line, "warning" if e.is_warning else "printed") for e in printed_errors(prose)),
    )
    errors = _distinct(islice(found, MOST_CANDIDATES))
    if len(errors) > 1:
        errors.sort(key=lambda error: (error.source == "warning", error.is_wrapper))
    return tuple(_quotable(error, written) for error in errors[:MOST_ERRORS])


def _errors_of_crash(crash: Crash) -> list[Error]:
    errors = [
        _raised(trace, "crash") for trace in (crash.trace, crash.root_cause) if trace and (trace.type or trace.message)
    ]
    if len(errors) < 2 or crash.root_cause is None:
        return errors
    if any(part.name == "wrapper" for part in crash.parts):
        return [errors[1], replace(errors[0], has_cause=True)]
    return errors[::-1] if crash.root_cause.link in ("cause", "member") else errors


def _raised(trace: Trace, source: Source) -> Error:
    return _error(trace.type or "", trace.message or "", source)


def _error(name: str, message: str, source: Source) -> Error:
    first, _, later_lines = message.partition("\n")
    name, first = name.rpartition(".")[2], first[:LONGEST_LINE].strip()
    return Error(name, first, f"{name}: {first}" if name and first else name or first, source, later_lines)


def _distinct(found: Iterable[Error]) -> list[Error]:
    errors: list[Error] = []
    for error in found:
        place = next((place for place, other in enumerate(errors) if _repeats(error, other)), None)
        if place is None:
            errors.append(error)
        elif errors[place].source == error.source == "named" and error.message.startswith(errors[place].message):
            errors[place] = error  # A title has room only for the start.
        elif error.source == "printed" and error.message == errors[place].message:
            errors[place] = replace(errors[place], line=error.line)
    return errors


def _repeats(error: Error, earlier: Error) -> bool:
    if error.type and earlier.type and type_key(error.type) != type_key(earlier.type):
        return False
    if not (error.message and earlier.message):
        return error.type == earlier.type
    shorter, longer = sorted((error.message, earlier.message), key=len)
    is_part = error.source not in ("crash", "trace") and (longer.startswith(shorter) or longer.endswith(shorter))
    return is_part or _fixed_words(error.message) == _fixed_words(earlier.message)


@lru_cache(maxsize=MOST_CANDIDATES)
def _fixed_words(message: str) -> str:
    """The message without its numbers and paths. Within one text that tells a repeat, far quicker than masking."""
    return " ".join(word for word in message.split() if not _VARIES.search(word)) or message


def _quotable(error: Error, written: str) -> Error:
    if error.line in written:
        return error
    if error.message and error.message in written:
        return replace(error, line=error.message)
    return replace(error, line=max((_written_start(line, written) for line in (error.line, error.message)), key=len))


def _written_start(line: str, written: str) -> str:
    """As many of the line's first words as stand in the text."""
    ends = [word.end() for word in re.finditer(r"[^\s:]+", line)]
    count = bisect_left(ends, True, key=lambda end: line[:end] not in written)
    return line[: ends[count - 1]] if count else ""
