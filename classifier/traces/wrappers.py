"""Recognise wrappers, the errors that only report a failure elsewhere, and find the reason printed beside them.

A launcher says that its child failed, a build tool that the compiler did, and a device that some earlier operation did.
Such a wrapper reads the same for every cause, so it cannot identify a crash alone.
"""

import re
from collections.abc import Iterator

from classifier.traces.messages import shape_of
from classifier.traces.model import Trace

LONGEST_WRAPPER = 600
FURTHEST_LOGGED_ERROR = 3000

# Raised because the user gave up, or because another process crashed
_AFTERMATH_TYPES = (
    *("KeyboardInterrupt", "SystemExit", "BrokenPipeError", "CalledProcessError", "ChildFailedError"),
    *("ProcessExitedException", "ProcessRaisedException", "BrokenProcessPool", "TerminatedWorkerError"),
    *("EngineDeadError", "ActorDiedError", "RayActorError", "WorkerCrashedError", "WorkerLostError"),
)
# "See stack trace for the root cause"   |   "Worker 2 died unexpectedly"   |   "returned non-zero exit status 1"
_POINTS_ELSEWHERE = re.compile(
    r"""\b(?:see|check|refer\ to|look\ at|scroll\ up)\b[^.\n]{0,60}?
        \b(?:above|earlier|previous|root\ cause|actual\ (?:cause|error)
            |(?:stack\ ?trace|traceback|logs?|output)s?\ for)\b
    | \b(?:reported|shown|printed|logged)\ (?:as\ )?above
    | \b(?:(?:sub|child\ )?process(?:es)?|workers?|engine|actor|child|scheduler|rank|kernel)\b[^.:'\n]{0,50}?
        \b(?:died|is\ dead|(?:exited|terminated)\ (?:unexpectedly|abruptly|abnormally|with\ (?:exit\ )?(?:code|signal))
            |failed\ to\ (?:start|initiali[sz]e)|initiali[sz]ation\ failed)
    | non-zero\ exit | (?<!linker\ )\bcommand\b[^\n]{0,400}?\b(?:failed|did\ not\ execute)
    | failed\ with\ exit\ (?:code|status)
    | connection\ closed\ by\ peer""",
    re.VERBOSE | re.IGNORECASE,
)
# "aborting due to 2 previous errors"   |   "Request failed after 3 retries"   |   "This is a bug. Please report it."
_SUMMARY = re.compile(
    r"""\W*(?: aborting\ due\ to | could\ not\ compile | build\ (?:failed|stopped) | compilation\ (?:failed|terminated)
            | (?:an?\ )?(?:(?:unknown|unexpected|internal|fatal)\ )*+(?:error|exception|problem)\ (?:has\ )?
              (?:occurr?ed|happened)[^:]*+:?$
            | (?:(?:unknown|unexpected|internal|fatal)\ )++(?:error|failure|panic)(?:\.|\W*$) | something\ went\ wrong
            | (?!assert|check)(?:\S++\ ){0,3}(?:failed|crashed|(?:unexpectedly\ )?panicked)
              (?:\ after\ \d+\ (?:retries|attempts|tries)[^:]*+|\.\ this\ is\ a\ bug.*)?\W*$(?<![)`'"])
            | (?:this\ (?:is|indicates)\ a\ bug|please\ (?:report|file|open|submit))\b
            | (?:process|script)\ (?:didn't\ exit\ successfully|completed\ with\ exit) | subprocess-exited-with-error
            | failed\ (?:to\ run\ custom\ build\ command|building\ wheel) | (?:found\ )?\d+\ errors?\b
            | linking\ with\ \S+\ failed | linker\ command\ failed | ld\ returned\ \d | too\ many\ errors
            | [^:]{0,60}?\ finished\ with\ \W?exit\ (?:status|code) | failed\ to\ (?:build|compile)\b[^:]*+$
            | command\ errored\ out | (?:could\ not|failed\ to)\ build\ (?:installable\ )?wheels )""",
    re.VERBOSE | re.IGNORECASE,
)
_FAILED_BUILD = re.compile(
    r"""error\ (?:compiling|building) | (?:compil\w+|build|linking|ninja|cmake)\ (?:has\ )?(?:failed|error|stopped)
    | (?:failed|unable)\ to\ (?:compile|build) | (?:Compile|Compilation|Link|Build)(?:Error|Fail)""",
    re.VERBOSE | re.IGNORECASE,
)
# A device runs ahead of the program, so its errors surface at the next synchronisation point.
_DEVICE_ERROR = re.compile(
    r"""device-side\ assert | (?:CUDA|HIP|NCCL|NPU\ function|ACL|XPU|MUSA)\ (?:runtime\ )?error
    | CUBLAS_STATUS | asynchronous | inner\ error | synchroni[sz]e | sync\ ?stream | stream\ sync
    | launch\ fail""",
    re.VERBOSE | re.IGNORECASE,
)

_REST = r"(?P<reason>[^\n]{1,300})"
# Each list starts with its most telling pattern.
_BUILD_REASONS = (
    # a.cu:4:10: fatal error: ...   |   a.cpp(71): error C2039: ...   |   A.java:3: error: ...
    re.compile(rf"[:(,]\d+\)? ?: (?:fatal |catastrophic )?error(?: [A-Z]+\d+)? ?: {_REST}"),
    re.compile(rf"error\[E\d+\]: {_REST}"),
    re.compile(r"(?P<reason>undefined reference to \S+|cannot find -l[\w+.-]+|unresolved external symbol .{1,200})"),
    re.compile(rf"(?:(?:nvcc|ptxas) fatal *|error LNK\d+|(?:cc|\+\+|cc1plus|clang|ld): (?:fatal )?error): {_REST}"),
    re.compile(rf"CMake Error(?: at \S+ \(\w+\))?:\s+{_REST}"),
    re.compile(rf"\.(?:pyx|pxd):\d+:\d+: {_REST}"),
    re.compile(r": (?P<reason>[\w+.-]+: (?:command )?not found)"),
)
_DEVICE_REASONS = (
    re.compile(r"operator name is (?P<reason>\w+)"),
    # Loss.cu:250: nll_loss: block: [0,0,0], thread: [3,0,0] Assertion `t < n_classes` failed.
    re.compile(r"Assertion [`'](?P<reason>[^\n]{1,300}?)[`'] failed"),
    re.compile(r"(?:fault kernel_name|[Kk]ernel name|op_?[Nn]ame) ?[=:] ?(?P<reason>[A-Za-z]+)"),
    # EZ1001: [PID: 81] 2025-01-02-10:00:00.120.300 the shapes differ. Codes of nines say "inner error" and no more.
    re.compile(rf"E(?<!\wE)[A-Z\d](?!999)\d{{4}}: (?:\[PID: ?\d+\] )?(?:[\d:.-]{{19,}} )?{_REST}"),
    re.compile(r"reason=\[(?P<reason>[^\]\n]{1,100})\]"),
    re.compile(rf"Last error:\s+{_REST}"),
)
# Validators that name the field only after the message: Failed validating 'type' in schema['properties']['peak']:
_REFUSED_FIELDS = (re.compile(r"(?:Failed validating '\w+' in|full_key:) (?P<reason>\S{1,300})"),)
# An error that the child logged without a trace
_LOGGED_ERROR = re.compile(r"(?<![\w.])(?P<reason>[\w.]*[a-z](?:Error|Exception): [^\n]{1,300})|: error: (?P<usage>.+)")
# exitcode  : -9 (pid: 4102)   |   exits with return code = -11   |   exited on signal 9 (Killed)
_EXIT = re.compile(
    r"(?:exitcode *:|return code =|exited on signal|exit codes of the workers are|died with|non-zero exit status)"
    r" (?P<code>\S+)"
)
_FOLDERS = re.compile(r"(?<![\w./-])[\w./-]*/(?=[\w.-]+: No such)")


def is_wrapper(name: str | None, message: str | None) -> bool:
    """Whether the error only says that something else failed: another process, or what was printed before it."""
    return bool(_SUMMARY.match((message or "")[:LONGEST_WRAPPER])) or _is_about_other_process(name or "", message or "")


def _is_about_other_process(name: str, message: str) -> bool:
    message = message[:LONGEST_WRAPPER]
    # A device's error may point to its log too, but no other trace of it follows.
    points_elsewhere = _POINTS_ELSEWHERE.search(message) and not _DEVICE_ERROR.search(message)
    return name.endswith(_AFTERMATH_TYPES) or bool(points_elsewhere)


def printed_reason(trace: Trace, text: str, start: int) -> str | None:
    """The masked reason that the text gives for a wrapper that begins at `start`. None for any other error."""
    return next(filter(None, _reasons(trace, text, start)), None)


def _reasons(trace: Trace, text: str, start: int) -> Iterator[str | None]:
    error = f"{trace.type}: {trace.message or ''}"[:LONGEST_WRAPPER]
    if _DEVICE_ERROR.search(error):
        yield _first_reason(_DEVICE_REASONS, text)
    if "Validation" in (trace.type or ""):
        yield _first_reason(_REFUSED_FIELDS, text[start:])
    is_about_child = (
        _is_about_other_process(trace.type or "", trace.message or "") and trace.type != "KeyboardInterrupt"
    )
    if is_about_child or _FAILED_BUILD.search(error):
        yield _first_reason(_BUILD_REASONS, text)
    if is_about_child:
        yield _logged_error(text[max(0, start - FURTHEST_LOGGED_ERROR) : start])
        # A launcher lists the children that it stopped itself before the one that failed first.
        if ending := _EXIT.search(text, max(0, text.find("Root Cause"))):
            yield f"exit code {ending['code']}"


def _first_reason(patterns: tuple[re.Pattern[str], ...], text: str) -> str | None:
    match = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
    return shape_of(_FOLDERS.sub("", match["reason"])) if match else None


def _logged_error(above: str) -> str | None:
    """The first error in the text that is not a wrapper too."""
    for match in _LOGGED_ERROR.finditer(above):
        error = match["reason"] or match["usage"]
        name, _, message = error.partition(": ")
        if not is_wrapper(name, message):
            return shape_of(error)
    return None
