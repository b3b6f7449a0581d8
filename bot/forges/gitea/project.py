"""Gitea's pull requests, releases and files."""

from typing import ClassVar

from bot.forges.project import Project


class GiteaProject(Project):
    page_size_key = "limit"
    newest_first: ClassVar = {"sort": "recentupdate"}
    grants: ClassVar = dict.fromkeys(("pull requests", "releases", "docs"), "the scope read:repository")
