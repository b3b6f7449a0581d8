"""Put Python's headings, frames and exceptions together into traces.

This reads the interpreter's own output and faulthandler's, and that of IPython, rich, loguru and Django.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from classifier.traces.formats.python.error_above import ErrorAbove, error_above, line_above
from classifier.traces.formats.python.exceptions import Raised, exception_in, exception_line, stray_lines
from classifier.traces.formats.python.frames import PythonFrame, python_frames
from classifier.traces.formats.python.headings import Heading, headings
from classifier.traces.formats.scanning import FENCE, Format, FoundTrace, clues, count_lines, last_match
from classifier.traces.model import Link, Trace

MOST_STRAY_LINES = 15
LOOK_BACK = 600
LONGEST_REPORT_HEAD = 3000

_LINKS: dict[str, Link] = {"original": "cause", "inner": "detail"}

# Fatal Python error: Segmentation fault   |   Timeout (0:00:30)!
_FATAL = re.compile(
    r"(?:Fatal Python error|Windows fatal exception): (?P<message>.+?)(?= Python runtime state| Thread 0x|$)"
    r"|Timeout \([\d:.]+\)!",
    re.MULTILINE,
)
_CURRENT_THREAD_OR_NEXT_DUMP = re.compile(r"(?P<current>Current\sthread)|Fatal Python error|Windows fatal|Timeout \(")
_RAISE = re.compile(r"\s++raise\b")
_IGNORED = re.compile(r"Exception ignored[^\n]*\s*$|--- Logging error ---\s*$")
# A traceback with no frames after a prompt is an example in documentation.
_DOCTEST = re.compile(r">>> |\.\.\. ")
# Other languages borrow Python's wording: OCaml's and Coq's 'File "a.ml", line 3', Bazel's and Nim's "Traceback"
# Python's own frames are in its source files, in scripts with no extension, in templates and in extension modules.
_OTHER_LANGUAGE = re.compile(
    r"\.(?!\w*py|px[di]|f?cgi|wsgi|spec|tac|sage|smk|x?sh|exe|bin|so|cc?$|cpp|html?|j2|jinja|mako|tpl|txt|rst|md)"
    r"[a-z]{1,8}$|(?<![^/\\])(?:BUILD|WORKSPACE|Tiltfile|dune|dune-project)$"
)
# kiln.nim(12) fire   |   1: from kiln.rb:3:in 'fire'
_OTHER_FRAME = re.compile(r"\.[a-z]{1,5}(?:\(\d+(?:, \d+)?\) \w|:\d+:in )|, line \d+, (?:column|character)")
# The reporter's own words between two traces
_PARAGRAPH = re.compile(r"\n\n *\w.*\n\n")
# pytest repeats a trace that an exception's message holds, with "E" before each line
_PYTEST_MARGIN = re.compile(r"(?<!\S)E +$")


@dataclass(slots=True)
class _Draft:
    start: int
    heading: Heading | None
    link: Link | None
    frames: list[PythonFrame] = field(default_factory=list)


class _Assembler:
    """Takes headings and frames in order, each with the text that follows it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.found: list[FoundTrace] = []
        self.draft: _Draft | None = None
        self.next_link: Link | None = None
        # Where the last frames that made no trace end
        self.dropped_end = 0
        self.in_group = False
        self.fatal_message: str | None = None
        self.has_current_thread = True
        self.in_dump = False

    def take_heading(self, heading: Heading, previous_end: int, gap: str, is_last: bool) -> None:
        self.finish(Raised(None, heading.earlier_message, 0, 0) if heading.earlier_message else None, heading.start)
        before = self.text[max(previous_end, heading.start - LOOK_BACK) : heading.start]
        if heading.kind == "group end":
            self.in_group = False
        elif heading.kind in ("chain", "member"):
            self._take_link(heading, before, gap)
        elif heading.kind in ("thread", "current thread"):
            self._start_thread(heading, before)
        else:
            self._start(heading.start, heading, self.next_link or _LINKS.get(heading.kind))
            if is_last and not _DOCTEST.search(before):
                self._take_cut_middle(heading, gap)

    def take_frame(self, frame: PythonFrame, gap: str, is_last: bool) -> None:
        if self.draft is None:
            if not frame.certain:
                return
            self._start(frame.start, None, self.next_link)
        assert self.draft
        self.draft.frames.append(frame)
        announced = self.draft.heading.announced_type if self.draft.heading else None
        raised = None
        indent = _indent_at(self.text, frame.start)
        if frame.style == "plain" or (frame.style == "listing" and (is_last or "Error" in gap or announced)):
            raised = exception_in(gap, indent, announced, is_last and self.draft.link != "detail")
        is_fenced_off = raised is not None and FENCE in gap[: raised.start]
        if raised and (is_fenced_off or not is_last) and self._names_errors_first():
            self.finish()
            self.next_link = None if is_fenced_off else "effect"
        elif raised:
            self.finish(raised, frame.end)
        elif _leaves_trace(frame, gap, indent):
            self.finish()

    def finish(self, raised: Raised | None = None, offset: int = 0) -> None:
        """End the open trace, if there is one. `raised` was found in the text from `offset` on."""
        draft, self.draft = self.draft, None
        above = self._error_above(draft) if draft and draft.frames and not raised else None
        if draft is None or not _is_trace(draft, raised or above, self.fatal_message):
            self.dropped_end = draft.frames[-1].end if draft and draft.frames else self.dropped_end
            self.next_link = self.next_link or (draft.link if draft and draft.link != "thread" else None)
            return
        kind = draft.heading.kind if draft.heading else None
        frames = tuple(printed.frame for printed in draft.frames)
        frames_start = draft.frames[0].start if frames else draft.start
        frames_end = offset + raised.start if raised else draft.frames[-1].end if frames else draft.start
        if kind in ("thread", "current thread") or (kind is None and draft.frames[-1].style == "dump"):
            message = self.fatal_message if kind != "thread" or not self.has_current_thread else None
            trace = Trace("python", None, message, frames[::-1], draft.link, is_bystander=kind == "thread")
            self.in_dump = True
        else:
            before = self.text[max(0, draft.start - LOOK_BACK) : draft.start]
            error = raised or above
            name = (error.type if error else None) or (draft.heading.announced_type if draft.heading else None)
            is_ignored, is_in_report_fields = bool(_IGNORED.search(before)), bool(above and above.is_in_report)
            trace = Trace(
                "python", name, error.message if error else None, frames, draft.link, is_ignored, is_in_report_fields
            )
            draft.start -= above.distance if above else 0
            self.in_dump = False
        end = offset + raised.end if raised else frames_end
        self.found.append(FoundTrace(trace, draft.start, end, frames_start, frames_end))

    def _error_above(self, draft: _Draft) -> ErrorAbove | None:
        if draft.link in ("detail", "thread") or (draft.heading and draft.heading.announced_type):
            return None
        start = max(self.found[-1].end if self.found else 0, self.dropped_end, draft.start - LONGEST_REPORT_HEAD)
        lead = self.text[start : draft.start]
        # A stack that ends in "raise" was not cut short, so its error must stand above it.
        is_whole = draft.heading is None and len(draft.frames) > 1 and _RAISE.match(self.text, draft.frames[-1].end)
        return error_above(lead, draft.heading is not None) or (line_above(lead) if is_whole else None)

    def _names_errors_first(self) -> bool:
        """Whether the open trace has its exception above it, so that a later one belongs to another trace."""
        above = self._error_above(self.draft) if self.draft and not self.draft.heading else None
        return bool(above and above.type)

    def _start(self, start: int, heading: Heading | None, link: Link | None) -> None:
        if link is None and self._is_in_message(start, heading):
            link = "cause"
        self.draft = _Draft(start, heading, link if self.found else None)
        self.next_link = None

    def _is_in_message(self, start: int, heading: Heading | None) -> bool:
        """Whether the last exception quotes the trace that starts here, as one raised for a worker does."""
        if not self.found or not self.found[-1].trace.type or start - self.found[-1].end > LOOK_BACK:
            return False
        last = self.found[-1]
        between = self.text[last.end : start].replace('"""', "")
        if count_lines(between) > 1 or FENCE in between or _PARAGRAPH.search(between):
            return False
        introduces = self.text[last.frames_end : start].rstrip("\"'( \n").endswith((":", ","))
        return introduces or (heading is None and "ray::" in (last.trace.message or ""))

    def _take_cut_middle(self, heading: Heading, gap: str) -> None:
        """Take a heading that goes straight on to its exception, because the frames were left out."""
        raised = exception_in(gap.partition(FENCE)[0][:LOOK_BACK], 0, heading.announced_type, is_last=False)
        if raised is None or _OTHER_FRAME.search(gap, 0, raised.start):
            return
        if "\n" in gap[: raised.start] and not (raised.type or "").endswith("Traceback"):
            self.finish(raised, heading.end)

    def _start_thread(self, heading: Heading, before: str) -> None:
        if fatal := last_match(_FATAL, before):
            self.fatal_message, self.in_dump = (fatal["message"] or "").strip() or None, False
            # A crash in a thread that Python does not run leaves every thread unmarked.
            following = _CURRENT_THREAD_OR_NEXT_DUMP.search(self.text, heading.start)
            self.has_current_thread = bool(following and following["current"])
        self.draft = _Draft(heading.start, heading, "thread" if self.in_dump else None)

    def _take_link(self, heading: Heading, before: str, gap: str) -> None:
        """Take a link of a chain or group, with any frameless exception beside it, which was never raised."""
        if heading.kind == "member":
            self.in_group = True
        elif not self.found or self.found[-1].end < heading.start - len(before.rpartition(FENCE)[2]):
            earlier, _, line = before.rstrip().rpartition("\n")
            if not line.startswith("E "):  # That one is pytest's.
                self._add_frameless(exception_line(line.strip()), heading.start - len(before) + len(earlier))
        self.next_link = "member" if self.in_group else "effect"
        self._add_frameless(exception_line(gap.lstrip(" |\n")), heading.end)

    def _add_frameless(self, raised: Raised | None, start: int) -> None:
        if raised and not (raised.type or "").endswith("Traceback"):
            trace = Trace("python", raised.type, raised.message, (), self.next_link if self.found else None)
            self.found.append(FoundTrace(trace, start, start + raised.end, start, start))
            self.next_link = None


def _find(text: str) -> Iterator[FoundTrace]:
    marks = _marks(text)
    assembler = _Assembler(text)
    previous_end = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        gap = text[mark.end : following.start if following else len(text)]
        if isinstance(mark, Heading):
            assembler.take_heading(mark, previous_end, gap, not isinstance(following, PythonFrame))
        else:
            assembler.take_frame(mark, gap, is_last=not (isinstance(following, PythonFrame) and following.certain))
        previous_end = mark.end
    assembler.finish()
    yield from assembler.found


def _marks(text: str) -> list[Heading | PythonFrame]:
    """Headings and frames in order. What might be a sentence counts as a frame only within a listing."""
    candidates: list[Heading | PythonFrame] = [*headings(text), *python_frames(text)]
    marks: list[Heading | PythonFrame] = []
    in_listing = False
    for mark in sorted(candidates, key=lambda mark: mark.start):
        if isinstance(mark, Heading):
            in_listing = not text.endswith(":", 0, mark.end)
        elif (mark.certain or in_listing) and not _is_quoted_by_pytest(text, mark):
            in_listing = mark.style == "listing"
        else:
            continue
        marks.append(mark)
    return marks


def _line_before(text: str, position: int) -> str:
    return text[max(0, position - 60) : position].rpartition("\n")[2]


def _indent_at(text: str, position: int) -> int:
    return len(_line_before(text, position))


def _is_quoted_by_pytest(text: str, frame: PythonFrame) -> bool:
    """Whether the frame is the place of a SyntaxError, which belongs to pytest's own trace."""
    return frame.frame.function is None and bool(_PYTEST_MARGIN.search(_line_before(text, frame.start)))


def _leaves_trace(frame: PythonFrame, gap: str, indent: int) -> bool:
    if FENCE in gap:
        return bool(gap.partition(FENCE)[2].strip("`\n ."))
    return frame.style != "listing" and sum(1 for _ in stray_lines(gap, indent)) > MOST_STRAY_LINES


def _is_trace(draft: _Draft, raised: Raised | ErrorAbove | None, fatal_message: str | None) -> bool:
    """Whether this is a Python trace. A heading alone, or one frame quoted in a sentence, is talk about one."""
    if draft.frames and all(_OTHER_LANGUAGE.search(printed.frame.file or "") for printed in draft.frames):
        return False
    if not draft.frames:
        return bool(raised and raised.type) or bool(
            draft.heading and draft.heading.kind == "current thread" and fatal_message
        )
    return bool(draft.heading or raised) or (len(draft.frames) > 1 and any(f.frame.function for f in draft.frames))


FORMAT = Format(clues(r"most\s+recent", r"File\s+[\"'~/<A-Z]", r"--> ?\d", "❱", r"Cell In"), _find)
