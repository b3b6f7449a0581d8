"""Read which version of a package an issue's author runs."""

import re
from collections.abc import Collection, Iterator

from packaging.version import Version

from classifier.issues import Issue

# "2.4", "0.14.0.post85", "1.2.0rc1", "3.0.0-beta.2"
VERSION = r"\d{1,4}(?:\.\d{1,4}){1,3}(?:[-.]?(?:alpha|beta|rc|dev|post|a|b)\.?\d{1,8}|-(?:alpha|beta|dev))?(?!\.?\d)"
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
    r"(?:^[ #*>-]{0,8}(?:(?:app|package|library|installed|current|your) |当前|软件)?(?:version|版本号?)"
    r"|\b(?:what|which) version (?:of [\w -]{1,30} )?(?:are you|do you) (?:using|running|use|run)\??"
    r"|\b(?:using|running|run|use|am on|i'm on) (?:version|(?=v\d)))"
    rf"[\s:：=*`|]{{0,12}}v?({VERSION})",
    re.MULTILINE | re.ASCII,
)
# `pip show` prints "Name: numpy\nVersion: 1.2", where the field belongs to that name.
PIP_SHOW = re.compile(r"^name: .*\nversion: .*", re.MULTILINE)
# "it worked in widgets 2.2", "upgraded from widgets 2.2", "requires widgets 2.2"
NOT_THE_INSTALLED = re.compile(r"(?:work(?:s|ed)(?: fine| well)? (?:in|on|with)|from|requires|since|before) $")
# "python-widgets", "pytorch", "widgets.js", "incubator-mxnet"
REPOSITORY_AFFIX = re.compile(r"^(?:python-|py-?|node-|go-|incubator-)(?=\w{3})|[-.](?:python|py|js|rs|go)$")


def project_names(repo: str) -> set[str]:
    """What the repository "github:octo/py-widgets" may be called once installed."""
    *owners, name = repo.lower().rpartition(":")[2].split("/")
    # "PaddlePaddle/Paddle" is installed under its owner's name.
    namesakes = {owner for owner in owners if owner.startswith(name)}
    return {name, REPOSITORY_AFFIX.sub("", name), *namesakes} - {""}


def project_version(issue: Issue, repo: str) -> str | None:
    if named := package_version(issue, project_names(repo)):
        return named
    field = UNNAMED_VERSION.search(PIP_SHOW.sub("", _text_of(issue)))
    return field[1] if field else None


def package_version(issue: Issue, names: Collection[str]) -> str | None:
    """Of several versions the newest counts, so that nobody is wrongly told to upgrade."""
    return max(_versions_after(names, _text_of(issue)), key=Version, default=None)


def is_older(version: str, other: str) -> bool:
    return Version(version) < Version(other)


def _versions_after(names: Collection[str], text: str) -> Iterator[str]:
    for name in names:
        spellings = "[-_]".join(map(re.escape, re.split("[-_]", name)))
        for found in re.finditer(rf"{spellings}{BUILD_SUFFIX}{GAP}({VERSION})", text, re.ASCII):
            before = text[max(0, found.start() - 30) : found.start()]
            inside_longer_name = re.search(r"[a-z0-9][-_]?\Z", before)
            if not inside_longer_name and not NOT_THE_INSTALLED.search(before):
                yield found[1]


def _text_of(issue: Issue) -> str:
    body = issue.body
    if len(body) > MAX_TEXT:
        body = f"{body[: MAX_TEXT // 2]}\n{body[-MAX_TEXT // 2 :]}"
    return f"{issue.title}\n{body}".replace("\r", "").lower()
