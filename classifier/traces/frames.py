"""Tell whose code a frame is, and normalise its names into keys that are the same on every machine."""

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
from classifier.traces.masking import without_bundle_hash
from classifier.traces.model import Frame, Language, Trace

Origin = Literal["own", "library", "standard", "tool"]

# In lines
LONGEST_EXAMPLE = 150

# main.rs   |   src/main.rs   |   /tmp/a/b.rs   |   <anon>; but not crates/kiln/src/main.rs
_EXAMPLE_FILE = re.compile(
    r"^/(?:\./)?(?:[^/]++|(?:src|packages/\w++)/main\.\w++)$|^/tmp/[^/]++$|/examples?/|/playground/|^/file:.*/main\.dart$"
)
# Go's main package, a class in no package, and the names that tutorials use
_EXAMPLE_FUNCTION = re.compile(r"main(?:[.·]|::)|playground::|[A-Z]\w*+\.[\w<>$]++$|(?:com|org)\.example\.|Program\.")
# A site's script, a bundle, or a file in a cache, whose folder is named by a hash
_DEPLOYED_SCRIPT = re.compile(r"^/[a-z-]{3,20}:/(?!localhost|127\.)(?<!file:/)|bundle|\.min\.js|/[0-9a-f]{32,}/")
_SYSTEM_FOLDER = re.compile(r"^/usr/(?:local/)?(?:include|lib)|/\.cargo/|/pkg/mod/|/\.pub-cache/")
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

# Here a function's name says where it lives. Elsewhere, the file does.
NAMED_BY_FUNCTION = frozenset({"native", "java", "go", "rust", "dotnet"})

_SEPARATORS = re.compile(r"[/\\]+")
# Markdown takes the backslash and two underscores from pkg\__init__.py
_EATEN_INIT = re.compile(r"(?<=[^/_])_init_\.py$")
_INSTALLED = re.compile(
    r".*(?:/(?:site-packages|dist-packages|node_modules|gems|vendor|registry/src/[^/]+)|\.egg)/(.+)"
)
# git/checkouts/kiln-e6f3bb7c2a062968/87bf6b6/src
_CARGO_REVISION = re.compile(r"-[0-9a-f]{16}/[0-9a-f]{7}(?=/)")
_STANDARD = re.compile(r".*/lib(?:64)?/(?:python[\d.]+t?/|ruby/[\d.]+/)?(.+)")
# datasets/src/datasets/load.py   |   flask-main/flask/app.py
_CHECKOUT = re.compile(r".*/src/([^/]+)/|.*?/([^/-]+)(?:-[^/]*)?/\2/")
# kiln-1.2.0, kiln@v1.2.0, and the folders that pip builds in and PyInstaller unpacks to
_VERSION = re.compile(r"[-@]v?\d[^/]*|_[0-9a-f]{10,}$|(?<=^_mei)\d+$")
# <ipython-input-3-9a53>, Cell In[4], /tmp/ipykernel_81/2664.py, <stdin>; but not <venv>/lib/kiln.py
_TYPED_IN = re.compile(r"^/(?:<(?!frozen|[^<>]*>[^/]*/)|(?:cell|input) in)|ipykernel_\d|ipython-input-|\.ipynb")
# app.3f9a2c1b.js?v=2   |   tmpk2x9_q1z.py
_BUILD_STAMP = re.compile(
    r"[.-](?=[a-z]*\d)[0-9a-z]{8,20}(?=\.\w+$)|\?.*|(?<=\.py)c$|(?:(?<=^tmp)|(?<=_generated_file))\w{8}(?=\.py)"
)
# React Native's bundle: index.android.bundle   |   index.bundle/&platform=ios
_BUNDLE_ADDRESS = re.compile(r"(?:\.android|\.ios)?\.bundle(?:/?[?&].*)?$")

# -[Kiln fire:]   |   __20+[Kiln(Tests) shared]_block_invoke
_OBJC_METHOD = re.compile(r"[-+]\[(?P<owner>[\w.]+)(?:\(\w*\))? (?P<selector>[\w:.]+)\]")
_GENERICS = re.compile(r"(?<=[\w:])<[^<>]*>|\[[^\[\]]*\]")
_MOST_NESTED_GENERICS = 6
# What compilers add: ::hd882173939e2d158, ::v0.11.0, .isra.3, lambda$load$0, func1, d__12, closure.2284
_COMPILER_SUFFIX = re.compile(
    r"::(?:h[0-9a-f]{16}|_[0-9a-f]{12}|v\d).*|\.(?:isra|part|constprop|cold|llvm)\b.*|@.*(?<!\))$"
    r"|(?<=\$)\d+|(?<=\.func)[\d.]+|(?<=__)[\d_]+|(?<=DisplayClass)[\d_]+|[._]\d{3,}|/0x\w+|::\{\{closure\}\}|<(?:cl)?init>"
)
_DART_CLOSURE = re.compile(r"(?:\.(?:<[\w ]*+>)?)++$")
# Ruby's "block (2 levels) in ", and JavaScript's "new "
_QUALIFIER = re.compile(r"^(?:(?:block|rescue|ensure)(?: \(\d+ levels\))? in |new )+")


@dataclass(frozen=True, slots=True)
class ClassifiedFrame:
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
    def is_installed(self) -> bool:
        return bool(_INSTALLED.match(self.path))

    @property
    def key(self) -> str:
        return f"{self.file}:{self.function}" if self.file and self.function else self.file or self.function


def classify_frames(trace: Trace, rules: FrameRules, script: str | None) -> list[ClassifiedFrame]:
    """Give each frame its origin and keys. `script` is the path of the program that was started, if known."""
    return [_classify(frame, trace.language, rules, script) for frame in trace.frames]


def started_script(trace: Trace, rules: FrameRules) -> str | None:
    """The outermost frame that is neither the language's nor a tool's, if it is top-level code."""
    for frame in () if trace.language in NAMED_BY_FUNCTION else trace.frames:
        each = _classify(frame, trace.language, rules, None)
        if each.origin in ("own", "library"):
            return portable_path(frame.file) if frame.file and not each.function else None
    return None


def reaches_installed_library(trace: Trace, rules: FrameRules) -> bool:
    """Whether a frame is in an installed library. Unlike a source checkout, that cannot be the reporter's own code."""
    names = (
        (portable_path(frame.file or ""), function_key(trace.language, frame.function or "")) for frame in trace.frames
    )
    return any(_listed_origin(trace.language, path, function, rules) == "library" for path, function in names)


def is_example(each: ClassifiedFrame) -> bool:
    """Whether the frame is plainly in a small program of the reporter's. A project's own files are longer."""
    if (each.frame.line or 0) > LONGEST_EXAMPLE or each.language == "native" or each.is_installed:
        return False
    if each.language in NAMED_BY_FUNCTION or each.language == "dart":
        is_in_example = each.language in ("rust", "dart") and _EXAMPLE_FILE.search(each.path)
        return bool(is_in_example or _EXAMPLE_FUNCTION.match(each.function))
    file = each.frame.file or ""
    return each.origin == "own" and not _DEPLOYED_SCRIPT.search(each.path) and without_bundle_hash(file) == file


def is_example_file(place: Frame, rules: FrameRules) -> bool:
    """Whether a place that a compiler names is the reporter's. It is, unless it lies deep in a project or a library."""
    path = portable_path(place.file or "")
    if _INSTALLED.match(path) or _SYSTEM_FOLDER.search(path) or _any_of(rules.library).search(path):
        return False
    return bool(_EXAMPLE_FILE.search(path)) or (place.line or 0) <= LONGEST_EXAMPLE


def _classify(frame: Frame, language: Language, rules: FrameRules, script: str | None) -> ClassifiedFrame:
    path = portable_path(frame.file or frame.binary or "")
    function = function_key(language, frame.function or "")
    origin = _listed_origin(language, path, function, rules)
    if language in NAMED_BY_FUNCTION and function:
        return ClassifiedFrame(frame, origin or "own", language, path, "", function)
    if frame.offset is not None:
        return ClassifiedFrame(
            frame, origin or "own", language, path, "", f"{re.split('[/!]', path)[-1]}+{frame.offset:#x}"
        )
    if language == "javascript" and frame.line and not frame.file:  # In a bundle whose name was left out
        return ClassifiedFrame(frame, origin or "own", language, path, "", function)
    if language == "native" or not frame.file:
        # A built-in, or a frame with no symbols. In Python it is a notebook cell whose name Markdown ate.
        return ClassifiedFrame(
            frame, origin or ("own" if language == "python" else "standard"), language, path, "", function
        )
    is_packaged = path.startswith("/packages/") if language == "dart" else _is_in_checkout(path, script)
    origin = origin or ("library" if is_packaged else "own")
    file = file_key(path, with_folder=origin == "library")
    return ClassifiedFrame(frame, origin, language, path, file, function, in_script=script in (None, path) or not file)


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


def portable_path(file: str) -> str:
    """The path in lower case, with forward slashes and a leading one, and without a bundle's or a revision's hash."""
    path = _SEPARATORS.sub("/", f"/{without_bundle_hash(file).lower().replace('package:', 'packages/')}")
    return _EATEN_INIT.sub("/__init__.py", _CARGO_REVISION.sub("", path) if "/checkouts/" in path else path)


def file_key(path: str, with_folder: bool) -> str:
    """The file's name, which is empty for a notebook cell or a prompt."""
    path = _BUNDLE_ADDRESS.sub(".bundle", path)
    if _TYPED_IN.search(path):
        return ""
    installed = _INSTALLED.match(path)
    *folders, name = (installed[1] if installed else path).split("/")
    name = _BUILD_STAMP.sub("", name).replace("__", "")
    if not (with_folder and folders):
        return name
    # Every gem, crate and npm package has a "lib" or a "src".
    folder = folders[-2] if folders[-1] in ("lib", "src", "dist") and len(folders) > 1 else folders[-1]
    return f"{_VERSION.sub('', folder)}/{name}"


def function_key(language: Language, function: str) -> str:
    """The function's name without compiler suffixes. It is empty for top-level code and nameless functions."""
    if language not in NAMED_BY_FUNCTION:
        name = re.split(
            r"[.#]|->|::", _QUALIFIER.sub("", _DART_CLOSURE.sub("", function) if language == "dart" else function)
        )[-1]
        # Markdown eats underscores, and anything in angle brackets.
        return "" if name.startswith(("<", "{", "?")) else name.strip("_")
    if method := _OBJC_METHOD.search(function):
        return f"{method['owner']}::{method['selector']}"
    name = _COMPILER_SUFFIX.sub("", function)
    if language == "dotnet":
        return re.sub(r"`\d+", "", name)
    for _ in range(_MOST_NESTED_GENERICS):
        name = _GENERICS.sub("", name)
    if name.startswith("<"):  # <app::Row as core::fmt::Display>::fmt
        return re.sub(r" as [^>]*|[<>&]|mut |dyn ", "", name)
    return name.replace("(anonymous namespace)::", "").rpartition(" ")[2]


def package_of(language: Language, path: str, function: str) -> str | None:
    if language in NAMED_BY_FUNCTION and function:
        return _namespace(language, function)
    if language == "dart" and path.startswith("/packages/"):
        return path.split("/")[2]
    if inside := _INSTALLED.match(path) or _STANDARD.match(path):
        folders = inside[1].split("/")
        has_owner = folders[0].startswith("@") or language == "php"
        return "/".join(folders[:2]) if has_owner else _VERSION.sub("", folders[0]).removesuffix(".py")
    checkout = _CHECKOUT.match(path)
    if checkout:
        return checkout[1] or checkout[2]
    return _VERSION.sub("", path.rpartition("/")[0].removesuffix("/src").rpartition("/")[2]) or None


def _namespace(language: Language, function: str) -> str | None:
    if language == "go":
        folder, slash, name = function.rpartition("/")
        return folder + slash + name.partition(".")[0]
    if language in ("java", "dotnet"):
        return ".".join(function.split(".")[:-2][:3]) or None
    return function.partition("::")[0] if "::" in function else None
