import pytest

from bot.base.clock import Clock


@pytest.fixture
def clock(request):
    """Real time, as these tests run real processes, unless a test names another kind of clock."""
    return getattr(request, "param", Clock)()
