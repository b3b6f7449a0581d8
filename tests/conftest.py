import gc
import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from bot.base.environment import Environment
from bot.cli import main
from bot.cli.workspace import Workspace
from tests.support.bot import Bot
from tests.support.caches import compile_url_builders_on_first_use, share_compiled_statements, share_compiled_templates
from tests.support.clock import FakeClock
from tests.support.forges import ALL_FAKES, FAKES, running_fake
from tests.support.servers import empty_postgres_database
from tests.support.stepped_queue import ENGINE
from tests.support.suites import SLOW_FOLDERS, is_slow

pytest_plugins = ["tests.support.browser"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
share_compiled_templates()
share_compiled_statements()
compile_url_builders_on_first_use()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in filter(is_slow, items):
        item.add_marker("slow")
    # The longest start first, so that no worker is left with one at the end.
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)
    # Otherwise each full collection walks the objects of every imported library.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("DEJABUG_TEST_SKIP_NOTHING"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here, but: {report.longrepr[-1]}"
    return report


def pytest_sessionfinish():
    ENGINE.shut_down()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's own config, database, tokens or proxy."""
    for variable in list(os.environ):
        if variable.startswith(("GITHUB_", "GITCODE_", "GITLAB_", "GITEA_", "DEJABUG_ADMIN")) or variable in (
            "DATABASE_URL",
            "PORT",
        ):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("DEJABUG_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DEJABUG_CONFIG", str(tmp_path / "config.yaml"))
    monkeypatch.setenv("DEJABUG_SEMANTIC_MODEL", "off")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("COLUMNS", "200")
    # The other tests would starve a training of lower priority.
    monkeypatch.setattr("bot.worker.run_training.NICENESS", 0)


@pytest.fixture(params=["sqlite", "postgresql"])
def environment(request, isolated, monkeypatch):
    if request.param == "sqlite":
        yield Environment.current()
        return
    with empty_postgres_database() as url:
        monkeypatch.setenv("DATABASE_URL", url)
        yield Environment.current()


@pytest.fixture
def workspace(environment):
    opened = Workspace(environment)
    yield opened
    opened.database.close()


@pytest.fixture
def clock():
    yield (fake := FakeClock())
    # A thread that waits for the database to come back must not queue jobs in the next test.
    fake.stopping.set()


@pytest.fixture(params=list(FAKES))
def forge(request, clock, monkeypatch):
    """A running fake of each forge, which holds the sample tracker."""
    with running_fake(ALL_FAKES[request.param], clock, monkeypatch) as fake:
        yield fake


@pytest.fixture
def bot(environment, forge, clock):
    """Not started yet, so that a test can choose its settings."""
    harness = Bot(environment, forge, clock)
    yield harness
    harness.stop()


@pytest.fixture
def dejabug():
    """Runs a command. Any exception that would reach the user as a traceback fails the test."""

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
