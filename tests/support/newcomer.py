"""A new user in a browser, with `dejabug serve` started in an empty folder."""

import re
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.process import PATIENCE_SECONDS, serving, wait_for


@contextmanager
def setting_up(environment, tab):
    """Follows the printed link to the set-up page."""
    with serving(environment, stdout=subprocess.PIPE, text=True) as service:
        assert "no config file" in service.stdout.readline()
        tab.goto(re.search(r"http\S+", service.stdout.readline())[0])
        expect(tab.get_by_role("heading", name="Connect a repository")).to_be_visible()
        yield service


def await_first_answers(tab):
    tab.get_by_role("heading", name="What the bot would have said").wait_for(timeout=PATIENCE_SECONDS * 1000)


def approve_first_comment(tab, url):
    def is_offered():
        tab.goto(f"{url}/activity?view=waiting")
        return tab.get_by_role("button", name="Approve").count()

    wait_for(is_offered, pause=1)
    tab.get_by_role("button", name="Approve").first.press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("Approved")
