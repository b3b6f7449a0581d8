"""Tell whose code a frame is: the reporter's own, a library's, the language's, or a tool's."""

import fnmatch
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import Literal

from classifier.patterns import as_glob
from classifier.settings import FrameRules
from classifier.traces.frame_keys import NAMED_BY_FUNCTION, file_key, function_key, package_of, portable_path
from classifier.traces.model import Frame, Language, Trace

Origin = Literal["own", "library", "standard", "tool"]

# Installed packages live inside the standard library's folder, so they are looked for first.
_PRECEDENCE: tuple[Origin, ...] = ("tool", "library", "standard")
_GLOB_STARTS = {"*/": "/", "*<": "<", "*": "", "": "^/?"}
# On Windows the standard library is in a plain "Lib" folder.
_IN_LIB_FOLDER = re.compile(r"/lib/(\w+)(?:\.py$|/)")
_PACKAGE_FOLDER = re.compile(r"[a-z_][a-z0-9_]{1,47}")
# Folders that people keep their own scripts in
_WORKING_FOLDER = re.compile(
    r"/(?:(?:home|users)/[^/]+|app|src|lib|bin|code|dev|work\w*|projects?|scripts?|tests?|jobs|tmp|temp|content|root|srv"
    r"|opt|data|desktop|documents|downloads|notebooks|examples?|www|html|ipykernel_\d+)$"
)


@dataclass(frozen=True, slots=True)
class PlacedFrame:
    """A frame with its origin and its normalised names."""

    frame: Frame
    origin: Origin
    language: Language
    path: str
    file: str
    function: str
    # In the script that was started, or in one that may be it
    in_script: bool = False

    @property
    def package(self) -> str | None:
        is_script = self.origin == "own" and self.language not in NAMED_BY_FUNCTION
        return None if is_script else package_of(self.language, self.path, self.function)

    @property
    def key(self) -> str:
        return f"{self.file}:{self.function}" if self.file and self.function else self.file or self.function


def place_frames(trace: Trace, rules: FrameRules, script: str | None) -> list[PlacedFrame]:
    """Give each frame its origin and keys. `script` is the path of the program that was started, if known."""
    return [_place(frame, trace.language, rules, script) for frame in trace.frames]


def started_script(trace: Trace, rules: FrameRules) -> str | None:
    """The outermost frame that is neither the language's nor a tool's, if it is top-level code."""
    for frame in () if trace.language in NAMED_BY_FUNCTION else trace.frames:
        placed = _place(frame, trace.language, rules, None)
        if placed.origin in ("own", "library"):
            return portable_path(frame.file) if frame.file and not placed.function else None
    return None


def reaches_installed_library(trace: Trace, rules: FrameRules) -> bool:
    """Whether a frame is in an installed library. Unlike a source checkout, that cannot be the reporter's own code."""
    names = (
        (portable_path(frame.file or ""), function_key(trace.language, frame.function or "")) for frame in trace.frames
    )
    return any(_listed_origin(trace.language, path, function, rules) == "library" for path, function in names)


def _place(frame: Frame, language: Language, rules: FrameRules, script: str | None) -> PlacedFrame:
    path = portable_path(frame.file or frame.binary or "")
    function = function_key(language, frame.function or "")
    origin = _listed_origin(language, path, function, rules)
    if language in NAMED_BY_FUNCTION and function:
        return PlacedFrame(frame, origin or "own", language, path, "", function)
    if frame.offset is not None:
        return PlacedFrame(
            frame, origin or "own", language, path, "", f"{re.split('[/!]', path)[-1]}+{frame.offset:#x}"
        )
    if language == "javascript" and frame.line and not frame.file:  # In a bundle whose name was left out
        return PlacedFrame(frame, origin or "own", language, path, "", function)
    if language == "native" or not frame.file:
        # A built-in, or a frame with no symbols. In Python it is a notebook cell whose name Markdown ate.
        return PlacedFrame(
            frame, origin or ("own" if language == "python" else "standard"), language, path, "", function
        )
    origin = origin or ("library" if _is_in_checkout(path, script) else "own")
    file = file_key(path, with_folder=origin == "library")
    return PlacedFrame(frame, origin, language, path, file, function, in_script=script in (None, path) or not file)


# A stack's frames are looked up more than once, and recursion repeats them.
@lru_cache(maxsize=2048)
def _listed_origin(language: Language, path: str, function: str, rules: FrameRules) -> Origin | None:
    function = function.lower()
    for origin, paths, functions in _patterns(language, rules):
        if paths.search(path) or functions.search(function):
            return origin
    module = _IN_LIB_FOLDER.search(path) if language == "python" else None
    return "standard" if module and module[1] in sys.stdlib_module_names else None


def _is_in_checkout(path: str, script: str | None) -> bool:
    """Whether the file is in a package's folder: a library run from its source looks just as if it were installed."""
    folder = path.rpartition("/")[0]
    if script and folder == script.rpartition("/")[0]:
        return False
    return bool(_PACKAGE_FOLDER.fullmatch(folder.rpartition("/")[2])) and not _WORKING_FOLDER.search(folder)


@lru_cache(maxsize=256)
def _patterns(language: Language, rules: FrameRules) -> list[tuple[Origin, re.Pattern[str], re.Pattern[str]]]:
    """Each origin's patterns for paths and for functions. A maintainer's come first, and so overrule ours."""
    added = [(origin, _any_of(getattr(rules, origin))) for origin in _PRECEDENCE if getattr(rules, origin)]
    built_in = [(origin, _built_in()[language].get(origin, {})) for origin in _PRECEDENCE]
    return [(origin, pattern, pattern) for origin, pattern in added] + [
        (origin, _any_of(lists.get("paths", ())), _any_of(lists.get("functions", ()))) for origin, lists in built_in
    ]


def _any_of(globs: Sequence[str]) -> re.Pattern[str]:
    """One pattern to search with. Globs that start alike share a branch, which is many times quicker."""
    branches: dict[str, list[str]] = {}
    for glob in globs:
        rest = glob.lower().replace("\\", "/")
        start = next(start for start in _GLOB_STARTS if rest.startswith(start))
        branches.setdefault(_GLOB_STARTS[start], []).append(fnmatch.translate(as_glob(rest.removeprefix(start))))
    return re.compile("|".join(f"{start}(?:{'|'.join(ends)})" for start, ends in branches.items()) or "(?!)")


@cache
def _built_in() -> dict[str, dict[str, dict[str, list[str]]]]:
    source = resources.files(__package__).joinpath("frame_origins.json")
    lists: dict[str, dict[str, dict[str, list[str]]]] = json.loads(source.read_text("utf-8"))
    return lists
