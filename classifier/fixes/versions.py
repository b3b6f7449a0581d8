"""Read which version of a package an issue's author runs."""

import re
from collections.abc import Collection, Iterator

from packaging.version import Version

from classifier.issues import Issue

# "2.4", "0.14.0.post85", "1.2.0rc1", "3.0.0-beta.2"
VERSION = (
    r"\d{1,4}(?:\.\d{1,4}){1,3}(?:[-.]?(?:alpha|beta|rc|dev|post|a|b)\.?\d{1,8}|-(?:alpha|beta|dev|nightly))?(?!\.?\d)"
)
# What marks a build from source: "2.3.0-14-g9f2c1ab", "1.21.0+dev", "2.3.0+git9f2c", "2.4.0-snapshot", "2.4.0.dev"
BUILT_FROM_SOURCE = r"-\d{1,5}-g[0-9a-f]{6,40}|\+(?:dev|g(?:it)?\.?[0-9a-f]{4,40})|-snapshot|\.?dev\b"
INSTALLED = rf"{VERSION}(?:{BUILT_FROM_SOURCE})?"
# Versions are listed near the start or the end of a report, around its logs.
MAX_TEXT = 20_000

# A package's other builds: "paddlepaddle-gpu", "mxnet_cu90", "widgets.js"
BUILD_SUFFIX = r"(?:[-_.](?:gpu|cpu|nightly|cu\d+|js))?"
# What lies between a name and its version: "==", "-", "@", " version: ", " version (use command below): ", "版本：v"
GAP = (
    r"(?:[ *`_]{0,4}(?:\.?_{0,2}version_{0,2}|版本号?)(?: ?\([^()\n]{0,60}\))?(?: is)?[\s:：=*`'\"|]{0,12}"
    r"|[ \t:：*`|(]{1,40}|==|[-@/]|\nversion: |)v?"
)
# A field that names no package: "Version: 2.3", "### Version\n\n2.3", "**版本**：v2.3", "I am using version 2.3"
UNNAMED_VERSION = re.compile(
    r"(?:^ ?(?:[#*>-]{1,4} ?){0,2}(?:(?:app|package|library|installed|current|your) |当前|软件)?(?:version|版本号?)"
    r"|\b(?:what|which) version (?:of [\w -]{1,30} )?(?:are you|do you) (?:using|running|use|run)\??"
    r"|\b(?:using|running|run|use|am on|i'm on) (?:version|(?=v\d)))"
    rf"[\s:：=*`|]{{0,12}}v?({INSTALLED})(?! of )",
    re.MULTILINE | re.ASCII,
)
# "Name: numpy\nVersion: 1.2", "### Python\n\nVersion: 3.11": the field belongs to the line above.
OTHERS_VERSION = re.compile(
    r"^(?:[ *-]{0,6}(?:name|browser|os)\b.*"
    r"|#{1,6} (?!env|system|setup|detail|info|context|descr|summary|version)[a-z.]{2,20}:?)"
    r"\n{1,2}[ *-]{0,6}version\b.*",
    re.MULTILINE,
)
# "it worked in widgets 2.2", "upgraded from widgets 2.2", "requires widgets 2.2"
NOT_THE_INSTALLED = re.compile(r"(?:work(?:s|ed)(?: fine| well)? (?:in|on|with)|from|requires|since|before) $")
# "widgets 2.2 was fine", "widgets 2.2 没问题"
WAS_FINE = re.compile(r"[`* ]{0,3}(?:(?:is|was) (?:fine|ok)|work(?:s|ed)\b|版?本?[是上时]?(?:没有?问题|正常))")
# "after I upgraded to 2.5", "升级到 2.5", "I am on the latest release": an older version in the text is not theirs.
UPGRADED = re.compile(
    rf"(?:up(?:grad|dat)(?:ed|ing) (?:it )?to |[升更][级新][到至] ?)v?({VERSION})"
    r"|\b(?:i am|i'm) (?:on|using|running) the latest",
    re.ASCII,
)
# A form's field with its answer: "### Affected release\n\n2.3"
FIELD = re.compile(rf"^(?:#{{1,6}} |\*\*)([^\n]{{1,80}})\n[\s`]{{0,6}}v?({INSTALLED})", re.MULTILINE | re.ASCII)
# "sklearn: 1.2", "`widgets` version: 2.3", but no folder in a path
NAMED_VERSION = re.compile(rf"(?<![\w/\\-])([a-z][\w-]{{1,40}}?){GAP}({INSTALLED})", re.ASCII)
ANY_VERSION = re.compile(r"\d\.\d")
# A list of versions has short lines.
LONGEST_LISTING = 200
# "python-widgets", "pytorch", "widgets.js", "incubator-mxnet"
REPOSITORY_AFFIX = re.compile(r"^(?:python-|py-?|node-|go-|incubator-)(?=\w{3})|[-.](?:python|py|js|rs|go)$")
NOT_PROJECTS = frozenset(
    {"python", "node", "java", "cuda", "cudnn", "gcc", "pip", "ubuntu", "macos", "windows", "linux"}
    | {"version", "in", "on", "to", "with", "from", "is", "and", "of", "using", "running", "since", "than"}
)


def project_names(repo: str) -> set[str]:
    """What the repository "github:octo/py-widgets" may be called once installed."""
    *owners, name = repo.lower().rpartition(":")[2].split("/")
    # "PaddlePaddle/Paddle" is installed under its owner's name.
    namesakes = {owner for owner in owners if owner.startswith(name)}
    return {name, REPOSITORY_AFFIX.sub("", name), *namesakes} - {""}


def project_version(issue: Issue, repo: str, learned_names: Collection[str] = ()) -> str | None:
    """Read the reporter's version of the project. None where the text leaves it in doubt."""
    version = _stated_version(issue, project_names(repo).union(learned_names))
    moves = UPGRADED.findall(_text_of(issue))
    return None if version and any(not newer or is_older(version, newer) for newer in moves) else version


def named_versions(issue: Issue) -> dict[str, str]:
    """Read every version that has a package's name or a form's field before it, by that name."""
    text = _text_of(issue)
    lines = (line for line in text.splitlines() if ANY_VERSION.search(line))
    named = NAMED_VERSION.findall("\n".join(line[:LONGEST_LISTING] for line in lines)) + FIELD.findall(text)
    return {name: version for name, version in named if name not in NOT_PROJECTS}


def _stated_version(issue: Issue, names: Collection[str]) -> str | None:
    if named := package_version(issue, names):
        return named
    unnamed: set[str] = set(UNNAMED_VERSION.findall(OTHERS_VERSION.sub("", _text_of(issue))))
    return unnamed.pop() if len(unnamed) == 1 else None


def only_package_in_series(issue: Issue, version: str) -> str | None:
    """The one package that the issue lists with the same major version: a guess at a project that has no name."""
    major = version.partition(".")[0]
    listed = re.findall(rf"\b([a-z][\w-]{{1,40}}?)(?: version:? |==|: |[ @-])v?{major}\.\d", _text_of(issue), re.ASCII)
    names = set(listed) - NOT_PROJECTS
    return names.pop() if len(names) == 1 else None


def package_version(issue: Issue, names: Collection[str]) -> str | None:
    """The newest version that the issue gives for the package, so that nobody is wrongly told to upgrade."""
    return max(_versions_after(names, _text_of(issue)), key=comparable, default=None)


def is_older(version: str, other: str) -> bool:
    return comparable(version) < comparable(other)


def comparable(version: str) -> Version:
    """Parse a version that `INSTALLED` matches. A build that is named after the last release sorts just above it."""
    version = re.sub("nightly|snapshot", "dev", version)
    return Version(re.sub(r"-(\d+-g)", r"+\1", re.sub(r"(?<=dev)(\d*)\W?dev$", r"\1", version)))


def is_development(version: str) -> bool:
    """Whether it was built between two releases, so that its number does not tell which changes it has."""
    parsed = comparable(version)
    return parsed.is_devrelease or parsed.local is not None


def _versions_after(names: Collection[str], text: str) -> Iterator[str]:
    yield from (version for field, version in FIELD.findall(text) if field in names)
    for name in names:
        spellings = "[-_]".join(map(re.escape, re.split("[-_]", name)))
        for found in re.finditer(rf"{spellings}{BUILD_SUFFIX}{GAP}({INSTALLED})", text, re.ASCII):
            before = text[max(0, found.start() - 30) : found.start()]
            inside_longer_name = re.search(r"[a-z0-9][-_]?\Z", before)
            if not (inside_longer_name or NOT_THE_INSTALLED.search(before) or WAS_FINE.match(text, found.end())):
                yield found[1]
        yield from re.findall(rf"\b(?:using|running|on) (?:version )?v?({VERSION}) of {spellings}\b", text, re.ASCII)


def _text_of(issue: Issue) -> str:
    body = issue.body
    if len(body) > MAX_TEXT:
        body = f"{body[: MAX_TEXT // 2]}\n{body[-MAX_TEXT // 2 :]}"
    return f"{issue.title}\n{body}".replace("\r", "").lower()
