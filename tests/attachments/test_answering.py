"""From a webhook to the comment, for an issue whose error is in a file."""

import io
from datetime import timedelta
from threading import Event, Thread

import pytest
from werkzeug import Response

from bot.issues.lines import IMAGE_MAGIC
from bot.store.backup import write_backup
from bot.worker import read_attachments
from bot.worker.await_attachments import PATIENCE
from bot.worker.jobs import handle_events
from classifier.issues import Attachment
from classifier.traces import read
from tests.support.attachments import ERROR, LOG, TRACE, Uploads
from tests.support.bot import REPO
from tests.support.process import wait_for
from tests.support.samples import ITS_FIX, SOLVED_CRASH

SHORT = TRACE.encode()
PICTURE = b"\x89PNG made up"
once = pytest.mark.parametrize(("forge", "environment"), [("github", "sqlite")], indirect=True)


@pytest.fixture
def uploads(forge):
    return Uploads(forge)


@pytest.fixture
def seen(monkeypatch):
    """Stands in for the recogniser: every image shows what the test puts here."""
    shown, real = [Attachment("", TRACE, is_image=True)], read_attachments.read_attachment

    def read_attachment(name, content, *arguments, **options):
        return shown[0] if IMAGE_MAGIC.match(content) else real(name, content, *arguments, **options)

    monkeypatch.setattr(read_attachments, "read_attachment", read_attachment)
    for module in ("read_attachments", "await_attachments"):
        monkeypatch.setattr(f"bot.worker.{module}.can_read_images", lambda: True)
    return shown


def with_file(link, title="It crashes", mark=""):
    return SOLVED_CRASH.model_copy(update={"title": title, "body": f"{mark}[app.log]({link})"})


def test_a_log_gets_the_known_fix_and_goes_with_its_link(bot, uploads):
    issue = bot.start().file(with_file(uploads.add(LOG)))
    assert ITS_FIX in bot.said(issue)
    assert f"The error was read from the attached `app.log`: `{ERROR}`" in bot.said(issue)
    assert not bot.stores("decoded clip 7")
    write_backup(bot.database, backup := io.StringIO())
    assert "decoded clip 2999" in backup.getvalue()

    bot.people.edit(issue, body="Never mind.")
    bot.work()
    assert ERROR not in bot.said(issue)
    assert not bot.stores("decoded clip")
    assert len(uploads.requests) == 1


@once
def test_a_screenshot_gets_one_comment_and_no_question_first(bot, uploads, seen):
    issue = bot.start().file(with_file(uploads.add(PICTURE), "启动就报错", mark="!"))
    assert ITS_FIX in bot.said(issue)
    assert f"报错信息读取自你的截图：`{ERROR.partition(' ')[0]}" in bot.said(issue)
    assert [action.kind for action in bot.actions(issue)] == ["comment"]


@once
def test_without_the_extra_it_asks_for_the_text_and_fetches_nothing(bot, uploads, monkeypatch):
    for module in ("read_attachments", "await_attachments"):
        monkeypatch.setattr(f"bot.worker.{module}.can_read_images", lambda: False)
    issue = bot.start().people.open(with_file(uploads.add(PICTURE), mark="!"))
    bot.work(wait=False)
    assert "pasted as text" in bot.said(issue)
    assert uploads.requests == []


@once
def test_a_broken_file_leaves_the_text_and_is_tried_again(bot, uploads, seen):
    replies = iter([Response(status=503), Response(PICTURE)])
    issue = bot.start().people.open(with_file(uploads.add(lambda: next(replies)), mark="!"))
    bot.work(wait=False)
    assert "pasted as text" in bot.said(issue)
    bot.clock.advance(minutes=11)
    bot.fire("sweep")
    assert ITS_FIX in bot.said(issue)


@once
def test_a_slow_file_delays_no_other_issue(bot, uploads, seen, monkeypatch):
    released = Event()
    slow = bot.start().people.open(with_file(uploads.add(lambda: released.wait(60) and Response(PICTURE)), mark="!"))
    # The jobs run side by side, as they do in the service.
    monkeypatch.setattr(bot.queue, "enqueue", lambda *_: None)
    handle_events(bot.context, REPO)
    reading = Thread(target=read_attachments.read_awaited, args=(bot.context, REPO))
    reading.start()

    def planned():
        handle_events(bot.context, REPO)
        return [[action.kind for action in bot.actions(issue)] for issue in (slow, quick, typed)]

    try:
        quick = bot.people.open(with_file(uploads.add(PICTURE), mark="!"), author="user-2")
        typed = bot.people.open(SOLVED_CRASH, author="user-3")
        wait_for(lambda: planned() == [[], ["comment"], ["comment"]])
        bot.clock.advance(seconds=PATIENCE.seconds)
        assert planned()[0] == ["question"]
    finally:
        released.set()
        reading.join()
    assert planned()[0][-1] == "comment"


@once
def test_a_reply_brings_the_log_and_takes_it_along_when_deleted(bot, uploads):
    issue = bot.start().file(SOLVED_CRASH, title="It crashes", body="When I start it.")
    bot.people.comment(issue, "user-9", f"Mine: [other.log]({uploads.add(SHORT)})")
    reply = bot.people.comment(issue, issue.author, f"[app.log]({uploads.add(SHORT + b' near bay-window')})")
    bot.work()
    assert bot.stores("bay-window") and len(uploads.requests) == 1
    assert "The error was read from" in bot.said(issue)
    bot.people.delete_comment(reply)
    bot.work()
    assert not bot.stores("bay-window")
    assert "The error was read from" not in bot.said(issue)


@once
def test_a_deleted_issue_takes_its_files_along(bot, uploads):
    issue = bot.start().file(with_file(uploads.add(LOG)))
    bot.people.delete(issue)
    bot.work()
    assert not bot.stores("decoded clip")


@once
def test_history_is_read_newest_first_and_gets_no_comment(bot, uploads, seen):
    links = [uploads.add(PICTURE) for _ in range(3)]
    old = [bot.people.open(with_file(link, mark="!")) for link in links]
    bot.clock.advance(days=3)
    bot.start().fire("sync forge")
    bot.fire("sweep")
    assert [request.url for request in uploads.requests] == links[::-1]
    assert all(bot.stored(issue.number).attachments and not bot.said(issue) for issue in old)


@once
def test_an_issue_that_was_answered_long_ago_gets_no_comment_when_its_image_is_read(bot, uploads, seen, monkeypatch):
    with monkeypatch.context() as without_extra:
        for module in ("read_attachments", "await_attachments"):
            without_extra.setattr(f"bot.worker.{module}.can_read_images", lambda: False)
        issue = bot.start().file(with_file(uploads.add(PICTURE), "Look", mark="!"))
    bot.clock.sleep(timedelta(days=30).total_seconds())
    bot.fire("sweep")
    bot.fire("sync forge")
    assert bot.stored(issue.number).attachments and not bot.said(issue)


@once
def test_a_misread_crash_joins_the_typed_one_whichever_comes_first(bot, uploads, seen):
    def fingerprint(issue):
        return read(bot.stored(issue.number).attachments[0].text).fingerprint

    typed = TRACE.replace(ERROR, "ValueError: the shelf holds no glaze")
    seen[0] = Attachment("", typed.replace("glaze", "giaxe"), is_image=True, doubts=(("giaxe", 3),))
    before = bot.start().file(with_file(uploads.add(PICTURE), mark="!"))
    assert fingerprint(before) != read(typed).fingerprint
    bot.file(SOLVED_CRASH, body=typed, author="user-2")
    bot.fire("sweep")
    after = bot.file(with_file(uploads.add(PICTURE), mark="!"), author="user-3")
    assert fingerprint(before) == fingerprint(after) == read(typed).fingerprint
