"""How the comment points at an issue, a pull request, a commit or the docs."""

import re

from bot.base.repo_names import path_of
from bot.base.text import web_address
from bot.comment.quoting import GITHUB, code, link, plain, without_backlink
from classifier.fixes.model import Fix, FixedIn
from classifier.issues import Change, Issue


def issue_reference(issue: Issue, repo: str, home: str) -> str:
    name = f"#{issue.number}" if repo == home else f"{path_of(repo)}#{issue.number}"
    if address := _quiet(issue.url):
        return link(name.replace("_", r"\_"), address)
    return name if repo == home else code(name)


def pull_request_reference(change: Change, repo: str, home: str) -> str:
    """With no address, it is code: a bare number would leave a backlink, and on GitLab it would name an issue."""
    sign = "!" if "/merge_requests/" in (change.url or "") else "#"
    name = f"{'' if repo == home else path_of(repo)}{sign}{change.number}"
    return link(name.replace("_", r"\_"), address) if (address := _quiet(change.url)) else code(name)


def section_reference(section: Fix) -> str:
    name = plain(section.release or section.title)
    return link(name, address) if (address := web_address(section.url)) else name


def fixed_in_reference(change: FixedIn, issue: Issue) -> str:
    """Only on github.com is a pull request's address certain: a mirror's numbers belong to another forge."""
    name = f"#{change.reference}" if change.kind == "pull" else f"{change.package or ''} {change.reference}"
    on_github = issue.url and issue.url.startswith(GITHUB) and _quiet(issue.url.partition("/issues/")[0])
    if change.kind != "version" and on_github and re.fullmatch(r"[0-9a-f]+", change.reference):
        return link(name.strip()[:10], f"{on_github}/{change.kind}/{change.reference}")
    return code(name.strip()[:10] if change.kind == "commit" else name)


def _quiet(url: str | None) -> str | None:
    return without_backlink(url) if (url := web_address(url)) else None
