"""Pick the frame that is to blame for a crash."""

import re
from collections import Counter

from classifier.traces.formats.rust import EMPTY_PAYLOAD
from classifier.traces.frames import ClassifiedFrame
from classifier.traces.model import Trace

FEWEST_RECURSIVE_CALLS = 3
DEEPEST_FAILURE_HELPER = 16
DEEPEST_CALL_FROM_MAIN = 12

_STOCK_PANIC = re.compile(
    r"called `?\w+::unwrap|index out of bounds|attempt to |explicit |Box<|internal error: entered"
    r"|byte index |begin <= end|range (?:start|end) index"
)
_PANIC_START = re.compile(r"begin_unwind|begin_panic|panic_fmt|panic_with_hook|panic_handler$")
_AFTER_PRINTED_ERROR = re.compile(rf"\n\n(?:{EMPTY_PAYLOAD.pattern})\Z")
_FROM_CRATE_FOLDER = re.compile(r"/[\w.-]++/src/(?!.*/src/).*")
_ACCESSOR = re.compile(r"::(?:new|at|get|index|slice)$")
_OVERFLOW = re.compile(r"(?i)recursion|stack ?overflow|call stack size|stack level too deep")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
# The words in the name of a function that only reports a failure: ggml_abort, ThrowIfError, PrintStackTrace, Fatalf
_FAILURE_HELPER = re.compile(
    r"""(?:^|\ )(?: abort | (?:fatal|panic)(?:f|ln)?(?:\ (?:at|error|impl|internal|handler))? | throw | sigpanic
                  | gopanic | sigtramp | restore\ rt | assert(?:ion)?(?:\ (?:fail\w*|rtn|handler|impl))?
                  | check\ fail\w* | back\ ?trace | stack\ ?trace | (?:native|call)\ stack(?:\ symbols)?
                  | (?:sig\w*|segv|crash|terminate|exception)\ handler | (?:panic|crash|except)\ ?hook
                  | handle\ (?:signal|crash)
                  | (?:report|raise|cuda)\ error | unreachable(?:\ internal)? | begin\ unwind )$
    | ^(?:throw|rethrow|raise)\ | ^rt\ fail | ^(?:go\ )?panic
    | ^(?:fail|die|invariant|(?:span\ )?bug|(?:create|make|new)\ error)$""",
    re.VERBOSE,
)
# Names that are a helper's only at the very end of a native stack: kiln_fail, but also on_connect_fail
_LAST_NATIVE_HELPER = re.compile(
    r"(?:^|_|::)(?:fail(?:ed|ure)?|die|halt|bail|bug|error|oops|(?:dump|print)_(?:stack|trace))$|::~?Log(?:Message|Fatal)"
)


def culprit_of(trace: Trace, frames: list[ClassifiedFrame]) -> ClassifiedFrame | None:
    """The innermost frame that is neither the language's nor a tool's, nor a helper that reports failures."""
    named = _without_failure_helpers(trace, [each for each in frames if each.key or each.frame.line])
    suspects = [each for each in named if each.origin in ("own", "library")]
    if trace.language == "native" and len(frames) > DEEPEST_CALL_FROM_MAIN and [s.key for s in suspects] == ["main"]:
        suspects = []  # It only runs the event loop.
    if not suspects:
        # A compiled program's tool frames start its threads and print its stacks, and are alike in every crash.
        last_resort = named[-1] if named and trace.language not in ("native", "rust") else None
        return next((each for each in reversed(named) if each.origin != "tool"), last_resort)
    if _OVERFLOW.search(f"{trace.type} {trace.message}"):
        # The stack runs out at any point of the loop, so the loop is known by one fixed member.
        calls = Counter(each.key for each in suspects)
        loop = [each for each in reversed(suspects) if calls[each.key] >= FEWEST_RECURSIVE_CALLS]
        if loop:
            return min(loop, key=lambda each: each.key)
    innermost = suspects[-1]
    if len(suspects) == 1 or innermost.function:
        return innermost
    if trace.language == "rust":
        return _blamed_for_panic(trace, innermost, suspects[:-1])
    # Comprehensions have no frame of their own since Python 3.12.
    is_comprehension = trace.language == "python" and innermost.frame.file == suspects[-2].frame.file
    return suspects[-2] if is_comprehension else innermost


def _without_failure_helpers(trace: Trace, frames: list[ClassifiedFrame]) -> list[ClassifiedFrame]:
    """Drop the helpers at the inner end of a stack. A script that has no other frame keeps them."""
    if trace.language == "rust":
        kept = without_panic_hooks(frames)
        return [each for each in kept if each.function] if is_deliberate_panic(trace) else kept
    end, is_compiled = len(frames), trace.language in ("native", "go")
    for place in reversed(range(max(0 if is_compiled else 1, end - DEEPEST_FAILURE_HELPER), end)):
        is_last_helper = trace.language == "native" and _LAST_NATIVE_HELPER.search(frames[place].function)
        if _is_failure_helper(frames[place]) or (is_last_helper and not _has_suspect(frames[place + 1 : end])):
            end = place
        # Native and Go stacks are printed from inside the helper, so they also hold all that it called.
        elif not is_compiled and frames[place].origin in ("own", "library"):
            break
    return frames[:end] if is_compiled or any(each.function for each in frames[:end]) else frames


def _has_suspect(frames: list[ClassifiedFrame]) -> bool:
    return any(each.origin in ("own", "library") for each in frames)


def _is_failure_helper(each: ClassifiedFrame) -> bool:
    name = re.split(r"\.|::", each.function)[-1]
    words = " ".join(_WORD.findall(name)).lower()
    return bool(_FAILURE_HELPER.search(words)) and not words.startswith("test")


def _blamed_for_panic(trace: Trace, site: ClassifiedFrame, callers: list[ClassifiedFrame]) -> ClassifiedFrame:
    """The place of the panic, which is known with or without a backtrace, unless many bugs end there."""
    message = trace.message or ""
    # An accessor or a constructor only checks that its caller is right.
    caller = next((each for each in reversed(callers) if not _ACCESSOR.search(each.function)), callers[-1])
    if _STOCK_PANIC.match(message):  # One file has many an unwrap().
        return caller
    if message.startswith("assertion") and (in_crate := _FROM_CRATE_FOLDER.search(site.path)):
        crate, has_crate, _ = caller.function.lower().partition("::")
        is_other_crate = has_crate and crate not in re.split(r"[/.]|_(?=\d)", in_crate[0].replace("-", "_"))
        return caller if is_other_crate else site
    return site


def is_deliberate_panic(trace: Trace) -> bool:
    """Whether a Rust program printed its error and then panicked to stop. The place of that is one for all errors."""
    return trace.language == "rust" and bool(_AFTER_PRINTED_ERROR.search(trace.message or ""))


def without_panic_hooks(frames: list[ClassifiedFrame]) -> list[ClassifiedFrame]:
    """Drop what ran after the panic began, whoever wrote it, and keep the place of the panic."""
    start = next((place for place, each in enumerate(frames) if _PANIC_START.search(each.function)), len(frames))
    return frames[:start] + [each for each in frames[start:][-1:] if not each.function]
