"""The shortlist, the replies that it leads to, saved replies and the queues."""

import re

import pytest
from sqlalchemy import update

from bot.issues.records import SIGNED_MARKER
from bot.store import issues, suggestions, tables
from classifier.matching.pointers import Relation
from tests.dashboard.visitor import NAME, Visitor, new_token, text_of
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CHINESE_CRASH, ITS_FIX, ITS_ORIGINAL, OPEN_CRASH, SOLVED_CRASH, VAGUE

STOCK = "Thanks for the report. Could you send us a small script and a data file with which we can reproduce it?"


def replies(bot, issue):
    signed = (it.body for it in bot.own_comments(issue) if it.body.startswith(SIGNED_MARKER))
    return [body.removeprefix(SIGNED_MARKER).strip() for body in signed]


def shortlist(visitor, issue):
    listed = visitor.html("/", view="all", q=f"#{issue.number}").partition('<ol class="shortlist">')[2]
    return list(map(text_of, re.findall("<li>(.*?)</li>", listed.partition("</ol>")[0], re.S)))


def pointers(bot, issue, weakest=Relation.POINTED):
    with bot.context.triager.model(bot.repo.name) as model:
        return {link.target for link in model.issues.links.out_of(issue.number) if link.relation >= weakest}


def save(visitor, name="repro", **fields):
    return visitor.do("/replies", **{"do": "save", "name": name, "text": STOCK} | fields)


@on_github
def test_a_row_has_five_candidates_with_their_state_their_reason_and_what_others_were_told(bot, visitor):
    earlier = bot.file(OPEN_CRASH, title="Fails for me too", author="user-900")
    target = int(re.search(r"#(\d+)", shortlist(visitor, earlier)[0])[1])
    bot.people.comment(earlier, MAINTAINER, f"We track this in #{target}, please follow along there.")

    listed = shortlist(visitor, bot.file(OPEN_CRASH))

    assert len(listed) == 5
    (entry,) = (it for it in listed if re.match(rf"\d #{target} ", it))
    assert all(part in entry for part in (" open ", "The same crash", "sent here", "please follow along there"))


@on_github
@on_sqlite
def test_a_row_gets_a_shortlist_with_no_answer_or_an_old_one_and_nothing_is_posted(bot, visitor):
    issue = bot.file(SOLVED_CRASH)
    whole, logged = shortlist(visitor, issue), bot.actions(issue)
    with bot.database.reading() as db:
        stored = db.execute(tables.suggestions.select().filter_by(number=issue.number)).one().answer
    bare = [{key: stored["shortlist"][0][key] for key in ("kind", "repo", "number", "confidence")}]

    for answer in (None, stored | {"shortlist": []}, stored | {"shortlist": bare}):
        with bot.database.writing() as db:
            db.execute(update(tables.suggestions).values(answer=answer))
        assert shortlist(visitor, issue) == whole
    bot.work()

    assert bot.actions(issue) == logged
    with bot.database.reading() as db:
        assert len(suggestions.find(db, bot.repo, issue.number).answer.shortlist) == len(whole)


@on_sqlite
def test_a_duplicate_is_closed_in_the_maintainers_name_and_undo_takes_all_of_it_back(bot, visitor):
    issue = bot.start({"mode": "shadow"}).file(SOLVED_CRASH)
    assert ITS_FIX in visitor.text("/reply", number=issue.number)
    draft = visitor.draft(issue, how="duplicate")

    visitor.do("/reply", **draft | {"text": draft["text"] + "\r\n\r\nSorry for the trouble."})

    (posted,) = replies(bot, issue)
    assert posted == f"{draft['text']}\n\nSorry for the trouble.\n\n<sub>Sent by `{NAME}`, through dejabug.</sub>"
    assert issue.closed_at
    assert (bot.stored(issue.number).duplicate_of, pointers(bot, issue)) == (ITS_ORIGINAL, {ITS_ORIGINAL})
    assert (visitor.inbox(), visitor.inbox(view="done")) == ([], [issue.number])

    assert "Undid" in visitor.undo()

    assert (replies(bot, issue), issue.closed_at, pointers(bot, issue)) == ([], None, set())
    assert visitor.inbox() == [issue.number]


@on_github
def test_a_pick_is_the_maintainers_pointer_through_a_full_sync_until_the_reply_is_deleted(bot, visitor):
    issue = bot.file(VAGUE)

    visitor.reply(issue, q="#461", how="related")
    bot.sync(full=True)

    (said,) = bot.stored(issue.number).comments
    assert (said.author, said.by_maintainer, said.body[:14]) == (NAME, True, "See also [#461")
    assert "dejabug" not in said.body
    assert (pointers(bot, issue), issue.closed_at) == ({461}, None)
    assert not pointers(bot, issue, Relation.POINTED_AS_SAME)

    bot.people.delete_comment(bot.own_comments(issue)[-1])
    bot.work()
    assert pointers(bot, issue) == set()


@on_github
@on_sqlite
def test_drafts_name_the_release_link_the_docs_and_speak_the_reporters_language(bot, forge, visitor):
    issue, chinese = bot.with_project().file(VAGUE), bot.file(CHINESE_CRASH)
    release = next(it for it in forge.tracker.releases if it.changes)

    fixed = visitor.draft(issue, q=str(release.changes[0]), how="fixed")
    docs = visitor.draft(issue, q="share one cache on a network drive", how="docs")

    assert f"fixed in {release.name}" in fixed["text"]
    assert (f"#{release.changes[0]}" in fixed["text"], fixed["closes"]) == (True, ["fixed"])
    assert ("docs/faq.md#" in docs["text"], "closes" in docs) == (True, False)
    assert "另见" in visitor.draft(chinese, how="related")["text"]
    visitor.do("/reply", **docs)
    assert len(pointers(bot, issue)) == 1


@on_github
@on_sqlite
def test_what_maintainers_may_ask_for_is_a_ready_draft(bot, visitor):
    issue = bot.file(OPEN_CRASH)
    assert "Ask for more" not in visitor.card(issue.number)
    with bot.database.writing() as db:
        stored = db.execute(tables.suggestions.select().filter_by(number=issue.number)).one().answer
        suggestions.change(db, bot.repo, issue.number, answer=stored | {"unsure_asks": ["config"]})

    assert "Ask for more" in visitor.card(issue.number)
    visitor.reply(issue, how="question")

    assert "configuration file" in replies(bot, issue)[0]
    assert visitor.inbox(view="waiting") == [issue.number]


@on_github
@on_sqlite
def test_a_reply_is_refused_if_it_is_a_second_one_runs_a_command_or_hides_its_sender(bot, visitor):
    issue = bot.file(OPEN_CRASH)
    draft = visitor.draft(issue)
    refusals = {" ": "1 to", "x" * 10_001: "1 to", "Done.\n/close": "command", "Hm\n\n<!-- ": "open", "```\nx": "open"}
    for text, why in refusals.items():
        assert why in visitor.do("/reply", **draft | {"text": text})
    assert "no label" in visitor.do("/reply", **draft, label="nonsense")
    reader = Visitor(bot)
    reader.sign_in(new_token(bot, "reader", read_only=True))
    assert reader.post("/reply", **draft).status_code == 403
    assert (replies(bot, issue), issue.closed_at) == ([], None)

    visitor.do("/reply", **draft | {"text": "Try\n/usr/bin/python3", "closes": ""})
    assert "Someone has replied" in visitor.do("/reply", **draft)
    draft = visitor.draft(issue)
    bot.people.comment(issue, MAINTAINER, "I am on it.")
    bot.work()
    assert "Someone has replied" in visitor.do("/reply", **draft)
    assert len(replies(bot, issue)) == 1


@on_github
@on_sqlite
def test_with_the_forge_down_an_undone_close_is_back_at_once_and_can_be_answered_anew(bot, forge, visitor):
    issue = bot.file(SOLVED_CRASH)
    visitor.reply(issue, how="duplicate")

    visitor.post("/inbox", do="undo", issue=f'{{"number": {issue.number}}}')
    forge.faults.fail(".*", 503, times=3)
    assert visitor.inbox() == [issue.number]
    visitor.reply(issue, how="related")

    assert ([text[:8] for text in replies(bot, issue)], issue.closed_at) == (["See also"], None)


@on_github
@on_sqlite
def test_a_deleted_candidate_or_reply_shows_nowhere(bot, forge, visitor):
    issue, title = bot.file(SOLVED_CRASH), forge.tracker.issues[ITS_ORIGINAL].title
    assert title in visitor.text("/reply", number=issue.number)

    with bot.database.writing() as db:
        issues.withhold(db, bot.repo, ITS_ORIGINAL, "deleted")

    assert title not in visitor.text("/reply", number=issue.number) + visitor.text("/")


@on_github
def test_an_issue_moves_through_the_queues(bot, visitor):
    issue = bot.file(OPEN_CRASH)
    bot.file(OPEN_CRASH, author=MAINTAINER, author_association="MEMBER")

    def queues():
        bot.work()
        count = re.search(r"Inbox\s*(\d*)", text_of(visitor.html("/models")))[1]
        assert int(count or 0) == len(visitor.inbox())
        return [view for view in ("", "answered", "waiting", "done") if issue.number in visitor.inbox(view=view)]

    assert (visitor.inbox(), len(visitor.inbox(view="all"))) == ([issue.number], 2)
    for author, text, expected in (
        ("user-901", "Me too?", [""]),
        (issue.author, "Any news?", [""]),
        (MAINTAINER, "/dejabug assign me", [""]),
        (MAINTAINER, "Which codec is that?", ["waiting"]),
        (issue.author, "Opus.", ["answered"]),
        (MAINTAINER, "Thanks. See https://example.org/?q=opus", []),
        (issue.author, "Will do.", ["answered"]),
    ):
        bot.people.comment(issue, author, text)
        assert queues() == expected, text
    visitor.decide("done", {"number": issue.number})
    assert queues() == ["done"]
    bot.people.comment(issue, issue.author, "It is back.")
    assert queues() == ["answered", "done"]


@on_github
def test_an_issue_comes_back_if_the_forge_refuses_the_reply_or_the_reporter_answers_the_close(bot, forge, visitor):
    refused, closed = bot.file(OPEN_CRASH), bot.file(SOLVED_CRASH)
    forge.faults.fail("POST .*/comments", 422)

    visitor.reply(refused, how="duplicate"), visitor.reply(closed, how="duplicate")

    assert (visitor.inbox(), visitor.inbox(view="answered"), refused.closed_at) == ([refused.number], [], None)
    assert "The forge refused" in visitor.card(refused.number)
    bot.people.comment(closed, closed.author, "Mine is another problem.")
    bot.work()
    assert "Closed" in visitor.card(closed.number, view="answered")
    visitor.decide("done", {"number": closed.number})
    assert visitor.inbox(view="answered") == []


@on_github
@pytest.mark.parametrize("by_command", [False, True])
def test_a_saved_reply_labels_and_closes(bot, visitor, by_command):
    issue = bot.file(OPEN_CRASH)
    assert "needs-repro" in save(visitor, "Needs Repro", labels="Needs-Info, question", closes="not planned")
    bot.people.rename_labels({"question": "support"})
    bot.sync()

    if by_command:
        bot.people.comment(issue, MAINTAINER, "/dejabug reply needs repro")
        bot.work()
    else:
        visitor.reply(issue, saved="needs-repro")

    assert replies(bot, issue) == [
        f"{STOCK}\n\n<sub>Sent by `{MAINTAINER if by_command else NAME}`, through dejabug.</sub>"
    ]
    assert (sorted(issue.labels), issue.state_reason) == (["needs-info", "support"], "not_planned")


@on_github
@on_sqlite
def test_saved_replies_are_edited_and_deleted_and_mistakes_are_named(bot, visitor):
    issue = bot.file(VAGUE)
    save(visitor), save(visitor, "other")

    assert "already" in save(visitor, "other", replaces="repro")
    assert "name takes" in save(visitor, "a/b")
    assert "Did you mean 'bug'" in save(visitor, "third", labels="bgu")
    save(visitor, "example", replaces="repro", text="An example, please.")
    visitor.do("/replies", do="delete", replaces="other")
    bot.people.comment(issue, MAINTAINER, "/dejabug reply exmple")
    bot.work()

    assert re.findall(r"<h2><bdi>(.*?)<", visitor.html("/replies")) == ["example"]
    assert "Did you mean 'example'" in visitor.text("/activity")
    assert replies(bot, issue) == []


@on_github
@on_sqlite
def test_a_repeated_reply_is_proposed_and_once_saved_is_on_the_row_of_a_like_issue(bot, visitor):
    for place, topic in enumerate(("wav", "ogg", "flac")):
        issue = bot.file(
            VAGUE, title=f"Garbled {topic} output", body=f"The {topic} output is garbled.", author=f"u{place}"
        )
        bot.people.comment(issue, MAINTAINER, f"@u{place} {STOCK.replace('data', topic)}")
    like, unlike = bot.file(VAGUE, title="Garbled mp3 output", body="The output is garbled."), bot.file(SOLVED_CRASH)

    proposed = visitor.text("/replies").partition("From the history")[2]
    assert ("on 3 issues" in proposed, STOCK[:50] in proposed, "@u" in proposed) == (True, True, False)
    save(visitor, "send-script")

    assert STOCK[:50] not in visitor.text("/replies").partition("From the history")[2]
    assert ["send-script" in visitor.card(it.number) for it in (like, unlike)] == [True, False]
