"""The Crashes page and the comment say the same of a crash."""

import re

from bot.store import threads
from tests.dashboard.visitor import crash_of
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CRASH_BACK_AFTER_FIX, LOOK_ALIKE, NEW_CRASH, VAGUE

pytestmark = [on_github, on_sqlite]
NEW = crash_of(NEW_CRASH)
IN_THEIR_EXAMPLE = """The linter should warn of this:

```python
def main():
    print(1 / 0)

main()
```

```
Traceback (most recent call last):
  File "example.py", line 4, in <module>
    main()
  File "example.py", line 2, in main
    print(1 / 0)
ZeroDivisionError: division by zero
```"""


def reports(bot, count, record=NEW_CRASH):
    return [bot.people.open(record, author=f"user-90{n}") for n in range(count)]


def fix(bot, number, *issues):
    change = bot.people.propose(number, "Rescale the weights", " ".join(f"Fixes #{it.number}." for it in issues))
    bot.people.merge(change)
    for issue in issues:
        bot.people.close(issue)
    return change


def test_both_name_the_fix_of_the_problem_and_count_its_reports_alike(bot, visitor):
    original, second, odd_one = reports(bot.with_project(), 3)
    bot.people.release("2.6", fix(bot, 900, original))
    bot.people.release("2.7", fix(bot, 901, odd_one))
    for issue in (second, odd_one):
        bot.people.comment(issue, MAINTAINER, f"Duplicate of #{original.number}")
        bot.people.close(issue)
    bot.work()
    page = visitor.text(f"/crashes/{NEW}").partition("Known fix")[2]
    assert "Fixed by #900 in 2.6" in visitor.text("/crashes")

    comment = bot.said(bot.file(NEW_CRASH))

    assert f"3 reports are marked as one problem, #{original.number}. #900 Rescale the weights Released in 2.6" in page
    assert re.search("fixed in `2.6`.*reported 3 times.*#900", comment, re.S), comment
    assert "#901" not in page + comment


def test_a_crash_that_several_pull_requests_fixed_has_no_single_fix(bot, visitor):
    first, *others = reports(bot.with_project(), 3)
    fix(bot, 900, first)
    bot.work()
    assert f"Fixed by #900, for #{first.number}" in visitor.text("/crashes")

    for number, issue in enumerate(others, 901):
        fix(bot, number, issue)
        bot.people.comment(issue, MAINTAINER, f"Duplicate of #{first.number}")
    bot.work()

    assert "No single fix" in visitor.text("/crashes")
    assert "no single fix: 3 pull requests" in visitor.text(f"/crashes/{NEW}")
    assert not re.search("#90[012]", bot.said(bot.file(NEW_CRASH)))


def test_a_later_report_from_an_old_version_does_not_hide_that_a_crash_is_back(bot, visitor):
    bot.with_project().people.open(CRASH_BACK_AFTER_FIX)
    old = bot.file(CRASH_BACK_AFTER_FIX, body=CRASH_BACK_AFTER_FIX.body.replace("\n2.5", "\n1.8"), author="user-900")

    page = visitor.text(f"/crashes/{crash_of(CRASH_BACK_AFTER_FIX)}")

    assert "Back after the fix in #209" in page
    assert re.search(rf"Reports by version 2\.5 #{old.number - 1} 1 report .*1\.8 #{old.number}\b", page)


def test_each_trace_shows_its_message_and_issues_and_what_is_split_off_is_not_the_same_crash(bot, visitor):
    original, variant = bot.people.open(NEW_CRASH), bot.people.open(LOOK_ALIKE)
    bot.people.close(variant, duplicate_of=original.number, state_reason="duplicate")
    bot.work()
    traces = visitor.text(f"/crashes/{NEW}").partition("Traces in this group")[2]
    assert f"probabilities do not sum to 1 1 report: #{original.number}" in traces
    assert f"float division by zero 1 report: #{variant.number}" in traces
    first = bot.file(LOOK_ALIKE, author="user-900")
    assert f"#{original.number}" in bot.said(first)
    bot.people.delete(first)

    visitor.do("/crashes/split", fingerprint=crash_of(LOOK_ALIKE))

    assert f"#{original.number}" not in (bot.said(bot.file(LOOK_ALIKE, author="user-901")) or "")


def test_a_traceback_in_the_reporters_reply_counts_for_its_crash_and_for_a_surge(bot, visitor):
    reports(bot, 2)
    vague = bot.file(VAGUE)
    assert "Surging" not in visitor.text("/crashes")

    bot.people.comment(vague, vague.author, NEW_CRASH.body)
    bot.work()

    page = visitor.text(f"/crashes/{NEW}")
    assert "Surging: 3 this week" in page
    assert f"#{vague.number} {vague.title}" in page


def test_the_projects_own_crashes_come_before_errors_in_reporters_examples(bot, visitor):
    theirs = VAGUE.model_copy(update={"title": "Warn of a division by zero", "body": IN_THEIR_EXAMPLE})
    reports(bot, 6, theirs)
    bot.work()

    for order in ("", "reports"):
        rows = "".join(visitor.html("/crashes", sort=order, page=n) for n in (1, 2, 3, 4)).split('scope="row"')[1:]
        are_theirs = ["In the reporter's code" in row for row in rows]
        assert crash_of(theirs) in rows[are_theirs.index(True)]
        assert are_theirs[:15] == [False] * 15


def test_no_page_holds_the_model_while_it_reads_threads(bot, visitor, monkeypatch):
    bot.with_project().file(CRASH_BACK_AFTER_FIX)
    lock, read, held = bot.context.triager.models._locks[bot.repo.id], threads.by_number, []
    paths = ("/crashes", f"/crashes/{crash_of(CRASH_BACK_AFTER_FIX)}", "/?view=fixed", "/models")
    visitor.html("/crashes")
    monkeypatch.setattr(threads, "by_number", lambda *arguments: held.append(lock.locked()) or read(*arguments))

    for path in paths:
        visitor.html(path)

    assert set(held) == {False}
