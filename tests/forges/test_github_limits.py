"""GitHub's quota, its slow queries, and what a repository can switch off."""

from datetime import timedelta

import pytest

from bot.base.clock import Clock
from bot.issues.project_records import ChangeRecord
from bot.store import changes, operations, releases, syncs, threads
from bot.sync.changes_and_docs import ProjectState
from bot.web.access.tokens import add_token
from bot.web.app import create_app
from bot.worker import run_training
from bot.worker.schedules import schedules
from bot.worker.sync_repo import sync_project
from tests.support.bot import TOKEN_VARIABLE, write_config
from tests.support.forges import MAINTAINER
from tests.support.github_app import FakeAppGitHub, app_settings
from tests.support.marks import on_forges, on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, PATH, SOLVED_CRASH

pytestmark = on_sqlite


def add_changes(forge, count):
    for number in range(1000, 1000 + count):
        details = {"created_at": forge.tracker.now(), "files": [f"{number}.py"], "closes": [ITS_ORIGINAL]}
        forge.tracker.changes[number] = ChangeRecord(number=number, title="Made up", author=MAINTAINER, **details)


def stored_files(bot):
    with bot.database.reading() as db:
        return {change.number: change.files for change in changes.everything(db, bot.repo)}


def page(bot, path):
    token = add_token(bot.database, path, bot.clock.now())
    return create_app(bot.context).test_client().get(path, headers={"Authorization": f"Bearer {token}"}).text


@on_github
def test_queries_shrink_until_github_manages_them(bot, forge):
    add_changes(forge, 120)
    forge.most_pull_requests_a_query, forge.most_discussions_a_query, forge.too_large = 20, 10, {1007, 1008}

    sync_project(bot.start(trained=False).context, bot.repo)

    assert stored_files(bot) == {n: () if n in forge.too_large else (f"{n}.py",) for n in range(1000, 1120)}
    assert ProjectState.of(bot.repo).discussions.since


@on_github
@pytest.mark.parametrize(
    "reply",
    [
        {"data": None, "errors": [{"message": "Something went wrong while executing your query."}]},
        {"data": {"repository": None}, "errors": [{"type": "FORBIDDEN", "message": "Not accessible"}]},
        {
            "data": {"repository": {"id": "R", "n1000": {"closingIssuesReferences": None, "files": None}}},
            "errors": [{"type": "FORBIDDEN", "message": "Not accessible"}],
        },
    ],
)
def test_errors_in_place_of_data_leave_what_is_stored(bot, forge, reply):
    add_changes(forge, 1)
    sync_project(bot.start(trained=False).context, bot.repo)
    forge.faults.answer_instead("graphql", lambda: reply)

    sync_project(bot.context, bot.repo)

    with bot.database.reading() as db:
        assert [(it.files, it.closes) for it in changes.everything(db, bot.repo)] == [(("1000.py",), (ITS_ORIGINAL,))]


@on_github
def test_an_issue_is_answered_while_pull_requests_cannot_be_read_and_they_come_later(bot, forge):
    add_changes(forge, 3)
    bot.start().forge.on_change = lambda delivery: None
    forge.faults.fail("graphql", 504, times=999)
    issue = bot.people.open(SOLVED_CRASH)

    bot.fire("sync forge")
    assert ITS_FIX in bot.said(issue)
    assert not stored_files(bot)

    forge.faults.clear()
    bot.fire("sync forge")
    assert stored_files(bot)[1000] == ("1000.py",)


@on_github
def test_a_comparison_that_always_fails_is_given_up_but_not_in_an_outage(bot, forge):
    def unknown():
        with bot.database.reading() as db:
            return releases.with_unknown_changes(db, bot.repo)

    forge.faults.fail("/compare/|/contents", 500, times=999)
    bot.start(trained=False).with_project()
    assert unknown()

    forge.faults.clear()
    forge.faults.fail("/compare/", 500, times=999)
    sync_project(bot.context, bot.repo)
    assert not unknown()


@on_github
def test_with_no_token_a_sync_does_what_rest_allows_and_says_what_it_left(environment, forge, dejabug, monkeypatch):
    add_changes(forge, 2)
    write_config(environment, forge)
    monkeypatch.delenv(TOKEN_VARIABLE)
    forge.tracker.now = Clock().now

    said = dejabug("sync").output
    assert "read 148 issues" in said
    assert "GitHub also leaves out discussions" in said
    assert not forge.faults.count("graphql")

    forge.quota.used["core"] = 50
    assert "run this again after" in dejabug("sync", "--full").output


@on_github
def test_pull_requests_that_are_switched_off_are_no_missing_permission(bot, forge, dejabug):
    forge.has_pull_requests = False

    assert not ProjectState.of(bot.start().with_project().repo).denied
    assert "Its pull requests are switched off" in dejabug("doctor").output


@on_github
def test_an_issue_is_closed_for_a_discussion_though_github_cannot_link_one(client, forge):
    issue = forge.tracker.add_issue(NEW_CRASH)

    client.close(PATH, issue.number, 800)

    assert (bool(issue.closed_at), issue.state_reason) == (True, "not_planned")


@on_forges("github", FakeAppGitHub)
def test_an_idle_sync_costs_one_request_even_after_a_restart_and_misses_no_change(bot, forge, clock, monkeypatch):
    settings = {}
    if isinstance(forge, FakeAppGitHub):
        settings = {"forge_settings": app_settings(forge.api_url, monkeypatch) | {"token_env": None}}
    bot.start(**settings).with_project().fire("sync forge")
    clock.advance(hours=2)
    bot.start(**settings).forge.on_change = lambda delivery: None
    forge.faults.requests.clear()

    bot.fire("sync forge")

    # An app gets its token with its own key, which uses none of the installation's quota.
    assert len([it for it in forge.faults.requests if "installation" not in it]) == 1
    bot.people.comment(forge.tracker.issues[ITS_ORIGINAL], "user-900", "Words in a comment")
    bot.people.release("2.6", notes="Words in a release")
    bot.people.propose(900, "Words in a pull request", "")
    forge.tracker.files["docs/faq.md"] += "\nWords in a page"
    clock.advance(minutes=5)
    bot.fire("sync forge")
    assert all(bot.stores(f"Words in a {it}") for it in ("comment", "release", "pull request", "page"))


@on_forges("github", "gitcode", "gitlab", "gitea")
def test_an_idle_poll_is_one_request_which_github_does_not_count(bot, forge):
    bot.start(forge_settings={"poll_seconds": 60}).forge.on_change = lambda delivery: None
    bot.fire("poll forge")
    forge.faults.requests.clear()
    used = forge.kind == "github" and forge.quota.total.total()

    bot.fire("poll forge")

    assert len(forge.faults.requests) == 1
    assert used == (forge.kind == "github" and forge.quota.total.total())
    issue = bot.people.open(SOLVED_CRASH)
    bot.fire("poll forge")
    assert ITS_FIX in bot.said(issue)


@on_github
def test_a_repository_that_keeps_failing_is_asked_less_and_less(bot, forge, clock):
    bot.start()
    forge.faults.fail(".", 404, times=9999)
    forge.faults.requests.clear()

    for _ in range(24 * 4):
        clock.advance(minutes=15)
        schedules(bot.context)["sync forge"].run()
        bot.work(wait=False)

    assert 6 < forge.faults.count("graphql") < 16
    assert "The next try is in about" in page(bot, "/status")
    forge.faults.clear()
    clock.advance(hours=4)
    bot.fire("sync forge")
    with bot.database.reading() as db:
        assert not syncs.status(db, bot.repo).failures


@on_github
def test_a_long_history_is_read_newest_first_and_leaves_quota_for_comments(bot, forge, clock, monkeypatch):
    monkeypatch.setattr("bot.forges.github.client.PAGE_SIZE", 10)
    monkeypatch.setattr("bot.worker.run_training.MOST_TRAINED_IN_PLACE", 1000)
    forge.quota.limit = 15
    bot.start(trained=False)

    schedules(bot.context)["sync forge"].run()
    bot.work(wait=False)

    with bot.database.reading() as db:
        read, (rest,) = threads.numbers(db, bot.repo), operations.quotas(db, clock.now(), "forge")[:1]
    assert read == set(sorted(forge.tracker.issues)[-len(read) :]) != set(forge.tracker.issues)
    assert (rest.remaining, clock.slept) == (1, [])
    assert f"Issues: {len(read)} of about 1" in page(bot, "/status")
    assert 'dejabug_quota_remaining{account="",forge="forge",resource="core"} 1.0' in page(bot, "/metrics")
    assert "1 of 15 requests are left" in page(bot, "/activity")
    forge.quota.limit = 5000
    bot.queue.work(timedelta(hours=2))
    assert "Answering" in page(bot, "/status?again")
    assert "of the last 20 issues" in page(bot, "/status/answers")


@on_github
def test_a_repository_with_a_new_issue_goes_first_and_is_synced_once(bot, forge, monkeypatch):
    others = [f"forge:example/other-{index}" for index in range(3)]
    bot.start(trained=False, repos=dict.fromkeys([*others, f"forge:{PATH}"]))
    issue = bot.people.open(SOLVED_CRASH)
    with monkeypatch.context() as patch:
        patch.setattr("bot.worker.answer_issues.ask_for_model", lambda *_: None)
        bot.work()
    forge.faults.requests.clear()
    # Training waits in the queue, while the sweep comes round.
    with monkeypatch.context() as patch:
        patch.setattr("bot.worker.run_training._train_apart", lambda *_: None)
        for _ in range(3):
            bot.fire("sweep")

    asked = [line for line in forge.faults.requests if line.startswith("GET /repos/")]
    assert asked[0] == f"GET /repos/{PATH}"
    assert asked.count(asked[0]) == 1
    monkeypatch.setattr("bot.worker.run_training.MOST_TRAINED_IN_PLACE", 1000)
    bot.queue.enqueue("train", others[0])
    bot.work()
    assert ITS_FIX in bot.said(issue)


@on_github
def test_a_small_repository_with_a_new_issue_does_not_stand_in_line_to_be_trained(bot, forge, monkeypatch):
    monkeypatch.setattr(run_training, "MOST_TRAINED_IN_PLACE", 1000)
    # To take this lock would be an error.
    monkeypatch.setattr(run_training, "_training_in_place", None)

    assert ITS_FIX in bot.start(trained=False).said(bot.file(SOLVED_CRASH))


@on_github
def test_triage_takes_an_issues_address_and_posts_nothing(bot, forge, dejabug):
    address = forge.web_url(f"issues/{SOLVED_CRASH.number}")
    assert "`dejabug init" in dejabug("triage", address, status=1).output
    bot.start()
    forge.tracker.add_issue(SOLVED_CRASH)

    assert ITS_FIX in dejabug("triage", f"{address}#issuecomment-1", "--json").output
    assert not forge.faults.count("POST /repos")
    assert bot.stored(SOLVED_CRASH.number) is None
    assert "not the address of an issue" in dejabug("triage", forge.web_url("pull/3"), status=1).output
    bot.environment.config_path.unlink()
    assert '"number": 351' in dejabug("triage", forge.web_url("issues/351"), "--json").output
