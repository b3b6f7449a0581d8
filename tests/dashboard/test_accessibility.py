from pathlib import Path

import pytest

from tests.dashboard.visitor import PAGES, answer_backlog, crash_of
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CHINESE_CRASH, CRASH_BACK_AFTER_FIX, SOLVED_CRASH, VAGUE
from tests.support.servers import setting_or_skip

pytestmark = [on_github, on_sqlite]
SCAN = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
    .flatMap((rule) => rule.nodes.slice(0, 3).map((node) => `${rule.id}: ${node.html} ${node.failureSummary}`))"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
BROKEN_IMAGES = """async () => {
    const images = [...document.images];
    await Promise.allSettled(images.map((image) => ((image.loading = "eager"), image.decode())));
    return images.filter((image) => !image.naturalWidth).map((image) => image.src);
}"""


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_page_passes_axe_and_fits_the_screen(page, bot, forge, width, scheme):
    axe = Path(setting_or_skip("DEJABUG_TEST_AXE", "axe.min.js from the npm package axe-core")).read_text("utf-8")
    answer_backlog(bot)
    bot.people.label(bot.file(CRASH_BACK_AFTER_FIX), "bug")
    forge.faults.fail("POST .*/comments", 422)
    solved = bot.file(SOLVED_CRASH)
    bot.start(repos={REPO: {"mode": "approve"}, "forge:example/young": {}})
    bot.file(CHINESE_CRASH)
    bot.file(VAGUE, title="a_title_with_no_spaces_" * 10)
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    problems = []

    def scan():
        page.evaluate(axe)
        found = [*page.evaluate(SCAN), *page.evaluate(BROKEN_IMAGES), *["too wide"] * (page.evaluate(OVERFLOW) > 0)]
        problems.extend(f"{page.url} {problem}" for problem in found)

    page.goto(bot.url)
    page.keyboard.press("1")
    page.wait_for_selector("#desk[open]")
    scan()
    details = ("/label?name=area:cache", f"/crashes/{crash_of(SOLVED_CRASH)}", f"/reply?number={solved.number}")
    for path in (*PAGES, *details, "/labels?repo=example/young", "/sign-in", "/nowhere", "/try"):
        page.goto(bot.url + path)
        scan()
    page.get_by_label("Text").fill(SOLVED_CRASH.body)
    page.get_by_role("button", name="Triage").click()
    page.get_by_role("heading", name="The comment").wait_for()
    scan()

    assert not problems, "\n".join(problems)
    # The scan can fail.
    page.locator("html").evaluate("it => it.removeAttribute('lang')")
    assert any(problem.startswith("html-has-lang") for problem in page.evaluate(SCAN))
