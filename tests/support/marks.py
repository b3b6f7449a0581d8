"""For tests to which the kind of forge or database is beside the point."""

import pytest

on_sqlite = pytest.mark.parametrize("environment", ["sqlite"], indirect=True)
on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)
on_gitcode = pytest.mark.parametrize("forge", ["gitcode"], indirect=True)
on_gitlab = pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
on_gitea = pytest.mark.parametrize("forge", ["gitea"], indirect=True)


def on_forges(*kinds):
    return pytest.mark.parametrize("forge", kinds, indirect=True)
