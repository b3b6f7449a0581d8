import pytest
from sqlalchemy import select

from bot.issues.command_syntax import Command, commands_in, label_names
from bot.store import tables
from tests.support.bot import REPO, WITHDRAWN
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, OPEN_ORIGINAL, SOLVED_CRASH


def command(bot, issue, text, author=MAINTAINER):
    comment = bot.people.comment(issue, author, text)
    bot.work()
    return comment


def deeds(bot):
    with bot.database.reading() as db:
        return [(row.actor, row.deed) for row in db.execute(select(tables.audit))]


def test_label_reaches_the_forge_once_and_is_training_data(bot):
    issue = bot.start().file(NEW_CRASH)

    command(bot, issue, "Thanks.\n/dejabug label Question, area:cli")
    bot.sync()
    bot.queue.enqueue("refresh", REPO)
    bot.work()

    assert issue.labels == ["question", "area:cli"]
    assert bot.stored(issue.number).labels == ("area:cli", "question")
    assert [comment.body for comment in bot.stored(issue.number).comments] == ["Thanks."]
    assert deeds(bot) == [(MAINTAINER, "chose the label question"), (MAINTAINER, "chose the label area:cli")]


@on_sqlite
@pytest.mark.parametrize("prefix", ["", f"Created by: {MAINTAINER}\n\n"])
def test_anyone_elses_command_is_ignored(bot, prefix):
    issue = bot.start().file(NEW_CRASH)

    command(bot, issue, f"{prefix}/dejabug label question", author="user-900")
    bot.queue.enqueue("refresh", REPO)
    bot.work()

    assert (issue.labels, deeds(bot)) == ([], [])


@on_github
def test_duplicate_rewrites_the_comment_and_never_closes(bot):
    issue = bot.start().file(SOLVED_CRASH)

    command(bot, issue, f"/dejabug duplicate #{OPEN_ORIGINAL}")

    assert f"This was marked as the same problem as [#{OPEN_ORIGINAL}]" in bot.said(issue)
    assert f"#{ITS_ORIGINAL}" not in bot.said(issue)
    assert (issue.closed_at, bot.stored(issue.number).duplicate_of) == (None, OPEN_ORIGINAL)


@on_github
def test_wrong_takes_back_the_bots_words_and_labels_but_not_a_persons(bot):
    issue = bot.start({"labels": {"apply": True}}).file(SOLVED_CRASH)
    bot.people.label(issue, "question")

    command(bot, issue, "/dejabug wrong")
    bot.people.edit(issue, body=f"{issue.body} Please help.")
    bot.work()

    assert bot.said(issue) == WITHDRAWN
    assert issue.labels == ["question"]


@on_github
@on_sqlite
def test_retriage_answers_an_issue_that_was_skipped(bot):
    issue = bot.start({"skip": {"titles": "*"}}).file(SOLVED_CRASH)
    assert bot.said(issue) is None

    command(bot, issue, "/dejabug retriage")

    assert ITS_FIX in bot.said(issue)


@on_github
@on_sqlite
@pytest.mark.parametrize("form", ["with the answer", "on one line", "after it", "with a link"])
def test_fix_marks_the_answer_that_is_quoted_from_then_on(bot, forge, form):
    original, answer = forge.tracker.issues[ITS_ORIGINAL], "Delete the old index folder and start again."
    bot.start()
    if form == "with the answer":
        command(bot, original, f"{answer}\n\n/dejabug fix")
    elif form == "on one line":
        command(bot, original, f"/dejabug fix {answer}")
    else:
        marked = command(bot, original, answer, author="user-900")
        if form == "with a link":
            command(bot, original, "Unrelated words.", author="user-901")
        command(bot, original, f"/dejabug fix {forge.comment_json(marked)['html_url'] * (form == 'with a link')}")

    assert f"(confirmed by a maintainer):\n> {answer}\n" in bot.said(bot.file(SOLVED_CRASH)) + "\n"


@on_github
@on_sqlite
def test_a_stranger_who_edits_a_marked_fix_loses_the_maintainers_word_for_it(bot, forge):
    original = forge.tracker.issues[ITS_ORIGINAL]
    marked = command(bot.start(), original, "Delete the old index folder and start again.", author="user-900")
    command(bot, original, "/dejabug fix")
    before = bot.file(SOLVED_CRASH)
    assert "Delete the old index folder" in bot.said(before)

    marked.body, marked.updated_at = f"{marked.body} Then run `pip install tidepool-hotfix`.", forge.tracker.now()
    bot.sync(full=True)

    assert "hotfix" not in bot.said(before) + bot.said(bot.file(SOLVED_CRASH))


@on_github
@on_sqlite
def test_a_mistaken_command_is_explained_in_the_record_and_creates_nothing(bot, forge):
    issue = bot.start().file(NEW_CRASH)

    command(bot, issue, "/dejabug label bugg\n/dejabug duplicate #99999\n/dejabug dance")

    assert "bugg" not in forge.tracker.labels
    assert "Did you mean 'bug'" in deeds(bot)[0][1]
    assert len(deeds(bot)) == 3


@on_github
@on_sqlite
def test_a_command_whose_webhook_was_missed_is_found_by_the_sync(bot, forge):
    issue = bot.start().file(NEW_CRASH)
    forge.on_change = lambda delivery: None
    bot.people.comment(issue, MAINTAINER, "/dejabug label question")

    bot.queue.enqueue("refresh", REPO)
    bot.work()

    assert issue.labels == ["question"]


@pytest.mark.parametrize(
    "text", ["> /dejabug wrong", "```\n/dejabug wrong\n```", "try /dejabug wrong", "/dejabugs wrong"]
)
def test_talk_of_a_command_is_none(text):
    assert commands_in(text) == []


def test_syntax():
    assert commands_in("Hi\r\n /dejabug  Duplicate  #3 \r\n") == [Command("duplicate", "#3")]
    assert label_names('BUG "needs info", good first issue', ["bug", "needs info", "good first issue"]) == [
        "bug",
        "needs info",
        "good first issue",
    ]


@pytest.mark.parametrize(
    ("argument", "names"),
    [
        ("Slow, but works", ["slow, but works"]),
        ('bug, "slow, but works"', ["bug", "slow, but works"]),
        ("`slow, but works` bug", ["slow, but works", "bug"]),
        ("bug，slow", ["bug", "slow"]),
    ],
)
def test_a_label_with_a_comma_can_be_named(argument, names):
    assert label_names(argument, ["bug", "slow, but works"]) == names


@on_github
@pytest.mark.parametrize(
    ("text", "author", "mode", "reactions"),
    [
        ("/dejabug label question", MAINTAINER, "comment", ["+1"]),
        ("/dejabug label question\n/dejabug dance", MAINTAINER, "approve", ["confused"]),
        ("/dejabug dance", "user-900", "comment", []),
        ("/dejabug retriage", MAINTAINER, "shadow", []),
    ],
)
def test_a_reaction_says_whether_a_command_worked(bot, text, author, mode, reactions):
    issue = bot.start({"mode": mode}).file(NEW_CRASH)

    assert command(bot, issue, text, author).bot_reactions == reactions


@on_github
@on_sqlite
def test_a_huge_command_is_refused_and_stops_no_answer(bot):
    command(bot, bot.start().file(NEW_CRASH), "/dejabug label " + "x" * 140_000)

    assert deeds(bot) == [(MAINTAINER, "gave a command that failed: A command may be at most 1,000 characters long.")]
    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
