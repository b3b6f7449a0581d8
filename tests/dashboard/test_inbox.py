from functools import partial

from bot.store import issues
from tests.dashboard.visitor import NAME, Visitor, answer_backlog, new_token
from tests.support.bot import EVERY_LABEL, REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CHINESE_CRASH, ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER, VAGUE

pytestmark = on_github
BACKLOG = [record.number for record in TRACKER if record.state == "open"]


def test_a_card_shows_the_labels_the_duplicate_the_evidence_and_the_fix(bot, visitor):
    card = visitor.card(bot.file(SOLVED_CRASH).number)

    for part in ("area:cache", f"Duplicate #{ITS_ORIGINAL}", "OperationalError in list_shards", ITS_FIX):
        assert part in card


def test_the_backlog_is_there_and_can_be_filtered_searched_and_paged(bot, visitor):
    answer_backlog(bot)
    solved, chinese = bot.file(SOLVED_CRASH).number, bot.file(CHINESE_CRASH, labels=["bug"]).number

    inbox = partial(visitor.inbox, view="all")
    assert inbox() + inbox(page=2) == [chinese, solved, *reversed(BACKLOG)]
    assert inbox(page=99) == inbox(page=2)
    assert inbox(kind="new") == inbox(kind="fixes")[:2] == [chinese, solved]
    assert solved not in inbox(kind="backlog")
    assert inbox(kind="unlabelled") == [solved, 515, 512, 507, 502]
    assert inbox(label="area:cache", q="laptop") == [solved]
    assert inbox(label="area:audio", q="laptop") == []
    assert inbox(q="编码错误") == inbox(q=f"#{chinese}") == [chinese]
    assert inbox(q="WHEELS alpine") == [461]
    assert "No issue matches" in visitor.text("/", q="%_% 99999999999999999999")


def test_accepting_labels_the_issue_confirms_its_original_and_clears_it(bot, visitor):
    issue = bot.file(SOLVED_CRASH)

    visitor.decide("accept", {"number": issue.number, "labels": ["area:cache"], "other": [REPO, ITS_ORIGINAL]})

    assert issue.labels == ["area:cache"]
    assert "This was marked as" in bot.said(issue)
    assert (visitor.inbox(), visitor.inbox(view="done")) == ([], [issue.number])
    assert f"{NAME} chose the label area:cache" in visitor.text("/activity")
    assert "1 accepted" in visitor.text("/labels")

    assert "A maintainer confirmed it" in visitor.card(issue.number, view="done")


@on_sqlite
def test_each_rejected_suggestion_leaves_the_card_and_the_comment(bot, visitor):
    issue = bot.start(EVERY_LABEL).file(SOLVED_CRASH)
    seen = {"number": issue.number, "labels": ["area:cache"], "other": [REPO, ITS_ORIGINAL]}

    for verb, part in (("label", "area:cache"), ("fix", ITS_FIX), ("match", "load() fails after upgrading")):
        assert part in visitor.card(issue.number)
        visitor.decide(f"reject-{verb}", seen)
        assert part not in visitor.card(issue.number) + bot.said(issue)


@on_sqlite
def test_rejecting_all_takes_back_a_label_that_the_bot_applied(bot, visitor):
    issue = bot.start({"labels": {"apply": ["area:*"]}}).file(SOLVED_CRASH)
    assert (issue.labels, "applied" in visitor.card(issue.number)) == (["area:cache"], True)

    visitor.decide("reject", {"number": issue.number})

    assert (issue.labels, visitor.inbox()) == ([], [])
    assert "no longer applies" in bot.said(issue)


@on_sqlite
def test_one_failure_in_a_selection_is_named_and_stops_no_other(bot, visitor):
    issue = bot.file(VAGUE)

    notice = visitor.decide("accept-label", {"number": 9999}, {"number": issue.number}, label="question")

    assert "1 of 2 could not be done" in notice
    assert issue.labels == ["question"]
    assert "Did you mean 'bug'" in visitor.decide("accept-label", {"number": issue.number}, label="bgu")
    assert "Select some issues" in visitor.decide("accept")


@on_sqlite
def test_a_fix_whose_comment_was_deleted_is_not_shown(bot, forge, visitor):
    issue = bot.start({"paused": True}).file(SOLVED_CRASH)
    assert ITS_FIX in visitor.card(issue.number)

    for comment in [comment for comment in forge.tracker.comments.values() if ITS_FIX in comment.body]:
        bot.people.delete_comment(comment)
    bot.work()

    assert ITS_FIX not in visitor.card(issue.number)


@on_sqlite
def test_search_ignores_case_in_any_script_and_takes_a_quoted_phrase(bot, visitor):
    issue = bot.file(VAGUE, title="Échec: ОШИБКА", body="The red\nfox is gone.")

    assert visitor.inbox(q="échec ошибка") == visitor.inbox(q='"RED fox" gone') == [issue.number]
    assert visitor.inbox(q='"fox red"') == []


@on_sqlite
def test_search_also_finds_a_closed_issue_with_its_fix(visitor):
    found = visitor.text("/", q="OperationalError: no such column: shard_digest").partition("In the whole history")[2]

    assert f"#{ITS_ORIGINAL}" in found
    assert ITS_FIX in found


@on_sqlite
def test_imported_issues_fill_the_inbox_before_the_first_sync_has_ended(bot, forge):
    with bot.start(trained=False).database.writing() as db:
        issues.save(db, bot.repo, TRACKER)
    bot.install_sample_model(bot.repo)
    forge.faults.fail(".*", 503, times=1000)
    visitor = Visitor(bot)
    visitor.sign_in(new_token(bot))

    bot.queue.enqueue("refresh", bot.repo.name)
    bot.work(wait=False)

    assert not bot.repo.synced_at
    assert "Waiting for" not in visitor.card(visitor.inbox()[0])
