"""The contract suite runs on the fake of every forge."""

import pytest

from tests.support.forges import ALL_FAKES, FAKES, running_fake


@pytest.fixture(params=list(ALL_FAKES))
def forge(request, clock, monkeypatch):
    """A test names a kind of forge, or gives a fake's class."""
    with running_fake(ALL_FAKES.get(request.param, request.param), clock, monkeypatch) as fake:
        yield fake


@pytest.fixture
def client(bot):
    return bot.start(trained=False).context.forge(bot.repo)


def pytest_collection_modifyitems(items):
    """Two forges on PostgreSQL are enough, as no client knows of the database."""

    def is_needless(item):
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        return chosen.get("environment") == "postgresql" and chosen.get("forge") in ALL_FAKES.keys() - FAKES.keys()

    items[:] = [item for item in items if not is_needless(item)]
