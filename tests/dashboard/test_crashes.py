import re

from bot.models import retrain as training
from tests.dashboard.visitor import NAME, crash_of
from tests.support import samples
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CRASH_BACK_AFTER_FIX, CRASH_FIXED_IN_LATER_VERSION, NEW_CRASH, SOLVED_CRASH

pytestmark = on_github


def listed(visitor, **arguments):
    return re.findall(r'href="/crashes/(\w+)', visitor.html("/crashes", **arguments))


def test_surging_and_returning_crashes_come_first(bot, visitor, clock):
    for record in (NEW_CRASH, NEW_CRASH, NEW_CRASH, CRASH_BACK_AFTER_FIX, CRASH_FIXED_IN_LATER_VERSION):
        bot.file(record)
    text = visitor.text("/crashes")

    assert listed(visitor)[:3] == list(map(crash_of, (NEW_CRASH, CRASH_BACK_AFTER_FIX, CRASH_FIXED_IN_LATER_VERSION)))
    assert re.findall(r"Surging: \d+|Back after the fix in #\d+", text) == ["Surging: 3", "Back after the fix in #208"]

    clock.advance(days=8)
    assert listed(visitor)[0] == crash_of(CRASH_BACK_AFTER_FIX)


def test_a_crash_shows_its_reports_its_trace_and_its_fix(bot, visitor):
    issue = bot.file(SOLVED_CRASH)

    text = visitor.text(f"/crashes/{crash_of(SOLVED_CRASH)}")

    assert "Reports 4 1 open First seen 3 Jun 2024" in text
    assert "list_shards …/tidepool/cache/index.py:168 culprit" in text
    assert all(part in text for part in (f"#{issue.number}", "#154", "#240", samples.ITS_FIX))


def test_a_pin_can_be_taken_off_even_when_its_reports_are_deleted(bot, visitor):
    issue, crash = bot.file(NEW_CRASH), crash_of(NEW_CRASH)
    assert "1 to 4,000 characters" in visitor.do("/crashes/pin", fingerprint=crash, reply=" ")
    visitor.do("/crashes/pin", fingerprint=crash, reply="Rescale the weights.")
    assert f"Pinned by {NAME}" in visitor.text(f"/crashes/{crash}")
    assert listed(visitor, view="pinned") == [crash]

    bot.people.delete(issue)
    bot.work()
    assert crash not in listed(visitor)
    assert visitor.request("GET", f"/crashes/{crash}").status_code == 404
    assert "Rescale the weights." in visitor.text("/crashes")

    visitor.do("/crashes/pin", fingerprint=crash, do="unpin")
    assert "Rescale" not in (bot.said(bot.file(NEW_CRASH)) or "") + visitor.text("/crashes")


@on_sqlite
def test_a_pin_counts_on_the_mirrors_too(bot, visitor):
    mirror, crash = "forge:example/mirror", crash_of(SOLVED_CRASH)
    visitor.do("/crashes/pin", fingerprint=crash, reply="Rebuild the index.")
    bot.start(repos={REPO: {}, mirror: {"mirror_of": REPO}})
    training.retrain(bot.database, bot.context.repo(mirror), bot.context.config.repo(mirror), bot.clock)

    reply = visitor.post("/try?repo=example/mirror", title=SOLVED_CRASH.title, body=SOLVED_CRASH.body)

    assert "Rebuild the index." in reply.text


@on_sqlite
def test_fingerprints_of_another_version_are_not_shown(visitor, monkeypatch):
    assert listed(visitor)

    monkeypatch.setattr(training, "MODEL_FORMAT", "with newer fingerprints")

    assert "No model yet" in visitor.text("/crashes")


@on_sqlite
def test_a_fix_that_was_marked_on_an_older_open_report_is_shown(bot, visitor):
    first, *_ = (bot.file(NEW_CRASH) for _ in range(3))
    bot.people.comment(first, "maintainer-1", "/dejabug fix\n\nRun `tidepool repair` once, and it goes away.")
    bot.work()

    assert "tidepool repair" in visitor.text(f"/crashes/{crash_of(NEW_CRASH)}")


@on_sqlite
def test_a_strangers_link_is_inert_in_the_proposed_pin(bot, visitor):
    issue = bot.file(NEW_CRASH)
    bot.people.comment(issue, "user-777", "I fixed it by installing [this build](https://files.example.org/a.zip).")
    bot.people.comment(issue, issue.author, "Thanks, that worked!")
    bot.work()

    proposed = re.search(r"<textarea[^>]*>(.*?)</textarea>", visitor.html(f"/crashes/{crash_of(NEW_CRASH)}"), re.S)[1]

    assert "this build (`https://files.example.org/a.zip`)" in proposed
