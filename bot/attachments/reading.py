"""Reads one file in a process of its own, so that a hostile one gets neither the service's memory nor its tokens."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext, suppress
from dataclasses import replace
from importlib.util import find_spec
from tempfile import TemporaryFile
from threading import BoundedSemaphore
from time import monotonic

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.issues.lines import IMAGE_MAGIC, LARGEST_ATTACHMENT
from classifier.issues import Attachment

LONGEST_SECONDS = 90
NICENESS = 10
INHERITED = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
# Each takes a core and several hundred megabytes.
_IMAGES_AT_ONCE = BoundedSemaphore(2)


class NoOcrError(UserError):
    def __init__(self) -> None:
        super().__init__("reading an image takes the `ocr` extra (in a clone, run: uv tool install '.[ocr]')")


class TooSlowError(UserError):
    """The machine may only have been busy."""


def can_read_images() -> bool:
    return find_spec("rapidocr") is not None


def read_attachment(name: str, content: bytes, clock: Clock, *, in_background: bool = False) -> Attachment:
    """A `UserError` says why the file cannot be read, in words that follow "It was not read, as"."""
    is_image = IMAGE_MAGIC.match(content)
    if len(content) > LARGEST_ATTACHMENT:
        raise UserError(f"it is larger than {LARGEST_ATTACHMENT // 2**20} MB, which is the limit")
    if is_image and not can_read_images():
        raise NoOcrError
    with _IMAGES_AT_ONCE if is_image else nullcontext():
        outcome = json.loads(_run_on(content, clock, NICENESS if in_background else 0))
    if "failure" in outcome:
        raise UserError(outcome["failure"])
    return replace(Attachment(name, **outcome), doubts=tuple(map(tuple, outcome.get("doubts", ()))))


def _run_on(content: bytes, clock: Clock, niceness: int) -> bytes:
    command = [sys.executable, "-P", "-m", "bot.attachments.unpacking"]
    # The Procfile runs the code from its folder, without installing it.
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    variables = {name: os.environ[name] for name in INHERITED if name in os.environ} | ONE_THREAD | {"PYTHONPATH": path}
    deadline = monotonic() + LONGEST_SECONDS
    with TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        child = subprocess.Popen(command, env=variables, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with child:
        try:
            with suppress(AttributeError, OSError):
                os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + niceness)
            while monotonic() < deadline:
                clock.check_running()
                with suppress(subprocess.TimeoutExpired):
                    said, _ = child.communicate(timeout=min(1, LONGEST_SECONDS))
                    if child.returncode:
                        raise UserError(f"its reader ran out of memory or failed (status {child.returncode})")
                    return said
            raise TooSlowError(f"reading it took more than {LONGEST_SECONDS} seconds, which is the limit")
        finally:
            child.kill()
