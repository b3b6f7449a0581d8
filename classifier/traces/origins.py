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

from classifier.settings import FrameRules
from classifier.traces.model import Frame, Language, Trace
from classifier.traces.names import NAMED_BY_FUNCTION, file_key, function_key, package_of, portable_path

Origin = Literal["own", "library", "standard", "tool"]

# Installed packages live inside the standard library's folder, so they are looked for first.
_PRECEDENCE: tuple[Origin, ...] = ("tool", "library", "standard")
# On Windows the standard library is in a plain "Lib" folder.
_IN_LIB_FOLDER = re.compile(r"/lib/(\w+)(?:\.py$|/)")
_PACKAGE_FOLDER = re.compile(r"[a-z_][a-z0-9_]+")
# Folders that people keep their own scripts in
_WORKING_FOLDER = re.compile(
    r"/(?:(?:home|users)/[^/]+|app|src|lib|bin|code|dev|work\w*|projects?|scripts?|tests?|jobs|tmp|temp|content|root|srv"
    r"|opt|data|desktop|documents|downloads|notebooks|examples?|www|html|ipykernel_\d+)$"
)


@dataclass(frozen=True, slots=True)
class Placed:
    """A frame, with what it is called on every machine."""

    frame: Frame
    origin: Origin
    package: str | None
    file: str
    function: str

    @property
    def key(self) -> str:
        return f"{self.file}:{self.function}" if self.file and self.function else self.file or self.function


def place_frames(trace: Trace, rules: FrameRules, script: str | None) -> list[Placed]:
    """`script` is the path of the program that was started, where that is known."""
    return [
        Placed(frame, *_place(trace.language, frame.file or frame.binary, frame.function, rules, script))
        for frame in trace.frames
    ]


def started_script(trace: Trace, rules: FrameRules) -> str | None:
    """The outermost frame that is neither the language's nor a tool's, if it is top-level code."""
    for placed in place_frames(trace, rules, None):
        if placed.origin in ("own", "library"):
            return portable_path(placed.frame.file) if placed.frame.file and not placed.function else None
    return None


@lru_cache(maxsize=4096)
def _place(
    language: Language, file: str | None, function: str | None, rules: FrameRules, script: str | None
) -> tuple[Origin, str | None, str, str]:
    path = portable_path(file or "")
    name = function_key(language, function or "")
    origin = _listed_origin(language, path, name if language in NAMED_BY_FUNCTION else function or "", rules)
    if language in NAMED_BY_FUNCTION and name:
        return origin or "own", package_of(language, path, name), "", name
    if language == "native" or not file:
        return origin or ("own" if language == "python" else "standard"), None, "", name
    origin = origin or ("library" if _is_in_checkout(path, script) else "own")
    package = package_of(language, path, name) if origin != "own" else None
    return origin, package, file_key(path, with_folder=origin == "library"), name


def _listed_origin(language: Language, path: str, function: str, rules: FrameRules) -> Origin | None:
    function = function.lower()
    for origin, paths, functions in _patterns(language, rules):
        if paths.match(path) or paths.match(path[1:]) or functions.match(function):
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
    """A maintainer's patterns come before the built-in ones, and so overrule them."""
    added = [(origin, _any_of(getattr(rules, origin))) for origin in _PRECEDENCE if getattr(rules, origin)]
    built_in = [(origin, _built_in()[language].get(origin, {})) for origin in _PRECEDENCE]
    return [(origin, pattern, pattern) for origin, pattern in added] + [
        (origin, _any_of(lists.get("paths", ())), _any_of(lists.get("functions", ()))) for origin, lists in built_in
    ]


def _any_of(globs: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(glob.lower().replace("\\", "/")) for glob in globs) or "(?!)")


@cache
def _built_in() -> dict[str, dict[str, dict[str, list[str]]]]:
    lists: dict[str, dict[str, dict[str, list[str]]]]
    lists = json.loads(resources.files(__package__).joinpath("frame_origins.json").read_text("utf-8"))
    return lists
