import pytest

from bot.clock import Clock


@pytest.fixture
def clock():
    """These tests run real processes, which keep real time."""
    return Clock()
