"""Reads every payload in GitHub's own collection, the npm package @octokit/webhooks-examples."""

import json
from pathlib import Path

import pytest

from bot.forges.events import Event
from bot.forges.github import webhooks
from tests.support.servers import setting_or_skip


@pytest.fixture(scope="module")
def examples():
    """Each as its event's name, its payload, and what the bot makes of it."""
    folder = setting_or_skip("DEJABUG_TEST_NODE_MODULES", "the npm package @octokit/webhooks-examples")
    index = json.loads(Path(folder, "@octokit/webhooks-examples/api.github.com/index.json").read_bytes())
    return [
        (group["name"], payload, webhooks.parse({"X-GitHub-Event": group["name"]}, json.dumps(payload).encode()))
        for group in index
        for payload in group["examples"]
    ]


def test_the_events_that_are_used_and_no_others(examples):
    used = {
        (name, payload.get("action") or payload["ref_type"], event.kind) for name, payload, event in examples if event
    }
    installations = {(name, kind) for name, _, kind in used if name.startswith("installation")}

    assert installations == {("installation", "repo_changed"), ("installation_repositories", "repo_changed")}
    assert {entry for entry in used if not entry[0].startswith("installation")} == {
        ("issues", "opened", "issue_opened"),
        *(("issues", action, "issue_changed") for action in ("opened", "edited", "reopened", "labeled", "unlabeled")),
        *(("issues", action, "issue_deleted") for action in ("deleted", "transferred")),
        *(("issue_comment", action, "comment_saved") for action in ("created", "edited")),
        ("issue_comment", "deleted", "comment_deleted"),
        *(("label", action, "labels_changed") for action in ("created", "edited", "deleted")),
        *(("repository", action, "repo_changed") for action in ("renamed", "transferred", "publicized", "privatized")),
        *(("issues", action, "issue_changed") for action in ("assigned", "unassigned")),
        ("repository", "created", "repo_changed"),
        *(("pull_request", action, "change_saved") for action in ("opened", "closed", "reopened")),
        *(("release", action, "repo_changed") for action in ("published", "edited", "deleted")),
        *(("discussion", action, "repo_changed") for action in ("answered", "unanswered")),
        ("discussion", "transferred", "issue_deleted"),
        *((name, "tag", "repo_changed") for name in ("create", "delete")),
    }


def test_each_event_says_what_its_payload_says_and_survives_storing(examples):
    for name, payload, event in (example for example in examples if example[2]):
        assert Event.model_validate_json(event.model_dump_json(exclude_defaults=True)) == event
        if name.startswith("installation"):
            assert event.repo_path == ""
            continue
        repo = payload["repository"]
        assert (event.repo_path, event.repo_forge_id) == (repo["full_name"], str(repo["id"]))
        assert (event.repo_private, event.actor) == (repo["private"], payload["sender"]["login"])
        assert event.moved_here == ("old_issue" in payload.get("changes", {}))
        assert event.relabels == (payload.get("action") in ("labeled", "unlabeled"))
        if issue := payload.get("issue"):
            assert (event.issue.number, event.issue.title) == (issue["number"], issue["title"])
            assert (event.issue.body, event.issue.author) == (issue["body"] or "", issue["user"]["login"])
        if comment := payload.get("comment"):
            assert (event.comment.id, event.comment.body) == (str(comment["id"]), comment["body"])
