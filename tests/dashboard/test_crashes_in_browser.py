"""Merging and pinning, and the layout on a small phone, in real Chromium."""

from playwright.sync_api import expect

from tests.dashboard.visitor import crash_of
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CRASH_BACK_AFTER_FIX, NEW_CRASH, SOLVED_CRASH

pytestmark = [on_github, on_sqlite]
MISPLACED = """() => {
    const parts = [...document.querySelectorAll("main :is(.label, .badge, .sparkline, button, .segments a)")]
        .filter((it) => it.checkVisibility()).map((it) => [it.outerHTML, it.getBoundingClientRect()]);
    const overlap = (a, b) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    return parts.filter(([, box], place) => box.right > innerWidth - 14
        || parts.slice(0, place).some(([, other]) => overlap(box, other))).map(([html]) => html);
}"""


def test_crashes_are_merged_and_a_pin_is_previewed_and_brought_back(page, bot):
    bot.file(SOLVED_CRASH)
    bot.file(NEW_CRASH)
    page.goto(f"{bot.url}/crashes?sort=last")
    for record in (NEW_CRASH, SOLVED_CRASH):
        page.locator(f"input[value='{crash_of(record)}']").check()
    page.get_by_role("button", name="Merge the selected").click()
    expect(page.get_by_role("status")).to_contain_text("Merged")
    page.get_by_role("link", name="in list_shards").click()

    page.get_by_label("Answer, in Markdown").fill("Ask @someone. ![chart](https://example.org/x.png)")
    expect(page.locator("#preview")).to_have_text("Ask @someone.")
    page.get_by_role("button", name="Pin this answer").click()
    page.get_by_role("button", name="Unpin").click()
    expect(page.get_by_role("status")).to_contain_text("Unpinned")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#preview")).to_have_text("Ask @someone.")

    page.get_by_role("link", name="← Crashes").click()
    expect(page.get_by_label("Order")).to_have_value("last")
    assert "Ask `@someone`." in bot.said(bot.file(NEW_CRASH))


def test_nothing_overlaps_on_a_small_phone_and_a_mirror_is_named_as_one(page, bot):
    mirror = "forge:with-a-very-long-name/that-takes-several-lines"
    bot.file(CRASH_BACK_AFTER_FIX)
    bot.start(repos={REPO: {}, mirror: {"mirror_of": REPO}})
    page.set_viewport_size({"width": 320, "height": 640})

    for path in ("/", "/labels", "/crashes"):
        page.goto(bot.url + path)
        assert page.evaluate(MISPLACED) == [], path

    page.goto(f"{bot.url}/models?repo={mirror}")
    name, arrow = (page.locator(f".menu summary > {part}").bounding_box() for part in ("span", "svg"))
    expect(page.locator(".menu summary")).to_contain_text("mirror on forge")
    assert name["x"] + name["width"] <= arrow["x"]
