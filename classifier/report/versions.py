"""Read which version of a package an issue's author runs."""

import re
from collections.abc import Collection, Iterator

from classifier.text.versions import INSTALLED, VERSION, comparable, is_older

# Versions are listed near the start or the end of a report, around its logs.
MAX_TEXT = 20_000

# A package's other builds: "paddlepaddle-gpu", "mxnet_cu90", "widgets.js"
BUILD_SUFFIX = r"(?:[-_.](?:gpu|cpu|nightly|cu\d+|js))?"
# What lies between a name and its version: "==", "-", "@", " version: ", " version (use command below): ", "版本：v"
GAP = (
    r"(?:[ *`_]{0,4}(?:\.?_{0,2}version_{0,2}|版本号?)(?: ?\([^()\n]{0,60}\))?(?: is)?[\s:：=*`'\"|]{0,12}"
    r"|[ \t:：*`|(]{1,40}|==|[-@/]|\nversion: |)v?"
)
# A field that names no package: "Version: 2.3", "### Version\n\n2.3", "**版本**：v2.3", "This is on version 2.3"
UNNAMED_VERSION = re.compile(
    r"(?:^ ?(?:[#*>-]{1,4} ?){0,2}(?:(?:app|package|library|installed|current|your) |当前|软件)?(?:version|版本号?)"
    r"|\b(?:what|which) version (?:of [\w -]{1,30} )?(?:are you|do you) (?:using|running|use|run)\??"
    r"|\b(?:using|running|run|use|am on|i'm on|(?:this|it) is (?:on|with|in)|(?:this|that|it)['’]s (?:on|with)"
    r"|(?:happens|happening|occurs|fails|crashes|broken|seen|observed|tested|reproduc\w+)(?: for me)? (?:on|in|with))"
    r" (?:version|(?=v\d)))"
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
NOT_PROJECTS = frozenset(
    {"python", "node", "java", "cuda", "cudnn", "gcc", "pip", "ubuntu", "macos", "windows", "linux"}
    | {"version", "in", "on", "to", "with", "from", "is", "and", "of", "using", "running", "since", "than"}
)


class StatedVersions:
    """The versions that one text gives."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TEXT:
            text = f"{text[: MAX_TEXT // 2]}\n{text[-MAX_TEXT // 2 :]}"
        self._text = text.replace("\r", "").lower() if ANY_VERSION.search(text) else ""

    def of_project(self, names: Collection[str]) -> str | None:
        """The version of the project with these names, or the one that names none. None where that is in doubt."""
        version = self.of_package(names) or self._unnamed()
        moves = UPGRADED.findall(self._text) if version else ()
        return None if version and any(not newer or is_older(version, newer) for newer in moves) else version

    def of_package(self, names: Collection[str]) -> str | None:
        """The newest that is given for the package, so that nobody is wrongly told to upgrade."""
        return max(_versions_after(names, self._text), key=comparable, default=None)

    def by_name(self) -> dict[str, str]:
        """Every version that has a package's name or a form's field before it."""
        lines = (line[:LONGEST_LISTING] for line in self._text.splitlines() if ANY_VERSION.search(line))
        named = NAMED_VERSION.findall("\n".join(lines)) + FIELD.findall(self._text)
        return {name: version for name, version in named if name not in NOT_PROJECTS}

    def only_package_in_series(self, version: str) -> str | None:
        """The one package that is listed with the same major version: a guess at a project that has no name."""
        major = version.partition(".")[0]
        listed = re.findall(rf"\b([a-z][\w-]{{1,40}}?)(?: version:? |==|: |[ @-])v?{major}\.\d", self._text, re.ASCII)
        names = set(listed) - NOT_PROJECTS
        return names.pop() if len(names) == 1 else None

    def _unnamed(self) -> str | None:
        unnamed: set[str] = set(UNNAMED_VERSION.findall(OTHERS_VERSION.sub("", self._text)))
        return unnamed.pop() if len(unnamed) == 1 else None


def _versions_after(names: Collection[str], text: str) -> Iterator[str]:
    yield from (version for field, version in FIELD.findall(text) if field in names)
    for name in names:
        if re.split("[-_]", name)[0] not in text:
            continue
        spellings = "[-_]".join(map(re.escape, re.split("[-_]", name)))
        for found in re.finditer(rf"{spellings}{BUILD_SUFFIX}{GAP}({INSTALLED})", text, re.ASCII):
            before = text[max(0, found.start() - 30) : found.start()]
            inside_longer_name = re.search(r"[a-z0-9][-_]?\Z", before)
            if not (inside_longer_name or NOT_THE_INSTALLED.search(before) or WAS_FINE.match(text, found.end())):
                yield found[1]
        yield from re.findall(rf"\b(?:using|running|on) (?:version )?v?({VERSION}) of {spellings}\b", text, re.ASCII)
