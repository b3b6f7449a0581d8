import pytest

from bot.base.clock import Clock


@pytest.fixture
def clock():
    """These tests run real processes, which keep real time."""
    return Clock()
