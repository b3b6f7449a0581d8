import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bot.answer.storage import from_stored, to_stored, with_current_text
from bot.comment import Composer
from bot.config import RepoConfig
from bot.decision import History, decide
from bot.decision.history import Rejections
from classifier.answers import Evidence, FixedIn, Match, Standing, Triage
from classifier.changes import fixing_change, suspects, with_changes
from classifier.changes.replay import PastChanges
from classifier.issues import Comment, Issue
from classifier.project import Change, Release
from classifier.traces import read

REPO = "github:octo/widgets"
SNAPSHOTS = Path(__file__).parent / "snapshots"
TRACE = """Traceback (most recent call last):
  File "/venv/lib/python3.11/site-packages/widgets/ops.py", line 4, in resize
    return picture["size"]
KeyError: 'size'
"""


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


ORIGINAL = Issue(7, "Crash in resize", TRACE, created_at=day(1), state="closed", closed_at=day(3))
DUPLICATE = Match(REPO, ORIGINAL, 0.9, "duplicate", Evidence(True, "KeyError", "resize", "ops.py"))
RELATED = replace(DUPLICATE, confidence=0.5, verdict="related")
STILL_OPEN = replace(DUPLICATE, issue=replace(ORIGINAL, state="open"))
FIX = Change(8, "Guard the size", "Fixes #7", "dev", day(2), day(3), day(3), closes=(7,))
FIX = replace(FIX, url="https://example.org/octo/widgets/pulls/8")
WITH_WORKAROUND = replace(FIX, body="Fixes #7\n\nWorkaround: pass `size=1`, @dev.")
SAME_ERROR = replace(FIX, body=f"It failed:\n```\n{TRACE}```", closes=())
RELEASES = (Release("v2.0.0", day(0), (1,)), Release("v2.0.1", day(5), (8,)), Release("v2.1.0", day(7), (9, 10)))


def report(version="2.0.0", filed=9, text="", **fields):
    return Issue(20, "It stops", f"widgets=={version}\n{text}\n{TRACE}", created_at=day(filed), **fields)


def log_for(issue, changes=(FIX,), releases=RELEASES):
    return PastChanges(REPO, [ORIGINAL, issue], changes, releases).when_filed(issue)


def triaged(issue, matches=(DUPLICATE,), changes=(FIX,), releases=RELEASES, standing=None):
    return with_changes(issue, Triage(read(issue.body), (), matches, (), standing), log_for(issue, changes, releases))


def decided(issue, matches=(DUPLICATE,), changes=(FIX,), history=None, **settings):
    composer = Composer(REPO, RepoConfig.model_validate(settings))
    return decide(issue, triaged(issue, matches, changes), composer, history or History())


CASES = {
    "outdated": (report(),),
    "regression": (report("2.1.0"),),
    "version unknown": (report("?"),),
    "development version": (report("2.0.1.dev0"),),
    "unreleased, with a workaround": (report(filed=4), (DUPLICATE,), (WITH_WORKAROUND,)),
    "pending": (report(filed=2.5), (STILL_OPEN,)),
    "through a related issue": (report(), (RELATED,)),
    "by the error alone": (report(), (), (SAME_ERROR,)),
}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_comments_read_as_in_the_snapshot(language):
    comments = {name: decided(*case, language=language).comment for name, case in CASES.items()}
    text = "".join(f"<!-- {name} -->\n{comment.partition('<sub>')[0]}" for name, comment in comments.items())

    assert text == (SNAPSHOTS / f"{language}.md").read_text("utf-8")


def test_the_json_gives_the_change_the_version_and_the_standing():
    answer = decided(report()).as_json()

    (change,) = answer["changes"]
    assert (answer["version"], answer["standing"]) == ("2.0.0", "outdated")
    assert [change[key] for key in ("number", "state", "release", "shown")] == [8, "merged", "v2.0.1", True]


def test_a_replay_knows_no_pull_request_from_the_future_and_an_abandoned_one_is_no_fix():
    assert triaged(report(filed=1.5)).changes == ()
    assert triaged(report(), changes=[replace(FIX, merged_at=None)]).changes == ()


def test_a_reverted_fix_is_none_until_it_is_brought_back():
    revert = Change(9, "Undo", "Reverts octo/widgets#8", created_at=day(5), merged_at=day(6))
    again = Change(10, "Redo", "Reverts #9", created_at=day(6), merged_at=day(6))

    reverted = triaged(report(), changes=[FIX, revert], standing=Standing("regression", (FixedIn("pull", "8"),)))
    (restored,) = triaged(report("2.0.1"), changes=[FIX, revert, again]).changes

    assert (reverted.changes, reverted.standing.kind) == ((), "closed")
    assert (restored.change.number, restored.release, restored.standing.kind) == (10, "v2.1.0", "outdated")


def test_a_backport_with_a_number_of_its_own_serves_its_branch():
    backport = Change(11, "[1.x] Guard the size", "Backport of #8", created_at=day(4), merged_at=day(4))

    found = triaged(report("1.9.0"), changes=[FIX, backport], releases=[*RELEASES, Release("v1.9.1", day(6), (11,))])

    assert (found.changes[0].change.number, found.changes[0].release) == (8, "v1.9.1")


def test_the_thread_names_the_version_where_no_release_is_stored():
    in_thread = Standing("outdated", (FixedIn("version", "2.0.1"),), "2.0.0")
    thread = replace(ORIGINAL, comments=(Comment("Fixed by #8 in 2.0.1."),))

    found = triaged(report(), [replace(DUPLICATE, issue=thread)], [replace(FIX, closes=())], (), in_thread)

    assert (found.changes[0].shown, found.standing) == (True, in_thread)


def test_a_vague_error_alone_names_no_pull_request():
    assert decided(report(), (), [replace(FIX, body="It gave KeyError: 'size'", closes=())]).comment is None


@pytest.mark.parametrize("issue", [report(text="Is #8 the cure?"), report(author="dev")])
def test_a_pull_request_that_the_reporter_knows_is_no_news(issue):
    decision = decided(issue, (), (SAME_ERROR,))

    assert (decision.comment, decision.as_json()["changes"][0]["shown"]) == (None, False)


def test_a_match_that_the_reporter_knows_is_named_for_its_pull_request():
    assert "fixed in `2.0.1`" in decided(report(), [replace(DUPLICATE, verdict=None, known_to_reporter=True)]).comment


def test_a_rejected_match_takes_its_change_and_the_workaround_with_it():
    both = replace(WITH_WORKAROUND, body=f"{WITH_WORKAROUND.body}\n\n```\n{TRACE}```")

    decision = decided(report(), changes=[both], history=History(rejected=Rejections(matches={(REPO, 7)})))

    assert (decision.comment, decision.answer.changes, decision.answer.standing) == (None, (), None)
    assert decision.answer.fix is None


def test_a_confirmed_original_keeps_its_own_change_and_no_other():
    other = Match(REPO, Issue(5, "Other"), 1.0)

    assert "This was fixed in" in decided(report(), (RELATED,), history=History(confirmed=RELATED)).comment
    assert "fixed" not in decided(report(), (RELATED,), history=History(confirmed=other)).comment


def test_a_template_that_knows_no_changes_says_nothing_false(tmp_path):
    (tmp_path / "en.md.j2").write_text("{{ standing.kind if standing else 'This no longer applies.' }}")

    said = {name: decided(*case, templates=tmp_path) for name, case in CASES.items()}

    kinds = [said[name].comment.split()[0] for name in ("outdated", "unreleased, with a workaround", "pending")]
    assert kinds == ["outdated", "fixed", "open"]
    assert said["by the error alone"].comment is None
    assert not any(decision.answer.change for decision in said.values())


def test_a_stored_answer_holds_no_text_of_the_pull_request_and_loses_a_deleted_one():
    issue, composer = report(filed=4), Composer(REPO, RepoConfig())
    decision = decided(issue, changes=[WITH_WORKAROUND])
    stored = json.dumps(to_stored(decision.answer))

    def again(changes):
        answer = with_current_text(from_stored(json.loads(stored)), {(REPO, 7): ORIGINAL}, changes)
        return decide(issue, answer, composer, History()).comment

    assert "Guard" not in stored and "size=1" not in stored
    assert again({(REPO, 8): WITH_WORKAROUND}) == decision.comment
    assert "#8" not in again({})


def test_a_problems_fix_and_the_changes_that_may_have_broken_it_again():
    issue = report("2.1.0")
    guilty = Change(9, "Speed up", created_at=day(6), merged_at=day(6), files=("src/widgets/ops.py",))
    log = log_for(issue, [FIX, guilty, replace(guilty, number=10, files=("docs/ops.py",))])

    fixing, found = fixing_change(log, [ORIGINAL], issue), suspects(log, ["/venv/widgets/ops.py"], "2.1.0")

    assert (fixing.change, fixing.release, fixing.released_at, fixing.standing.kind) == (
        FIX,
        "v2.0.1",
        day(5),
        "regression",
    )
    assert (found.last_good, found.changes) == ("2.0.1", (guilty,))
    assert suspects(log, ["widgets/ops.py"], "2.1.1.dev0").changes == ()
    assert suspects(log, ["widgets/ops.py"], None, good="2.0.1").changes == (guilty,)
