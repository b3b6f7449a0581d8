"""Show people what was read from a paste: the cleaned traces, the culprit, and what the fingerprint is made of."""

from itertools import groupby

from rich.console import Console
from rich.table import Table
from rich.text import Text

from classifier.traces import Crash, Frame, Reading, Trace

MESSAGE_LINES_SHOWN = 6


def show_reading(console: Console, reading: Reading) -> None:
    if reading.crash is None:
        console.print("No trace found.", style="dim")
    else:
        for trace in reading.traces:
            _show_trace(console, trace, reading.crash)
        _show_fingerprint(console, reading.crash, reading.fingerprint)
    for error in reading.named_errors:
        console.print(_plain(f"Mentioned without frames: {error.type}: {error.message}"))


def _show_trace(console: Console, trace: Trace, crash: Crash) -> None:
    role = ", main crash" if trace is crash.trace else ", root cause" if trace is crash.root_cause else ""
    console.print(_plain(trace.type or "Stack", "bold red") + _plain(f"  ({trace.language}{role})", "dim"))
    for line in (trace.message or "").splitlines()[:MESSAGE_LINES_SHOWN]:
        console.print(_plain(f"  {line}"))
    for frame, run in groupby(trace.frames):
        repeats = list(run)
        label = _describe(frame) + (f"  ({len(repeats)} times)" if len(repeats) > 1 else "")
        is_culprit = any(repeat is crash.culprit for repeat in repeats)
        console.print(_plain(f"  > {label}", "bold") if is_culprit else _plain(f"    {label}", "dim"), soft_wrap=True)
    console.print()


def _show_fingerprint(console: Console, crash: Crash, fingerprint: str | None) -> None:
    if crash.culprit:
        package = f", in {crash.package}" if crash.package else ""
        console.print(_plain("Culprit: ", "bold") + _plain(_describe(crash.culprit) + package), soft_wrap=True)
    console.print(_plain("Fingerprint: ", "bold") + _plain(fingerprint or "none"))
    table = Table(box=None, header_style="dim")
    for heading in ("Part", "Value", "Counted", "Why"):
        table.add_column(heading, overflow="fold")
    for part in crash.parts:
        cells = (part.name, part.value, "yes" if part.counted else "no", part.reason)
        table.add_row(*map(_plain, cells), style="" if part.counted else "dim")
    console.print(table)


def _describe(frame: Frame) -> str:
    place = f"{frame.file}:{frame.line}" if frame.file and frame.line is not None else frame.file or frame.binary
    return "  ".join(filter(None, (frame.function, place))) or "(unnamed)"


def _plain(untrusted: str, style: str = "") -> Text:
    """`Text` is never read as markup; control characters would still reach the terminal."""
    return Text("".join(character if character.isprintable() else " " for character in untrusted), style)
