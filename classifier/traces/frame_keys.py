"""Normalise a frame's file, function and package into keys that are the same on every machine and in every build."""

import re

from classifier.traces.model import Language
from classifier.traces.random_ids import without_bundle_hash

# Here a function's name says where it lives. Elsewhere, the file does.
NAMED_BY_FUNCTION = frozenset({"native", "java", "go", "rust", "dotnet"})

_SEPARATORS = re.compile(r"[/\\]+")
# Markdown takes the backslash and two underscores from pkg\__init__.py
_EATEN_INIT = re.compile(r"(?<=[^/_])_init_\.py$")
_INSTALLED = re.compile(
    r".*(?:/(?:site-packages|dist-packages|node_modules|gems|vendor|registry/src/[^/]+)|\.egg)/(.+)"
)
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
# Ruby's "block (2 levels) in ", and JavaScript's "new "
_QUALIFIER = re.compile(r"^(?:(?:block|rescue|ensure)(?: \(\d+ levels\))? in |new )+")


def portable_path(file: str) -> str:
    """The path in lower case, with forward slashes and a leading one, and without a bundle's hash."""
    return _EATEN_INIT.sub("/__init__.py", _SEPARATORS.sub("/", f"/{without_bundle_hash(file).lower()}"))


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
        name = re.split(r"[.#]|->|::", _QUALIFIER.sub("", function))[-1]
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
    if inside := _INSTALLED.match(path) or _STANDARD.match(path):
        folders = inside[1].split("/")
        has_owner = folders[0].startswith("@") or language == "php"
        return "/".join(folders[:2]) if has_owner else _VERSION.sub("", folders[0]).removesuffix(".py")
    checkout = _CHECKOUT.match(path)
    return (checkout[1] or checkout[2]) if checkout else _VERSION.sub("", path.split("/")[-2]) or None


def _namespace(language: Language, function: str) -> str | None:
    if language == "go":
        folder, slash, name = function.rpartition("/")
        return folder + slash + name.partition(".")[0]
    if language in ("java", "dotnet"):
        return ".".join(function.split(".")[:-2][:3]) or None
    return function.partition("::")[0] if "::" in function else None
