"""For tests to which the kind of forge or database is beside the point."""

import pytest

on_sqlite = pytest.mark.parametrize("environment", ["sqlite"], indirect=True)
on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)
on_gitcode = pytest.mark.parametrize("forge", ["gitcode"], indirect=True)
