"""Reads the forge, its API's address and the repository from what a person types or pastes."""

import re
from dataclasses import dataclass

from bot.base.errors import UserError

# https://github.com/octo/widgets/issues/7        git@gitcode.com:octo/widgets.git        http://127.0.0.1:3000/octo/widgets
ADDRESS = re.compile(r"(?:(?P<scheme>https?)://|git@)?(?:www\.)?(?P<host>[\w.-]+(?::\d+(?=/))?)[/:](?P<rest>.+/.+)")
# octo/widgets        gitcode:octo/widgets        gitlab:group/subgroup/widgets
NAME = re.compile(r"(?:(?P<kind>[a-z]+):)?(?P<rest>[^:]+)")
# octo/widgets.git        octo/widgets/issues/7        group/subgroup/widgets/-/issues
PATH = re.compile(r"(?P<path>[\w-][\w.-]*(?:/[\w.-]+?)+?)(?:\.git|/-/.*|/issues(?:[/?].*)?)?/?")
MAIN_HOSTS = {"github.com": "github", "gitcode.com": "gitcode", "gitlab.com": "gitlab"}
OTHER_HOSTS = {"codeberg.org": "gitea", "gitea.com": "gitea", "atomgit.com": "gitcode"}
API_PATHS = {"github": "/api/v3", "gitcode": "/api/v5", "gitlab": "/api/v4", "gitea": "/api/v1"}
ENTERPRISE_CLOUD = ".ghe.com"


@dataclass(frozen=True)
class RepoAddress:
    kind: str
    path: str
    # None for the kind's main host.
    api_url: str | None = None


def parse_address(typed: str, kind: str | None) -> RepoAddress:
    """Parses a name or an address. `kind` is needed for a self-hosted forge."""
    address = ADDRESS.fullmatch(typed)
    if address and (address["scheme"] or "." in address["host"]):
        host = address["host"].lower()
        known = "github" if host.endswith(ENTERPRISE_CLOUD) else (MAIN_HOSTS | OTHER_HOSTS).get(host)
        if not (kind := kind or known):
            raise UserError(f"Say what runs on {host}, with --forge {' or '.join(API_PATHS)}.")
        return RepoAddress(kind, _path(address["rest"]), _api_url(kind, address["scheme"] or "https", host))
    name = NAME.fullmatch(typed)
    if not name or (kind := kind or name["kind"] or "github") not in API_PATHS:
        raise UserError(f"Give the repository as OWNER/NAME, with --forge {' or '.join(API_PATHS)}.")
    return RepoAddress(kind, _path(name["rest"]))


def _path(text: str) -> str:
    if not (found := PATH.fullmatch(text)):
        raise UserError("Give the repository as OWNER/NAME, or as its address.")
    return found["path"]


def _api_url(kind: str, scheme: str, host: str) -> str | None:
    if host in MAIN_HOSTS:
        return None
    if host.endswith(ENTERPRISE_CLOUD):
        return f"https://api.{host}"
    return f"{scheme}://{'api.' if kind == 'gitcode' else ''}{host}{API_PATHS[kind]}"
