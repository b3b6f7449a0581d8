"""Read pasted stack traces, and recognise the same crash from another machine."""

import hashlib
import re

from classifier.settings import FrameRules
from classifier.traces.masking import mask
from classifier.traces.model import BareError, Crash, Frame, Part, Reading, Trace

__all__ = ["FINGERPRINT_VERSION", "BareError", "Crash", "Frame", "Part", "Reading", "Trace", "mask", "read"]

FINGERPRINT_VERSION = 1

_BUILT_IN_RULES = FrameRules()
# File "app.py", line 4, in main   |   KeyError: 'id'
_FRAME_OR_ERROR = re.compile(
    r'File "(?P<file>[^"\n]{1,400})", line (?P<line>\d{1,9}),?(?: in (?P<function>[\w<>]+))?'
    r"|(?<![\w.])(?P<type>[\w.]{0,200}(?:Error|Exception)): (?P<message>.{1,500})"
)


def read(text: str, rules: FrameRules = _BUILT_IN_RULES, title: str = "") -> Reading:
    traces: list[Trace] = []
    bare_errors: list[BareError] = []
    frames: list[Frame] = []
    whole = f"{title}\n{text}"
    for found in _FRAME_OR_ERROR.finditer(whole) if "Error" in whole or 'File "' in whole else ():
        if found["file"]:
            frames.append(Frame(found["file"], int(found["line"]), found["function"]))
        elif frames:
            traces.append(Trace("python", found["type"], found["message"].strip(), tuple(frames)))
            frames = []
        else:
            bare_errors.append(BareError(found["type"], found["message"].strip()))
    if frames:
        traces.append(Trace("python", None, None, tuple(frames)))
    if not traces:
        return Reading(bare_errors=tuple(bare_errors), prose=text)
    last = traces[-1]
    keys = tuple(dict.fromkeys(re.split(r"[\\/]", f.file or "")[-1] + f":{f.function}" for f in last.frames))
    shape = mask(last.message or "")
    counted = {"exception": last.type or "", "message": shape, "culprit": keys[-1]}
    parts = tuple(Part(name, value, True, "it tells crashes apart") for name, value in counted.items())
    crash = Crash(last, None, last.frames[-1], None, shape, keys, parts)
    fingerprint = hashlib.sha256(repr(counted).encode()).hexdigest()[:16]
    prose = "\n".join(line for line in text.splitlines() if 'File "' not in line)
    return Reading(tuple(traces), crash, fingerprint, tuple(bare_errors), prose)
