"""Pick the frame that is to blame for a crash."""

import re
from collections import Counter

from classifier.traces.frames import ClassifiedFrame
from classifier.traces.model import Trace

FEWEST_RECURSIVE_CALLS = 3
DEEPEST_FAILURE_HELPER = 16

_STOCK_PANIC = re.compile(
    r"called `?\w+::unwrap|index out of bounds|attempt to |explicit |Box<|internal error: entered"
)
_OVERFLOW = re.compile(r"(?i)recursion|stack ?overflow|call stack size|stack level too deep")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
# The words in the name of a function that only reports a failure: ggml_abort, ThrowIfError, PrintStackTrace, Fatalf
_FAILURE_HELPER = re.compile(
    r"""(?:^|\ )(?: abort | (?:fatal|panic)(?:f|ln)?(?:\ (?:at|error|impl|internal|handler))? | throw | sigpanic
                  | gopanic | sigtramp | restore\ rt | assert(?:ion)?(?:\ (?:fail\w*|rtn|handler|impl))?
                  | check\ fail\w* | back\ ?trace | stack\ ?trace
                  | (?:sig\w*|segv|crash|terminate)\ handler | handle\ (?:signal|crash)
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
    if not suspects:
        return next((each for each in reversed(named) if each.origin != "tool"), named[-1] if named else None)
    if _OVERFLOW.search(f"{trace.type} {trace.message}"):
        # The stack runs out at any point of the loop, so the loop is known by one fixed member.
        calls = Counter(each.key for each in suspects)
        loop = [each for each in reversed(suspects) if calls[each.key] >= FEWEST_RECURSIVE_CALLS]
        if loop:
            return min(loop, key=lambda each: each.key)
    innermost = suspects[-1]
    if len(suspects) > 1 and not innermost.function and _is_known_by_caller(trace, innermost, suspects[-2]):
        return suspects[-2]
    return innermost


def _without_failure_helpers(trace: Trace, frames: list[ClassifiedFrame]) -> list[ClassifiedFrame]:
    """Drop the helpers at the inner end of a stack, unless nothing else is left."""
    if trace.language == "rust":  # The place of the panic is known with or without a backtrace.
        return frames
    end = len(frames)
    for place in reversed(range(max(1, end - DEEPEST_FAILURE_HELPER), end)):
        is_last_helper = trace.language == "native" and _LAST_NATIVE_HELPER.search(frames[place].function)
        if _is_failure_helper(frames[place]) or (is_last_helper and not _has_suspect(frames[place + 1 : end])):
            end = place
        # Native and Go stacks are printed from inside the helper, so they also hold all that it called.
        elif trace.language not in ("native", "go") and frames[place].origin in ("own", "library"):
            break
    return frames[:end] if any(each.function for each in frames[:end]) else frames


def _has_suspect(frames: list[ClassifiedFrame]) -> bool:
    return any(each.origin in ("own", "library") for each in frames)


def _is_failure_helper(each: ClassifiedFrame) -> bool:
    name = re.split(r"\.|::", each.function)[-1]
    words = " ".join(_WORD.findall(name)).lower()
    return bool(_FAILURE_HELPER.search(words)) and not words.startswith("test")


def _is_known_by_caller(trace: Trace, nameless: ClassifiedFrame, caller: ClassifiedFrame) -> bool:
    if trace.language == "rust":  # One file has many an unwrap().
        return bool(_STOCK_PANIC.match(trace.message or ""))
    # Comprehensions have no frame of their own since Python 3.12.
    return trace.language == "python" and nameless.frame.file == caller.frame.file
