"""Reduce a crash to what is the same on every machine. The hash and its explanation come from one list of parts."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from classifier.settings import FrameRules
from classifier.traces.main_crash import Incident
from classifier.traces.masking import mask
from classifier.traces.model import Crash, Part, Trace
from classifier.traces.origins import Placed, place_frames, started_script

# Raise this whenever a change in this package gives some text another fingerprint.
FINGERPRINT_VERSION = 5

MOST_MESSAGE_WORDS = 24
FEWEST_RECURSIVE_CALLS = 3

# Python 2's names, and Python 3's finer ones
_SAME_TYPE = {"ModuleNotFoundError": "ImportError", "IOError": "OSError", "WindowsError": "OSError"}
# What only some versions say: a suggestion, the class before a method, where the recursion happened to stop
_WORDING = re.compile(
    r"\.? (?:Did you mean|Did you forget|Perhaps you).*|^[\w.<>]+\.(?=\w+\(\) )|(?<=recursion depth exceeded).*"
    r"|\[(?:Errno|WinError) -?\d+\] | \(\d+ sub-exceptions?\)| \((?:/|[A-Za-z]:\\|unknown location)[^()]*\)$"
)
# A full stop; or in a flattened paste, the start of a ruler, a prompt or the reporter's own words
_END_OF_SENTENCE = re.compile(
    r"(?<=[a-z'\")\]]{2})\. (?=[A-Z\[])|。|请问|麻烦| [-=]{4}| \[end of output| PS [A-Z]:"
    r"| (?=(?:I|I'm|Thanks?|Any|How|What|Why|Is|Does|Please) [a-z])"
)
_MISSING_NAME = re.compile(r"""(?:No module named |.* has no attribute )?(['"]).*?\1(?= [A-Z])""")
# A message that names its bug wherever it is raised
_SELF_EXPLANATORY = re.compile(
    r"No module named|cannot import name|module '[\w.]+' has no attribute|Cannot find module"
)
_STOCK_PANIC = re.compile(
    r"called `?\w+::unwrap|index out of bounds|attempt to |explicit |Box<|internal error: entered"
)
_OVERFLOW = re.compile(r"(?i)recursion|stack ?overflow|call stack size|stack level too deep")
_COMMON_FUNCTION = re.compile(r"main|run|init|call|forward|get|load|getitem|setup|handler?|wrapper|process|start")
# Markdown eats tags and underscores, and wrapping moves spaces.
_FRAGILE = re.compile(r"<\w+>|[\W_]")

_IGNORED_FRAMES = {
    "own": ("reporter's frames", "everyone's script is different"),
    "library": ("calling frames", "one bug can be reached in many ways, and pastes are cut short"),
    "standard": ("standard-library frames", "their caller is at fault, and they change with the language's version"),
    "tool": ("tool frames", "debuggers, test runners and import machinery come and go"),
}


def describe(incident: Incident, rules: FrameRules) -> Crash:
    script = started_script(incident.final, rules)
    raised, cause = incident.final, incident.root_cause
    parts = [Part("language", raised.language, True, "each runtime has its own errors")]
    if cause and _passes_on(raised, cause, incident.members):
        parts.append(Part("wrapper", raised.type or "", False, "it only passes on the exception inside it"))
        raised, cause = cause, None
    frames = place_frames(raised, rules, script)
    culprit = _culprit(raised, frames)
    parts += _parts_of(raised, culprit, "")
    for other in incident.members if len(incident.members) > 1 else filter(None, [cause]):
        parts += _parts_of(other, _culprit(other, place_frames(other, rules, script)), "cause's ")
    parts += _native_reasons(raised, incident.details)
    parts += _ignored(frames, culprit)
    beside = [
        trace for trace in (incident.final, incident.root_cause, *incident.details) if trace and trace is not raised
    ]
    return Crash(
        trace=incident.final,
        root_cause=incident.root_cause,
        culprit=culprit.frame if culprit else None,
        package=culprit.package if culprit else None,
        message_shape=_message_shape(raised),
        frame_keys=_frame_keys([placed for trace in beside for placed in place_frames(trace, rules, script)] + frames),
        parts=tuple(parts),
    )


def fingerprint_of(crash: Crash) -> str:
    """The members of a group count in any order, and however often they are repeated."""
    counted = {(part.name, _FRAGILE.sub("", part.value).lower()) for part in crash.parts if part.counted}
    lines = sorted(f"{name}={value}" for name, value in counted if value)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _passes_on(outer: Trace, inner: Trace, members: Sequence[Trace]) -> bool:
    """Whether this is the same error again, as when a worker's exception is raised in its parent."""
    if members:
        return len(members) == 1
    message = outer.message or ""
    if message.startswith(f"Caught {_type_key(inner)} in") or (outer.type or "").endswith(f"({_type_key(inner)})"):
        return True
    return bool(inner.frames) and (_type_key(outer), _message_shape(outer)) == (_type_key(inner), _message_shape(inner))


def _culprit(trace: Trace, frames: list[Placed]) -> Placed | None:
    """The innermost frame that is neither the language's nor a tool's."""
    named = [placed for placed in frames if placed.key or placed.frame.line]
    suspects = [placed for placed in named if placed.origin in ("own", "library")]
    if not suspects:
        return next((placed for placed in reversed(named) if placed.origin != "tool"), named[-1] if named else None)
    if _OVERFLOW.search(f"{trace.type} {trace.message}"):
        # The stack runs out at any point of the loop, so the loop is known by one fixed member.
        calls = Counter(placed.key for placed in suspects)
        loop = [placed for placed in reversed(suspects) if calls[placed.key] >= FEWEST_RECURSIVE_CALLS]
        if loop:
            return min(loop, key=lambda placed: placed.key)
    innermost = suspects[-1]
    if len(suspects) > 1 and not innermost.function and _is_known_by_caller(trace, innermost, suspects[-2]):
        return suspects[-2]
    return innermost


def _is_known_by_caller(trace: Trace, nameless: Placed, caller: Placed) -> bool:
    if trace.language == "rust":  # One file has many an unwrap().
        return bool(_STOCK_PANIC.match(trace.message or ""))
    # Comprehensions have no frame of their own since Python 3.12.
    return trace.language == "python" and nameless.frame.file == caller.frame.file


def _parts_of(trace: Trace, culprit: Placed | None, whose: str) -> Iterator[Part]:
    shape = _message_shape(trace)
    if trace.type:
        yield Part(f"{whose}exception", _type_key(trace), True, "the kind of failure")
    if shape:
        yield Part(f"{whose}message", shape, True, "names are kept; numbers, addresses and paths are masked")
    if culprit is None:
        return
    name = f"{whose}culprit"
    if culprit.origin != "own" or not (culprit.file or trace.language == "python"):
        yield Part(name, culprit.key, True, "the innermost frame outside the language and its tools")
    elif _SELF_EXPLANATORY.match(shape) or (shape and not culprit.function and trace.language == "python"):
        yield Part(name, culprit.key, False, "it is the reporter's own script, and the message says enough")
    elif shape and culprit.in_script and culprit.function and not _COMMON_FUNCTION.fullmatch(culprit.function):
        yield Part(name, culprit.function, True, "the function that failed; a script's file may go by any name")
    else:
        yield Part(name, culprit.key, True, "the place that failed, in the reporter's own code")


def _native_reasons(raised: Trace, details: Sequence[Trace]) -> Iterator[Part]:
    for detail in details:
        if detail.language == "native" and (shape := _message_shape(detail)) not in ("", _message_shape(raised)):
            yield Part("native message", shape, True, "the reason that the native code gave")


def _ignored(frames: list[Placed], culprit: Placed | None) -> Iterator[Part]:
    counts = Counter(placed.origin for placed in frames if placed is not culprit)
    for origin, count in counts.items():
        is_script = origin == "own" and any(placed.file for placed in frames if placed.origin == "own")
        name, reason = _IGNORED_FRAMES["library" if origin == "own" and not is_script else origin]
        yield Part(name, str(count), False, reason)
    if culprit and culprit.frame.file:
        place = ":".join(str(piece) for piece in (culprit.frame.file, culprit.frame.line) if piece)
        yield Part("install path and line", place, False, "they change with the machine and the version")


def _type_key(trace: Trace) -> str:
    """Without its module, which IPython leaves out."""
    name = (trace.type or "").rpartition(".")[2]
    return _SAME_TYPE.get(name, name)


def _message_shape(trace: Trace) -> str:
    """The first sentence, masked. Past that point, a paste mixes the message with whatever came next."""
    first, second, *_ = f"{trace.message or ''}\n".split("\n", 2)
    line = f"{first} {second}" if first.endswith(":") else first
    if trace.language == "python" and (missing := _MISSING_NAME.match(line)):
        line = missing[0]
    sentence = _END_OF_SENTENCE.split(_WORDING.sub("", line), maxsplit=1)[0]
    return " ".join(mask(sentence).split()[:MOST_MESSAGE_WORDS])


def _frame_keys(frames: list[Placed]) -> tuple[str, ...]:
    """Each frame once, where it is innermost. The top level of the reporter's script says nothing."""
    telling = (p.key for p in reversed(frames) if p.origin == "library" or (p.origin == "own" and p.function))
    return tuple(reversed(dict.fromkeys(filter(None, telling))))
