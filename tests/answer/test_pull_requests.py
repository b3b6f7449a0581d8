"""When the answer names a pull request, and says "fixed", "upgrade" or "regression"."""

from dataclasses import replace
from pathlib import Path

import pytest

from classifier.issues import Change, Release
from tests.answer.damper import FIX, ORIGINAL, RELEASES, STILL_OPEN, TITLE, TRACE, again, kiln
from tests.support.trackers import AS_RELATED, AS_SAME, REPO, closed, day, report, said, traceback

SNAPSHOTS = Path(__file__).parent / "snapshots"
WITH_WORKAROUND = replace(FIX, body="Fixes #1000\n\nWorkaround: pass `flue=1`, @dev.")
PENDING = replace(FIX, merged_at=None, closed_at=None)
SAME_ERROR = replace(FIX, title=f"Fix: {TITLE}", body=f"It failed:\n{TRACE}", closes=())
# No issue passes, and a pull request with the same error does.
BY_THE_ERROR = replace(AS_SAME, related=1, duplicate=0.05)
BOLD_WORDS = ("**This was fixed", "**This may", "pgrading", "regression")


def comments_in(language):
    def comment(issue, *items, bars=AS_SAME, releases=RELEASES):
        return kiln(*items, releases=releases).comment(issue, bars, settings={"language": language}, labels=())

    return {
        "outdated": comment(again()),
        "regression": comment(again("2.1.0")),
        "version unknown": comment(again("?")),
        "development version": comment(again("2.0.1.dev0")),
        "unreleased, with a workaround": comment(again(), ORIGINAL, WITH_WORKAROUND, releases=RELEASES[:1]),
        "pending": comment(again(), STILL_OPEN, PENDING),
        "proposed by a stranger": comment(again(), STILL_OPEN, replace(PENDING, author_association="NONE")),
        "through a related issue": comment(again(), bars=AS_RELATED),
        "by the error alone": comment(again(), SAME_ERROR, bars=BY_THE_ERROR),
    }


@pytest.mark.parametrize("language", ["en", "zh"])
def test_comments_read_as_in_the_snapshot(language):
    comments = "".join(f"<!-- {name} -->\n{text}\n\n" for name, text in comments_in(language).items())

    assert comments == (SNAPSHOTS / f"{language}.md").read_text("utf-8")


def test_with_default_settings_the_same_crash_is_told_of_its_fix():
    answer = kiln().decide(again()).as_json()

    assert (answer["version"], answer["standing"]) == ("2.0.0", "outdated")
    assert [answer["changes"][0][key] for key in ("number", "state", "release", "shown")] == [
        1001,
        "merged",
        "v2.0.1",
        True,
    ]


@pytest.mark.parametrize(
    ("version", "kind"),
    [("2.0.0", "outdated"), ("2.0.1", "regression"), ("?", "fixed"), ("2.0", "fixed"), ("2.0.1.dev0", "fixed")],
)
def test_a_regression_needs_a_version_that_is_known_to_hold_the_fix(version, kind):
    assert kiln().answer(again(version), bars=AS_SAME).standing.kind == kind


@pytest.mark.parametrize("version", ["2.0.0", "2.1.0", "?"])
def test_a_related_issues_pull_request_is_never_the_headline(version):
    decision = kiln(ORIGINAL, WITH_WORKAROUND).decide(again(version), AS_RELATED)

    assert (decision.answer.change, decision.answer.standing, decision.answer.advice) == (None, None, None)
    assert decision.comment.startswith("**Possibly related**")
    assert not any(words in decision.comment for words in BOLD_WORDS)


@pytest.mark.parametrize("version", ["2.0.0", "2.1.0"])
@pytest.mark.parametrize(
    "change", [replace(FIX, files=("docs/venting.md",)), replace(FIX, title="Document the damper", files=())]
)
def test_a_change_to_the_docs_is_no_fix_and_cannot_regress(change, version):
    answer = kiln(ORIGINAL, change).answer(again(version), bars=AS_SAME)

    assert (answer.change, answer.standing.kind) == (None, "closed")


@pytest.mark.parametrize(("version", "kind"), [("2.0.0", "outdated"), ("2.1.0", "regression"), ("?", "fixed")])
def test_confirming_a_related_match_goes_by_the_reporters_version(version, kind):
    answer = kiln().answer(again(version), bars=AS_RELATED, confirmed=(REPO, 1000))

    assert (answer.duplicate.is_confirmed, answer.standing.kind, answer.change.number) == (True, kind, 1001)


def test_confirming_another_original_drops_this_ones_fix():
    assert "fixed" not in kiln(ORIGINAL, FIX, report(1004, "Other")).comment(again(), AS_SAME, confirmed=(REPO, 1004))


def test_a_tracking_issue_has_no_single_fix():
    tasks = "".join(f"\n- [ ] Check the {part} flue" for part in ("upper", "lower", "rear"))

    answer = kiln(replace(ORIGINAL, body=ORIGINAL.body + tasks), FIX).answer(again(), bars=AS_SAME)

    assert (answer.matches[0].issue.number, answer.change) == (1000, None)


@pytest.mark.parametrize("text", ["Split off from #12.", "- [ ] upper\n- [ ] lower\n- [ ] rear"])
def test_a_deliberate_part_or_a_checklist_is_no_duplicate(text):
    assert kiln().verdicts(again(text=text), bars=AS_SAME) == {1000: "related"}


def test_a_later_pull_request_or_an_abandoned_one_is_no_fix():
    assert kiln(ORIGINAL, replace(FIX, merged_at=None)).answer(again(), bars=AS_SAME).changes == ()
    assert kiln(replace(SAME_ERROR, created_at=day(10))).answer(again(), bars=AS_SAME).changes == ()


def test_a_reverted_fix_is_none_until_it_is_brought_back():
    revert = Change(1002, "Undo", "Reverts octo/kiln#1001", created_at=day(5), merged_at=day(6))
    redo = Change(1003, "Redo", "Reverts #1002", created_at=day(6), merged_at=day(6))
    original = closed(ORIGINAL, said("maintainer", "Fixed by #1001.", 3), on=3)

    reverted = kiln(original, FIX, revert).answer(again("2.1.0"), bars=AS_SAME)
    restored = kiln(original, FIX, revert, redo).answer(again("2.0.1"), bars=AS_SAME)

    assert (reverted.change, reverted.standing.kind) == (None, "closed")
    assert (restored.change.number, restored.change.release, restored.standing.kind) == (1003, "v2.1.0", "outdated")


def test_a_backport_with_a_number_of_its_own_serves_its_branch():
    backport = Change(1004, "[1.x] Oil the hinge", "Backport of #1001", created_at=day(4), merged_at=day(4))
    tracker = kiln(ORIGINAL, FIX, backport, releases=[*RELEASES, Release("v1.9.1", day(6), (1004,))])

    change = tracker.answer(again("1.9.0"), bars=AS_SAME).change

    assert (change.number, change.release) == (1001, "v1.9.1")


def test_the_thread_names_the_version_where_no_release_is_stored():
    original = closed(ORIGINAL, said("maintainer", "Fixed by #1001, released in 2.0.1.", 3), on=3)

    comment = kiln(original, replace(FIX, closes=()), releases=()).comment(again(), AS_SAME)

    assert comment.startswith("**This was fixed in `2.0.1`, and you run `2.0.0`.**")
    assert "Oil the hinge" in comment


def test_a_link_to_another_projects_pull_request_is_not_ours():
    original = closed(ORIGINAL, said("maintainer", "Fixed by https://example.org/other/gears/pull/1001", 3), on=3)

    answer = kiln(original, replace(FIX, body="", closes=())).answer(again(), bars=AS_SAME)

    assert (answer.duplicate.issue.number, answer.change) == (1000, None)


def test_a_pull_request_that_only_shows_the_error_is_never_the_headline():
    answer = kiln(replace(SAME_ERROR, title=f"Add a test: {TITLE}", closes=(7,))).answer(again(), bars=BY_THE_ERROR)

    assert (answer.change, answer.standing, answer.changes[0].number) == (None, None, 1001)


def test_a_vague_error_alone_names_no_pull_request():
    change = replace(SAME_ERROR, body="It gave KeyError: 'size'")

    assert kiln(change).answer(report(1009, TITLE, traceback("KeyError: 'size'", "vent")), bars=AS_SAME).change is None


@pytest.mark.parametrize(
    ("issue", "is_named"), [(again(), True), (again(text="Is #1001 the cure?"), False), (again(author="dev"), False)]
)
def test_a_pull_request_that_the_reporter_knows_is_no_news(issue, is_named):
    change = kiln(SAME_ERROR).decide(issue, BY_THE_ERROR).as_json()["changes"][0]

    assert (change["number"], change["shown"]) == (1001, is_named)


def test_a_rejected_match_takes_its_change_and_the_workaround_with_it():
    both = replace(WITH_WORKAROUND, title=TITLE, body=f"{WITH_WORKAROUND.body}\n\n{TRACE}")

    answer = kiln(ORIGINAL, both).answer(again(), bars=AS_SAME, rejected_matches={(REPO, 1000)})

    assert (answer.change, answer.fix, answer.standing) == (None, None, None)
    assert 1001 not in [change.number for change in answer.changes]


def test_a_template_that_knows_no_pull_requests_still_gets_the_standing(tmp_path):
    (tmp_path / "en.md.j2").write_text("{{ standing.kind if standing }}")

    assert kiln().comment(again(), AS_SAME, settings={"templates": tmp_path}) == "outdated"
