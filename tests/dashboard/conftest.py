import pytest

from tests.dashboard.visitor import Visitor, new_token


@pytest.fixture
def visitor(bot):
    """Signed in to a started bot. The sign-in outlasts a restart with other settings."""
    someone = Visitor(bot.start())
    someone.sign_in(new_token(bot))
    return someone


@pytest.fixture
def page(tab, bot):
    """Signed in to a started bot."""
    tab.goto(f"{bot.start().url}/sign-in#token={new_token(bot)}")
    tab.wait_for_selector("#pages")
    return tab
