"""What is read from a text. Every string here is untrusted."""

from dataclasses import dataclass
from typing import Literal

# "output" is an error that a tool printed with no stack. It is a crash's trace, but never among a text's traces.
Language = Literal["python", "native", "java", "javascript", "go", "rust", "dotnet", "ruby", "php", "dart", "output"]

# How a trace relates to the one printed before it.
Link = Literal[
    "effect",  # it was raised because of that one, or while handling it
    "cause",  # it caused that one: "Caused by", or a worker's original traceback
    "member",  # it is part of the same exception group
    "detail",  # it is another stack of the same crash, such as the native one inside a Python message
    "thread",  # it is another thread of the same dump
]


@dataclass(frozen=True, slots=True)
class Frame:
    file: str | None
    line: int | None
    function: str | None
    # The shared library or executable that a native frame is in.
    binary: str | None = None
    # Its place in that binary, where the symbols were stripped.
    offset: int | None = None


@dataclass(frozen=True, slots=True)
class Trace:
    """One exception or stack. The innermost frame is last."""

    language: Language
    type: str | None
    message: str | None
    frames: tuple[Frame, ...]
    link: Link | None = None
    # Printed along the way, and not what stopped the program: an idle thread, an ignored exception.
    is_bystander: bool = False
    # Named in the fields of an error report, whose log may hold other traces too.
    is_in_report_fields: bool = False


@dataclass(frozen=True, slots=True)
class BareError:
    """`SomeError: message` with no frames, as in a title or a sentence."""

    type: str
    message: str


@dataclass(frozen=True, slots=True)
class Part:
    """Something about a crash that its fingerprint counts or leaves out."""

    name: str
    value: str
    counted: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Crash:
    """A text's main crash. `trace` is its final exception, and `root_cause` the first one, where there are several."""

    trace: Trace
    root_cause: Trace | None
    culprit: Frame | None
    package: str | None
    message_shape: str
    # The frames that matter, named alike on every machine, with recursion collapsed and the innermost last.
    frame_keys: tuple[str, ...]
    parts: tuple[Part, ...]
    # It never left the reporter's example code or the language's runtime, or it is a compiler's verdict on that code.
    in_reporters_code: bool = False
