"""`dejabug action`: one comment, whatever becomes of the cache."""

import json
import shutil
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from flask import request

from bot.base.clock import Clock
from bot.issues.records import MARKER
from tests.support.forges import MAINTAINER, People
from tests.support.github_app import FakeWorkflowGitHub
from tests.support.marks import on_forges
from tests.support.samples import ITS_ORIGINAL, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL, PATH, SCREENSHOT, SOLVED_CRASH

pytestmark = on_forges(FakeWorkflowGitHub)
POST_COMMENT = "POST .*/comments"


class Workflow:
    """Each change that `people` make is an event, and a run handles the newest."""

    def __init__(self, forge, dejabug, folder):
        self.forge, self.people, self.state = forge, People(forge), folder / "home"
        self._dejabug, self._folder, self._options, self.events = dejabug, folder, [], []
        forge.on_change = self.events.append

    def configure(self, **settings):
        config = {"forges": {"github": {"kind": "github"}}, "repos": {f"github:{PATH}": settings}}
        (self._folder / "dejabug.yml").write_text(yaml.safe_dump(config))
        self._options = ["--config", self._folder / "dejabug.yml"]

    def run(self, event=None, status=0):
        event = event or self.events[-1]
        return self.run_on(event.headers["X-GitHub-Event"], event.body, status)

    def run_on(self, name, payload=b"{}", status=0):
        file = self._folder / "event.json"
        file.write_bytes(payload)
        return self._dejabug("action", "--event-name", name, "--event-file", file, *self._options, status=status).output

    def run_with_read_only_cache(self, event=None):
        """As on GitHub, what the run learns is thrown away."""
        cache = self._folder / "cache"
        shutil.copytree(self.state, cache)
        output = self.run(event)
        self.lose_cache()
        cache.rename(self.state)
        return output

    def lose_cache(self):
        shutil.rmtree(self.state)

    def said(self, issue):
        own = [
            comment.body for comment in self.forge.tracker.thread(issue.number) if comment.author == self.forge.login
        ]
        assert len(own) <= 1
        return "".join(own)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def workflow(forge, dejabug, tmp_path, monkeypatch):
    for name, value in {"REPOSITORY": PATH, "API_URL": forge.api_url, "TOKEN": forge.token}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    (tmp_path / "config.yaml").write_text("the project's own: settings")
    return Workflow(forge, dejabug, tmp_path)


def test_a_comment_an_edit_and_a_command_with_the_cache_kept(workflow, forge):
    issue = workflow.people.open(SOLVED_CRASH)
    assert f"#{issue.number}: comment done." in workflow.run()
    assert f"#{ITS_ORIGINAL}" in workflow.said(issue)
    forge.faults.requests.clear()

    workflow.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    workflow.run()
    assert f"#{OPEN_ORIGINAL}" in workflow.said(issue)
    assert forge.faults.count("GET .*/issues$") == 1

    workflow.people.comment(issue, MAINTAINER, "/dejabug label bug")
    workflow.run()
    assert issue.labels == ["bug"]


def test_a_lost_cache_neither_doubles_the_comment_nor_restores_a_label(workflow):
    workflow.configure(labels={"apply": True})
    issue = workflow.people.open(SOLVED_CRASH)
    workflow.run()
    workflow.people.unlabel(issue, "bug")
    workflow.lose_cache()

    workflow.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    workflow.run()

    assert f"#{OPEN_ORIGINAL}" in workflow.said(issue)
    assert "bug" not in issue.labels


def test_a_stale_cache_posts_nothing_twice_and_nothing_that_a_person_deleted(workflow, tmp_path):
    workflow.run_on("workflow_dispatch")
    shutil.copytree(workflow.state, tmp_path / "stale")

    def run_from_stale_cache(event=None):
        workflow.lose_cache()
        shutil.copytree(tmp_path / "stale", workflow.state)
        workflow.run(event)

    issue = workflow.people.open(SOLVED_CRASH)
    opening = workflow.events[-1]
    for _ in range(2):
        run_from_stale_cache(opening)
    (comment,) = workflow.forge.tracker.thread(issue.number)

    workflow.people.delete_comment(comment)
    workflow.people.edit(issue, body=OPEN_CRASH.body)
    run_from_stale_cache()

    assert workflow.said(issue) == ""


def test_of_two_runs_that_post_at_the_same_moment_the_first_comment_stays(workflow, forge):
    issue = workflow.people.open(SOLVED_CRASH)
    rivals = []

    def let_the_other_run_post_first():
        if request.method == "POST" and request.path.endswith("/comments") and not rivals:
            rivals.append(forge.tracker.add_comment(issue.number, forge.login, f"{MARKER}\nFrom the other run"))

    forge.app.before_request_funcs[None].append(let_the_other_run_post_first)
    workflow.run()
    assert forge.tracker.thread(issue.number) == rivals

    workflow.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    workflow.run()
    assert f"#{OPEN_ORIGINAL}" in workflow.said(issue)


def test_a_run_leaves_other_issues_to_their_own_runs(workflow, forge):
    workflow.run_on("workflow_dispatch")
    other, own = workflow.people.open(SOLVED_CRASH), workflow.people.open(OPEN_CRASH)

    workflow.run()

    assert (workflow.said(other), bool(workflow.said(own))) == ("", True)


def test_a_refused_comment_fails_the_job_and_running_it_again_posts(workflow, forge):
    issue = workflow.people.open(SOLVED_CRASH)
    forge.faults.fail(POST_COMMENT, 403)

    assert "issues: write" in workflow.run(status=1)
    workflow.run()

    assert f"#{ITS_ORIGINAL}" in workflow.said(issue)


def test_a_scheduled_run_forgets_what_was_deleted(workflow, forge):
    workflow.run_on("workflow_dispatch")
    workflow.people.delete(forge.tracker.issues[OPEN_ORIGINAL])

    assert "up to date" in workflow.run_on("schedule")
    issue = workflow.people.open(OPEN_CRASH)
    workflow.run()

    assert workflow.said(issue)
    assert f"#{OPEN_ORIGINAL}" not in workflow.said(issue)


def test_mistakes_are_named(workflow, monkeypatch):
    assert "'repository.full_name' is missing" in workflow.run_on(
        "issues", json.dumps({"action": "opened"}).encode(), 1
    )

    monkeypatch.delenv("GITHUB_TOKEN")
    assert "GITHUB_TOKEN is not set" in workflow.run_on("schedule", status=1)

    workflow.configure()
    monkeypatch.setenv("GITHUB_REPOSITORY", "someone/else")
    assert "someone/else is not under 'repos'" in workflow.run_on("schedule", status=1)


def test_wrong_withdraws_the_comment_even_after_the_cache_was_lost(workflow, forge):
    issue = workflow.people.open(SOLVED_CRASH)
    workflow.run()
    workflow.lose_cache()
    forge.tracker.maintainers.add(MAINTAINER)

    workflow.people.comment(issue, MAINTAINER, "/dejabug wrong")
    workflow.run()

    assert "no longer applies" in workflow.said(issue)


def test_wrong_stands_through_an_edit_until_retriage_though_no_run_saves_its_state(workflow):
    workflow.run_on("workflow_dispatch")
    issue = workflow.people.open(SOLVED_CRASH)
    workflow.run_with_read_only_cache()
    workflow.people.comment(issue, MAINTAINER, "/dejabug wrong")
    workflow.run_with_read_only_cache()
    assert "no longer applies" in workflow.said(issue)

    workflow.people.comment(issue, "user-900", "/dejabug retriage")
    workflow.people.edit(issue, body=f"{issue.body}\nIt happens every time.")
    workflow.run_with_read_only_cache()
    assert "no longer applies" in workflow.said(issue)

    workflow.people.comment(issue, MAINTAINER, "/dejabug retriage")
    workflow.run_with_read_only_cache()
    assert f"#{ITS_ORIGINAL}" in workflow.said(issue)


def test_earlier_commands_keep_their_decisions_and_repeat_no_action(workflow, forge):
    workflow.run_on("workflow_dispatch")
    issue = workflow.people.open(NEW_CRASH, labels=[])
    workflow.people.comment(issue, MAINTAINER, f"/dejabug label bug\n/dejabug duplicate #{OPEN_ORIGINAL}")
    command = workflow.events[-1]
    # A scheduled run that comes first must not take the command from its own run.
    workflow.run_on("schedule")
    assert (issue.labels, workflow.said(issue)) == ([], "")
    workflow.run_with_read_only_cache(command)
    assert issue.labels == ["bug"]

    workflow.people.unlabel(issue, "bug")
    workflow.people.edit(issue, body=SOLVED_CRASH.body)
    workflow.lose_cache()
    workflow.run()

    assert issue.labels == []
    assert workflow.said(issue).index(f"#{OPEN_ORIGINAL}") < f"{workflow.said(issue)}#{ITS_ORIGINAL}".index(
        f"#{ITS_ORIGINAL}"
    )


def test_the_hourly_cap_counts_the_comments_of_runs_that_saved_no_state(workflow):
    workflow.configure(max_comments_per_hour=1)
    workflow.run_on("workflow_dispatch")
    issues = []

    for record in (SOLVED_CRASH, OPEN_CRASH):
        issues.append(workflow.people.open(record))
        workflow.run_with_read_only_cache()

    assert [bool(workflow.said(issue)) for issue in issues] == [True, False]


def test_reading_everything_keeps_within_the_quota_and_goes_on_the_next_night(workflow, forge, monkeypatch):
    workflow.run_on("workflow_dispatch")
    workflow.people.delete(forge.tracker.issues[OPEN_ORIGINAL])
    monkeypatch.setattr("bot.forges.github.client.PAGE_SIZE", 10)
    forge.quota.limit = 45

    def run_in_a_new_hour(run):
        forge.quota.resets_at = None
        forge.faults.requests.clear()
        output = run()
        # The lists of releases, tags and the root folder are read whatever is left.
        assert forge.quota.used["core"] <= 0.7 * forge.quota.limit + 4
        return output

    assert "the next run goes on" in run_in_a_new_hour(lambda: workflow.run_on("schedule"))
    issue = workflow.people.open(SOLVED_CRASH)
    run_in_a_new_hour(workflow.run_with_read_only_cache)
    assert f"#{ITS_ORIGINAL}" in workflow.said(issue)
    assert forge.faults.count("GET .*/issues(/comments)?$") == 2

    assert any("up to date" in run_in_a_new_hour(lambda: workflow.run_on("schedule")) for _ in range(4))
    repeat = workflow.people.open(OPEN_CRASH)
    run_in_a_new_hour(workflow.run)
    assert f"#{OPEN_ORIGINAL}" not in workflow.said(repeat)


def test_an_issue_is_answered_while_pull_requests_cannot_be_read(workflow, forge, monkeypatch):
    monkeypatch.setattr("bot.sync.retry.WAITS_AFTER_A_FAULT", ())
    forge.faults.fail("/pulls", 502, times=99)
    issue = workflow.people.open(SOLVED_CRASH)

    workflow.run()

    assert f"#{ITS_ORIGINAL}" in workflow.said(issue)


def test_the_reporters_reply_turns_the_question_into_a_new_comment(workflow, forge):
    workflow.run_on("workflow_dispatch")
    issue = workflow.people.open(SCREENSHOT)
    workflow.run_with_read_only_cache()
    (question,) = forge.tracker.thread(issue.number)

    workflow.people.comment(issue, issue.author, SOLVED_CRASH.body)
    workflow.run_with_read_only_cache()

    assert f"#{ITS_ORIGINAL}" in workflow.said(issue)
    assert question not in forge.tracker.thread(issue.number)


def test_embedding_stops_in_time_and_the_next_run_goes_on(workflow, forge, monkeypatch):
    encoded = []

    def encode(texts):
        encoded.extend(texts)
        return np.full((len(texts), 4), 0.5, np.float32)

    monkeypatch.setenv("DEJABUG_SEMANTIC_MODEL", "made-up")
    monkeypatch.setattr("bot.models.embedding.why_unavailable", lambda config: None)
    monkeypatch.setattr("bot.models.embedding.encoder_for", lambda *_: SimpleNamespace(name="made-up", encode=encode))
    monkeypatch.setattr("bot.models.cache.encoder_for", lambda *_: SimpleNamespace(name="made-up", encode=encode))
    monkeypatch.setattr("bot.models.embedding.READ_AT_ONCE", 50)
    with monkeypatch.context() as patch:
        patch.setattr("bot.cli.github_action.TIME_TO_EMBED", timedelta())
        assert "the next run goes on" in workflow.run_on("workflow_dispatch")
    assert 0 < len(encoded) < len(forge.tracker.issues)

    assert "up to date" in workflow.run_on("workflow_dispatch")

    assert len(encoded) == len(forge.tracker.issues)
