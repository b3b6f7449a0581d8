"""Fixtures for a real Chromium."""

import os
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


# For one module at a time, as Playwright keeps an event loop running in the tests' thread.
@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("DEJABUG_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("needs Chromium: put chromium on PATH, or set DEJABUG_TEST_CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def tab(browser):
    """A script error, a dialog or a breach of the content security policy fails the test."""
    context, faults = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert faults == []
