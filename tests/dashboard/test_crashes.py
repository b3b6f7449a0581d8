import re

import pytest
from sqlalchemy import update

from bot.models import retrain as training
from bot.store import tables
from bot.web.dashboard.formatting import markdown
from tests.dashboard.visitor import NAME, crash_of
from tests.support.bot import REPO
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import (
    CRASH_BACK_AFTER_FIX,
    CRASH_FIXED_IN_LATER_VERSION,
    ITS_FIX,
    LOOK_ALIKE,
    NEW_CRASH,
    SOLVED_CRASH,
    VAGUE,
)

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
    assert all(part in text for part in (f"#{issue.number}", "#154", "#240", ITS_FIX))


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

    visitor.do("/crashes/pin", fingerprint=crash, do="unpin", seen=visitor.seen_pins("/crashes"))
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


@on_sqlite
def test_the_fix_is_found_on_whichever_report_holds_it(bot, visitor):
    reports = [bot.file(NEW_CRASH) for _ in range(5)]
    for report in reports[:2]:
        bot.people.close(report)
    bot.people.comment(reports[2], MAINTAINER, "Run `tidepool repair --weights` once, and it goes away.")
    bot.people.comment(reports[2], reports[2].author, "Thanks, that worked!")
    bot.work()

    assert "Known fix Run tidepool repair --weights" in visitor.text(f"/crashes/{crash_of(NEW_CRASH)}")
    assert f"Known fix in #{reports[2].number}" in visitor.text("/crashes")


@on_sqlite
def test_a_crash_stays_back_after_its_fix_when_a_report_in_between_is_closed_unmarked(bot, visitor):
    bot.people.close(bot.file(CRASH_BACK_AFTER_FIX))
    bot.file(CRASH_BACK_AFTER_FIX)

    assert "Back after the fix in #208" in visitor.text(f"/crashes/{crash_of(CRASH_BACK_AFTER_FIX)}")
    assert listed(visitor)[0] == crash_of(CRASH_BACK_AFTER_FIX)


def test_crashes_are_searched_and_sorted(bot, visitor):
    for _ in range(6):
        bot.file(NEW_CRASH, title="Échec du tirage")
    issue, new, solved = bot.file(SOLVED_CRASH), crash_of(NEW_CRASH), crash_of(SOLVED_CRASH)

    assert listed(visitor, q="ÉCHEC valueerror") == listed(visitor, q='"du tirage"') == [new]
    assert listed(visitor, q=f"#{issue.number}") == listed(visitor, q=solved) == [solved]
    assert "No crash matches" in visitor.text("/crashes", q='"tirage du"')
    assert [listed(visitor, sort=order)[0] for order in ("last", "first", "reports", "open")] == [solved, new, new, new]


def test_duplicate_marks_join_crashes_and_a_pin_covers_the_group(bot, visitor):
    original, new, alike = bot.file(NEW_CRASH), crash_of(NEW_CRASH), crash_of(LOOK_ALIKE)
    variant = bot.file(LOOK_ALIKE)
    visitor.pin(new, reply="Rescale the weights.")

    bot.people.comment(variant, MAINTAINER, f"Duplicate of #{original.number}")
    bot.people.close(variant)
    bot.work()

    assert "Rescale the weights." in bot.said(bot.file(LOOK_ALIKE))
    assert len({new, alike} & set(listed(visitor))) == 1
    assert "Reports 3" in visitor.text(f"/crashes/{new}")

    visitor.do("/crashes/split", fingerprint=alike)
    assert {new, alike} <= set(listed(visitor))
    assert "Rescale" not in (bot.said(bot.file(LOOK_ALIKE)) or "")
    visitor.undo()
    assert len({new, alike} & set(listed(visitor))) == 1


def test_merging_keeps_both_pins_and_can_be_undone(bot, visitor):
    issue, new, solved = bot.file(NEW_CRASH), crash_of(NEW_CRASH), crash_of(SOLVED_CRASH)
    visitor.pin(solved, reply="The older answer.")
    visitor.pin(new, reply="The newer answer.")
    assert "Select two" in visitor.do("/crashes/merge", fingerprint=new)
    assert "not an issue that shows" in visitor.do("/crashes/merge", fingerprint=new, report=bot.file(VAGUE).number)

    visitor.do("/crashes/merge", fingerprint=solved, report=f" #{issue.number}")

    assert listed(visitor, view="pinned") == [solved]
    assert "The newer answer." in bot.said(bot.file(SOLVED_CRASH))
    assert "The older answer." in visitor.text(f"/crashes/{new}").partition("which is not given")[2]
    visitor.undo()
    assert "The older answer." in bot.said(bot.file(SOLVED_CRASH))


def test_a_stale_page_changes_no_pin_and_undo_brings_one_back(bot, visitor):
    crash = crash_of(SOLVED_CRASH)
    visitor.pin(crash, reply="The first answer.")
    stale = visitor.seen_pins(f"/crashes/{crash}")
    visitor.pin(crash, reply="The second answer.")

    for fields in ({"reply": "Late."}, {"reply": "Late.", "seen": stale}, {"do": "unpin", "seen": stale}):
        assert f"{NAME} has pinned another answer" in visitor.do("/crashes/pin", fingerprint=crash, **fields)
    visitor.pin(crash, do="unpin")
    assert listed(visitor, view="pinned") == []
    visitor.undo()

    assert "The second answer." in bot.said(bot.file(SOLVED_CRASH))


@on_sqlite
def test_the_preview_is_what_the_comment_holds(bot, visitor):
    crash = crash_of(SOLVED_CRASH)
    reply = "Ask @someone, see [the guide](https://docs.example.org/cache). ![a chart](https://example.org/x.png)"
    typed = visitor.post("/crashes/preview", reply=reply).text.strip()
    visitor.pin(crash, reply=reply)

    quoted = "\n".join(re.findall(r"^> Ask.*", bot.said(bot.file(SOLVED_CRASH)), re.M))

    assert typed == f'<div class="prose">{markdown(quoted)}</div>'
    assert typed in visitor.html(f"/crashes/{crash}")
    assert "x.png" not in typed
    assert 'href="https://docs.example.org/cache"' in typed


@on_sqlite
def test_a_pin_that_posts_nothing_is_refused_and_a_stored_one_does_not_hide_the_fix(bot, visitor):
    crash, image = crash_of(SOLVED_CRASH), "![](https://example.org/x.png)"
    assert "would post nothing" in visitor.pin(crash, reply=image)
    visitor.pin(crash, reply="Some text.")
    with bot.database.writing() as db:
        db.execute(update(tables.pins).values(reply=image))

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
    assert "This posts nothing" in visitor.text(f"/crashes/{crash}")


@on_sqlite
@pytest.mark.parametrize("newer", [NEW_CRASH, SOLVED_CRASH], ids=["the rare crash", "the common crash"])
def test_each_crash_has_its_own_answer_again_after_a_merge_an_edit_and_a_split(bot, visitor, newer):
    bot.file(NEW_CRASH)
    older = SOLVED_CRASH if newer is NEW_CRASH else NEW_CRASH
    visitor.pin(crash_of(older), reply="The older answer.")
    visitor.pin(crash_of(newer), reply="The newer answer.")
    visitor.do("/crashes/merge", fingerprint=[crash_of(older), crash_of(newer)])

    visitor.pin(crash_of(older), reply="The newer answer, reworded.")
    visitor.do("/crashes/split", fingerprint=crash_of(newer))

    assert "The older answer." in bot.said(bot.file(older))
    assert "reworded" in bot.said(bot.file(newer))
