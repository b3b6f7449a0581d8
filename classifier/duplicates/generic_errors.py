"""Errors that say nothing of a report: those that any program can meet, and those that many in a tracker show."""

import builtins
import re

from classifier.duplicates.index import Index
from classifier.text.filler import FILLER
from classifier.text.terms import Terms, tokens

# An error or a frame is commonplace once this many issues show it, beside the reports of the match's own problem.
COMMONPLACE_COUNT = 8
COMMONPLACE_SHARE = 0.003

# "[Errno 28] No space left on device", "CUDA out of memory", "ERROR: pip's dependency resolver does not ..."
_ENVIRONMENT = re.compile(
    r"(?i)KeyboardInterrupt|SystemExit|SIG(?:INT|KILL|QUIT|TERM)|out of memory|MemoryError|bad_alloc|allocate memory"
    r"|no such file|cannot find the (?:file|path)|(?:not|is) a directory|permission denied|access is denied"
    r"|no space left|broken pipe|timed out|connection (?:refused|reset|aborted)|exit(?:ed with)? (?:status|code)"
    r"|dependency resolver"
)
# The words of the messages that interpreters, compilers and shells have built in.
_STOCK_WORDS = frozenset(
    """
    abort aborted aborting address argument arguments assertion attribute bounds call callable called check code
    command compile compiler core defined dereference dict directory division due dumped empty errno errors exception
    exist exists expected failed failure fatal fault file float illegal index init instruction int internal invalid
    iterable key keyword len length line list main memory missing module name named nil none nonetype null object
    occurred operand option overflow panic panicked pointer positional previous range recursion reference required
    runtime segmentation sigabrt sigbus sigfpe sigill signal sigsegv slice stack str string subscriptable supported
    syntax task thread throw tuple type unable undefined unexpected unknown unsupported unwrap value warning wrapper
    zero
    """.split()  # noqa: SIM905
)


def is_commonplace(index: Index, view: str, terms: Terms, related: int) -> bool:
    """Many issues have every one of these terms, beside the `related` ones that are known to report one problem."""
    most = related + max(COMMONPLACE_COUNT, COMMONPLACE_SHARE * len(index.rows))
    return bool((index.views[view].frequency(terms) > most).all())


def is_environmental(error: str) -> bool:
    """The error comes from the reporter's machine, so even the place where it was raised says nothing."""
    return _ENVIRONMENT.search(error) is not None


def is_built_in(exception: str) -> bool:
    return (
        hasattr(builtins, exception) or exception.lower() in _STOCK_WORDS or exception in ("Error", "RuntimeException")
    )


def specific_words(error: str) -> set[str]:
    """The words of an error that are particular to it: no stock words, exception names or numbers."""
    words = (word.lower().strip("_") for word in tokens(error) if not word.endswith(("Error", "Exception", "Warning")))
    return {word for word in words if len(word) > 1 and not word[0].isdigit()} - FILLER - _STOCK_WORDS
