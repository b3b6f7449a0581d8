"""Reduce a crash to what is the same on every machine. The hash and its explanation come from one list of parts."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from classifier.settings import FrameRules
from classifier.traces.culprit import culprit_of, is_deliberate_panic, without_panic_hooks
from classifier.traces.errors import specific_words
from classifier.traces.frames import ClassifiedFrame, classify_frames, is_example, started_script
from classifier.traces.main_crash import Incident
from classifier.traces.messages import message_shape, type_key
from classifier.traces.model import Crash, Part, Trace
from classifier.traces.wrappers import is_wrapper, printed_reason

# Raise this whenever a change in this package gives some text another fingerprint.
FINGERPRINT_VERSION = 8

MOST_ADDED_WORDS = 3
MOST_EXAMPLE_FILES = 3

# A message that names its bug wherever it is raised
_SELF_EXPLANATORY = re.compile(
    r"No module named|cannot import name|module '[\w.]+' has no attribute|Cannot find module"
)
_COMMON_FUNCTION = re.compile(r"main|run|init|call|forward|get|load|getitem|setup|handler?|wrapper|process|start")
_SIGNAL = re.compile(r"SIG[A-Z]+|EXC_|signal \d")
# Markdown eats tags and underscores, and wrapping moves spaces.
_FRAGILE = re.compile(r"<\w+>|[\W_]")
# A screenshot does not tell these apart.
_LOOK_ALIKES = str.maketrans("i10", "llo")

_IGNORED_FRAMES = {
    "own": ("reporter's frames", "everyone's script is different"),
    "library": ("calling frames", "one bug can be reached in many ways, and pastes are cut short"),
    "standard": ("standard-library frames", "their caller is at fault, and they change with the language's version"),
    "tool": ("tool frames", "debuggers, test runners and import machinery come and go"),
}


def describe_crash(incident: Incident, rules: FrameRules, text: str, start: int) -> Crash:
    """List what identifies the crash that begins at `start` in the text, and what is left out."""
    script = started_script(incident.final, rules)
    raised, cause = incident.final, incident.root_cause
    parts = [Part("language", raised.language, True, "each runtime has its own errors")]
    if cause and _only_wraps(raised, cause, incident.members):
        parts.append(Part("wrapper", raised.type or "", False, "it only passes on the exception inside it"))
        raised, cause = cause, None
    frames = classify_frames(raised, rules, script)
    culprit = culprit_of(raised, frames)
    parts += _parts_of(raised, culprit, "")
    for other in incident.members if len(incident.members) > 1 else filter(None, [cause]):
        parts += _parts_of(other, culprit_of(other, classify_frames(other, rules, script)), "cause's ")
    if reason := printed_reason(raised, text, start):
        parts.append(Part("reason", reason, True, "the error only reports a failure elsewhere, and this is its cause"))
    parts += _native_reasons(raised, incident.details)
    parts += _ignored(frames, culprit)
    beside = [
        trace for trace in (incident.final, incident.root_cause, *incident.details) if trace and trace is not raised
    ]
    all_frames = [each for trace in beside for each in classify_frames(trace, rules, script)]
    all_frames += without_panic_hooks(frames) if raised.language == "rust" else frames
    return Crash(
        trace=incident.final,
        root_cause=incident.root_cause,
        culprit=culprit.frame if culprit else None,
        package=culprit.package if culprit else None,
        message_shape=message_shape(raised),
        frame_keys=_frame_keys(all_frames),
        parts=tuple(parts),
        in_reporters_code=_is_in_reporters_code(raised, all_frames),
    )


def fingerprint_of(crash: Crash) -> str | None:
    """Hash the counted parts. The members of a group count in any order, and however often they are repeated.

    A stack with no symbols, and at most a signal, reads like any other such stack, and so gets none.
    """
    if all(part.name == "language" or _SIGNAL.match(part.value) for part in crash.parts if part.counted):
        return None
    values = ((part.name, _FRAGILE.sub("", part.value).lower()) for part in crash.parts if part.counted)
    counted = {(name, value.translate(_LOOK_ALIKES)) for name, value in values}
    lines = sorted(f"{name}={value}" for name, value in counted if value)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _is_in_reporters_code(raised: Trace, frames: list[ClassifiedFrame]) -> bool:
    programs = [each for each in frames if each.origin in ("own", "library") or each.is_installed]
    if not programs:
        # A panic may name only the runtime's own file, and its stock message could come from any program.
        return bool(frames) and raised.language in ("rust", "go") and not specific_words(message_shape(raised))
    # A Python program starts with top-level code. Without that, this is the end of a longer traceback.
    is_whole = raised.language != "python" or any(not each.function for each in programs)
    return is_whole and all(map(is_example, programs)) and len({each.path for each in programs}) <= MOST_EXAMPLE_FILES


def _only_wraps(outer: Trace, inner: Trace, members: Sequence[Trace]) -> bool:
    """Whether this is the same error again, as when a worker's exception is raised in its parent."""
    if members:
        return len(members) == 1
    message, name = outer.message or "", type_key(inner.type)
    if message.startswith(f"Caught {name} in") or (outer.type or "").endswith(f"({name})"):
        return True
    if not inner.frames:
        return False
    if (type_key(outer.type), message_shape(outer)) == (name, message_shape(inner)):
        return True
    return (is_wrapper(outer.type, outer.message) and not is_wrapper(inner.type, inner.message)) or _only_quotes(
        outer, inner
    )


def _only_quotes(outer: Trace, inner: Trace) -> bool:
    """Whether the outer message only introduces the inner trace, or repeats its error with hardly a word more."""
    message, quoted = outer.message or "", message_shape(inner)
    if inner.link == "cause" and inner.type and (not message.strip("\"'( ") or message.endswith((":", ","))):
        return True
    before, found, after = message_shape(outer).partition(quoted) if quoted else ("", "", "")
    names_inner = type_key(inner.type) in before or len(quoted.split()) > MOST_ADDED_WORDS
    return bool(found) and names_inner and len(f"{before} {after}".split()) <= MOST_ADDED_WORDS


def _parts_of(trace: Trace, culprit: ClassifiedFrame | None, whose: str) -> Iterator[Part]:
    shape = message_shape(trace)
    # Dart prints many errors without their type, which only Flutter's banner adds.
    if trace.type and not (trace.language == "dart" and shape):
        yield Part(f"{whose}exception", type_key(trace.type), True, "the kind of failure")
    if shape:
        yield Part(f"{whose}message", shape, True, "names are kept; numbers, addresses and paths are masked")
    if culprit is None:
        return
    name = f"{whose}culprit"
    if is_deliberate_panic(trace) and len(specific_words(shape)) > 1:
        yield Part(name, culprit.key, False, "only a backtrace shows it, and the message says enough")
    elif culprit.origin != "own" or not (culprit.file or trace.language == "python"):
        yield Part(name, culprit.key, True, "the innermost frame outside the language and its tools")
    elif _SELF_EXPLANATORY.match(shape) or (shape and not culprit.function and trace.language == "python"):
        yield Part(name, culprit.key, False, "it is the reporter's own script, and the message says enough")
    elif shape and culprit.in_script and culprit.function and not _COMMON_FUNCTION.fullmatch(culprit.function):
        yield Part(name, culprit.function, True, "the function that failed; a script's file may go by any name")
    else:
        yield Part(name, culprit.key, True, "the place that failed, in the reporter's own code")


def _native_reasons(raised: Trace, details: Sequence[Trace]) -> Iterator[Part]:
    for detail in details:
        if detail.language == "native" and (shape := message_shape(detail)) not in ("", message_shape(raised)):
            yield Part("native message", shape, True, "the reason that the native code gave")


def _ignored(frames: list[ClassifiedFrame], culprit: ClassifiedFrame | None) -> Iterator[Part]:
    counts = Counter(each.origin for each in frames if each is not culprit)
    for origin, count in counts.items():
        is_script = origin == "own" and any(each.file for each in frames if each.origin == "own")
        name, reason = _IGNORED_FRAMES["library" if origin == "own" and not is_script else origin]
        yield Part(name, str(count), False, reason)
    if culprit and culprit.frame.file:
        place = ":".join(str(piece) for piece in (culprit.frame.file, culprit.frame.line) if piece)
        yield Part("install path and line", place, False, "they change with the machine and the version")


def _frame_keys(frames: list[ClassifiedFrame]) -> tuple[str, ...]:
    """The keys of the frames, each at its innermost place, without the top level of the reporter's script."""
    telling = (p.key for p in reversed(frames) if p.origin == "library" or (p.origin == "own" and p.function))
    return tuple(reversed(dict.fromkeys(filter(None, telling))))
