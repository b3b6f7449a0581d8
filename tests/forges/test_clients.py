"""The calls that no other test makes on every forge, and each forge's own habits."""

import hmac
import json
from base64 import b64encode
from dataclasses import replace

import pytest

from bot.forges.errors import NotFoundError
from bot.forges.interface import Votes
from bot.forges.kinds import KINDS
from tests.support.forges import MAINTAINER
from tests.support.marks import on_forges, on_gitea, on_gitlab, on_sqlite
from tests.support.samples import ITS_ORIGINAL, PATH, SOLVED_CRASH

pytestmark = on_sqlite


def parsed(forge, delivery):
    return KINDS[forge.kind].webhooks.parse(delivery.headers, delivery.body)


def test_the_api_and_the_webhooks_agree_on_the_repositorys_id(client, forge):
    event = parsed(forge, forge.issue_webhook("edited", forge.tracker.issues[ITS_ORIGINAL], MAINTAINER))

    assert client.access(PATH).forge_id == event.repo_forge_id == (None if forge.kind == "gitcode" else "4242")


def test_a_label_is_added_and_removed_and_removing_it_again_is_no_error(client, forge):
    issue = forge.tracker.issues[ITS_ORIGINAL]
    before, name = list(issue.labels), "kind/needs more 信息"
    forge.tracker.labels.add(name)
    events = []
    forge.on_change = lambda delivery: events.append(parsed(forge, delivery))

    client.add_label(PATH, issue.number, name)
    assert issue.labels == [*before, name]
    for _ in range(2):
        client.remove_label(PATH, issue.number, name)

    assert issue.labels == before
    assert [(event.relabels, name in event.issue.labels) for event in events] == [(True, True), (True, False)]


@on_forges("github", "gitlab", "gitea")
def test_votes_are_counted(client, forge):
    comment = forge.tracker.add_comment(ITS_ORIGINAL, forge.login, "A suggestion")
    assert client.votes(PATH, ITS_ORIGINAL, str(comment.id)) == Votes()

    comment.reactions, comment.thumbs_down = 3, ["User-1", "user-2"]
    assert client.votes(PATH, ITS_ORIGINAL, str(comment.id)) == Votes(3, 2, frozenset({"user-1", "user-2"}))

    del forge.tracker.comments[comment.id]
    with pytest.raises(NotFoundError):
        client.votes(PATH, ITS_ORIGINAL, str(comment.id))


@pytest.mark.parametrize(("succeeded", "reaction"), [(True, "+1"), (False, "confused")])
def test_a_command_gets_one_reaction_where_the_forge_allows_it(client, forge, succeeded, reaction):
    command = forge.tracker.add_comment(ITS_ORIGINAL, MAINTAINER, "/dejabug wrong")

    for _ in range(2):
        client.react(PATH, ITS_ORIGINAL, str(command.id), succeeded)

    assert command.bot_reactions == ([] if forge.kind == "gitcode" else [reaction])


def test_a_maintainer_may_triage_and_a_stranger_may_not(client):
    assert (client.may_triage(PATH, MAINTAINER), client.may_triage(PATH, "user-900")) == (True, False)


@on_gitlab
def test_a_gitlab_guest_may_not_triage(client, forge):
    forge.guests.add("user-900")

    assert not client.may_triage(PATH, "user-900")


@on_gitlab
def test_gitlabs_internal_and_system_notes_are_never_stored(bot, forge):
    forge.internal_notes.add("for members only")

    bot.start().people.comment(forge.tracker.issues[ITS_ORIGINAL], MAINTAINER, "for members only")
    bot.work()
    bot.sync()

    assert not bot.stores("for members only")
    assert not bot.stores("changed the description")


@on_gitlab
def test_a_public_gitlab_project_that_hides_its_issues_counts_as_private(bot, forge):
    forge.issues_access_level = "private"

    bot.start().file(SOLVED_CRASH)

    assert bot.repo.private is True


@on_gitlab
def test_a_gitlab_webhook_in_the_same_second_as_a_sync_is_not_taken_for_older_news(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    bot.sync()
    issue.title = "Reworded within the second"

    bot.deliver(forge.issue_webhook("edited", issue, issue.author))
    bot.work()

    assert bot.stored(issue.number).title == issue.title


@on_gitlab
def test_gitlabs_signing_token(environment, forge):
    key, body = b"a made-up key", b'{"object_kind": "push"}'
    secret = f"whsec_{b64encode(key).decode()}"
    signature = b64encode(hmac.digest(key, b"id-1.1700000000." + body, "sha256")).decode()
    headers = {"webhook-id": "id-1", "webhook-timestamp": "1700000000", "webhook-signature": f"v1,old v1,{signature}"}
    is_authentic = KINDS["gitlab"].webhooks.is_authentic

    assert is_authentic(headers, body, secret)
    assert not is_authentic(headers, body + b" ", secret)
    assert not is_authentic(headers | {"webhook-id": "id-2"}, body, secret)
    assert not is_authentic(headers, body, "not a signing token")


@on_gitea
def test_forgejos_own_headers(bot, forge):
    forge.header_prefix = "X-Forgejo"

    assert f"#{ITS_ORIGINAL}" in bot.said(bot.start().file(SOLVED_CRASH))


@on_gitea
def test_a_gitea_repository_of_a_hidden_owner_counts_as_private(bot, forge):
    forge.owner_visibility = "limited"

    bot.start().file(SOLVED_CRASH)

    assert bot.repo.private is True


@on_gitea
def test_what_was_migrated_to_gitea_belongs_to_its_first_author(environment, forge):
    delivery = forge.issue_webhook("edited", forge.tracker.issues[ITS_ORIGINAL], MAINTAINER)
    payload = json.loads(delivery.body)
    payload["issue"]["original_author"] = "user-77"

    assert parsed(forge, replace(delivery, body=json.dumps(payload).encode())).issue.author == "user-77"


@on_gitea
def test_giteas_clearing_of_labels_clears_those_that_it_still_lists(bot, forge):
    issue = forge.tracker.issues[ITS_ORIGINAL]
    assert bot.start().stored(issue.number).labels

    bot.deliver(forge.issue_webhook("label_cleared", issue, MAINTAINER))
    issue.labels = []
    bot.work()

    assert bot.stored(issue.number).labels == ()
