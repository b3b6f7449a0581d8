import pytest

from tests.real_forges.gitea_server import running_gitea
from tests.support.servers import setting_or_skip


@pytest.fixture(scope="module")
def gitea():
    with running_gitea(setting_or_skip("DEJABUG_TEST_GITEA", "the gitea program")) as server:
        yield server
