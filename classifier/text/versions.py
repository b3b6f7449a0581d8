"""Version numbers as people write them, and the names that a project is installed under."""

import re

from packaging.version import Version

# "2.4", "0.14.0.post85", "1.2.0rc1", "3.0.0-beta.2"
VERSION = (
    r"\d{1,4}(?:\.\d{1,4}){1,3}(?:[-.]?(?:alpha|beta|rc|dev|post|a|b)\.?\d{1,8}|-(?:alpha|beta|dev|nightly))?(?!\.?\d)"
)
# What marks a build from source: "2.3.0-14-g9f2c1ab", "1.21.0+dev", "2.3.0+git9f2c", "2.4.0-snapshot", "2.4.0.dev"
BUILT_FROM_SOURCE = r"-\d{1,5}-g[0-9a-f]{6,40}|\+(?:dev|g(?:it)?\.?[0-9a-f]{4,40})|-snapshot|\.?dev\b"
INSTALLED = rf"{VERSION}(?:{BUILT_FROM_SOURCE})?"
# "python-widgets", "pytorch", "widgets.js", "incubator-mxnet"
REPOSITORY_AFFIX = re.compile(r"^(?:python-|py-?|node-|go-|incubator-)(?=\w{3})|[-.](?:python|py|js|rs|go)$")


def project_names(repo: str) -> set[str]:
    """What the repository "github:octo/py-widgets" may be called once installed."""
    *owners, name = repo.lower().rpartition(":")[2].split("/")
    # "PaddlePaddle/Paddle" is installed under its owner's name.
    namesakes = {owner for owner in owners if owner.startswith(name)}
    return {name, REPOSITORY_AFFIX.sub("", name), *namesakes} - {""}


def is_older(version: str, other: str) -> bool:
    return comparable(version) < comparable(other)


def comparable(version: str) -> Version:
    """Parse a version that `INSTALLED` matches. A build that is named after the last release sorts just above it."""
    version = re.sub("nightly|snapshot", "dev", version)
    return Version(re.sub(r"-(\d+-g)", r"+\1", re.sub(r"(?<=dev)(\d*)\W?dev$", r"\1", version)))


def is_dated(version: str) -> bool:
    """Whether it starts with a year, as "2025.80.0" does. One that does not is then another product's."""
    return comparable(version).major > 1999


def is_development(version: str) -> bool:
    """Whether it was built between two releases, so that its number does not tell which changes it has."""
    parsed = comparable(version)
    return parsed.is_devrelease or parsed.local is not None
