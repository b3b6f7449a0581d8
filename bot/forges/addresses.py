"""Reads the forge, its API's address and the repository from what a person types or pastes."""

import re
from dataclasses import dataclass
from itertools import takewhile

from bot.base.errors import UserError

# https://github.com/octo/widgets/tree/main        git@gitcode.com:octo/widgets.git        http://127.0.0.1:3000/octo/w
ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://|(?:ssh://)?git@)?(?:www\.)?(?P<host>[\w.-]+(?::\d+(?=/))?)[/:](?P<rest>[^/]+/.+)"
)
# octo/widgets        gitcode:octo/widgets        gitlab:group/subgroup/widgets
NAME = re.compile(r"(?:(?P<kind>[a-z]+):)?(?P<rest>[^:]+)")
# octo/widgets.js        group/subgroup/widgets
PATH = re.compile(r"[\w-][\w.-]*(?:/[\w.-]+)+")
# A GitLab project's path can have any depth, and ends at one of these. Older links lack the "-".
GITLAB_PAGES = ("-", "tree", "blob", "raw", "commits", "issues", "merge_requests", "wikis")
# …/issues/12        …/-/work_items/12#note_3
ISSUE_PAGE = re.compile(r"https?://\S+/(?:issues|work_items)/(?P<number>\d{1,9})/?(?:[?#]\S*)?")
MAIN_HOSTS = {"github.com": "github", "gitcode.com": "gitcode", "gitlab.com": "gitlab"}
OTHER_HOSTS = {"codeberg.org": "gitea", "gitea.com": "gitea", "atomgit.com": "gitcode"}
API_PATHS = {"github": "/api/v3", "gitcode": "/api/v5", "gitlab": "/api/v4", "gitea": "/api/v1"}
ENTERPRISE_CLOUD = ".ghe.com"


class UnknownHostError(UserError):
    pass


@dataclass(frozen=True)
class RepoAddress:
    kind: str
    path: str
    # None for the kind's main host.
    api_url: str | None = None


def parse_address(typed: str, kind: str | None, api_url: str | None = None) -> RepoAddress:
    """Parses a name or an address. `kind` is needed for a self-hosted forge."""
    address = ADDRESS.fullmatch(typed)
    if address and (address["scheme"] or "." in address["host"]):
        host = address["host"].lower()
        known = "github" if host.endswith(ENTERPRISE_CLOUD) else (MAIN_HOSTS | OTHER_HOSTS).get(host)
        if not (kind := kind or known):
            raise UnknownHostError(f"Say what runs on {host}, with --forge {' or '.join(API_PATHS)}.")
        api_url = api_url or api_url_of(kind, address["scheme"] or "https", host)
        # A forge may be served from a folder, as in https://example.org/git/api/v1.
        folder = (api_url or "").partition(f"//{host}/")[2].rpartition("api/")[0]
        return RepoAddress(kind, _path(kind, address["rest"].removeprefix(folder)), api_url)
    name = NAME.fullmatch(typed)
    if not name or (kind := kind or name["kind"] or "github") not in API_PATHS:
        raise UserError(f"Give the repository as OWNER/NAME, with --forge {' or '.join(API_PATHS)}.")
    return RepoAddress(kind, _path(kind, name["rest"]), api_url)


def _path(kind: str, text: str) -> str:
    """Cuts the repository's path out of a link to any of its pages."""
    parts = re.split("[?#]", text)[0].rstrip("/").split("/")
    subgroups = takewhile(lambda part: part not in GITLAB_PAGES, parts[2:]) if kind == "gitlab" else ()
    path = "/".join([*parts[:2], *subgroups]).removesuffix(".git")
    if not PATH.fullmatch(path) or path.endswith("/-"):
        raise UserError("Give the repository as OWNER/NAME, or as its address.")
    return path


def api_url_of(kind: str, scheme: str, host: str) -> str | None:
    if host in MAIN_HOSTS:
        return None
    if host.endswith(ENTERPRISE_CLOUD):
        return f"https://api.{host}"
    return f"{scheme}://{'api.' if kind == 'gitcode' else ''}{host}{API_PATHS[kind]}"
