"""What is said and done, and the reason for each silence. The issues are made up."""

import json
from dataclasses import replace

import pytest

from bot.answer.storage import from_stored, to_stored, with_current_text, without_rejected
from bot.comment import Composer
from bot.config import RepoConfig
from bot.decision import History, Skip
from classifier.answer import Known, Silence
from classifier.labels import LabelSuggestion
from tests.answer.damper import FIX, ORIGINAL, RELEASES, TITLE, TRACE, again
from tests.support.trackers import AS_RELATED, AS_SAME, REPO, Tracker, closed, report, said

SOLVED = closed(
    ORIGINAL, said("maintainer", "You need to pass `size=1`.", id="5"), said(ORIGINAL.author, "That worked!")
)
AREA, BUG = LabelSuggestion("area:ops", 0.9, True), LabelSuggestion("bug", 0.9, True, deserves_comment=False)
NEW = again(author="user-1")


def decision(*found, issue=NEW, bars=AS_SAME, history=None, known=None, **settings):
    """`found` are the tracker's issues and pull requests, and the labels that its model suggests."""
    tracker = Tracker([it for it in found if not isinstance(it, LabelSuggestion)], releases=RELEASES)
    tracker.model.labels = Suggesting([it for it in found if isinstance(it, LabelSuggestion)])
    settings["labels"] = {"comment_alone": True} | settings.get("labels", {})
    return tracker.decide(issue, bars, history, settings, **known or {})


class Suggesting(list):
    def suggest(self, *_):
        return self


@pytest.mark.parametrize(
    ("silence", "found", "circumstances"),
    [
        (Skip.PAUSED, ORIGINAL, {"history": History(is_paused=True)}),
        (Skip.BACKLOG, ORIGINAL, {"history": History(is_backlog=True)}),
        (Skip.CLOSED, ORIGINAL, {"issue": replace(NEW, state="closed")}),
        (Skip.BY_BOT, ORIGINAL, {"history": History(filed_by_bot=True)}),
        (Skip.SKIPPED_TITLE, ORIGINAL, {"skip": {"titles": "Damper*"}}),
        (Skip.DELETED, ORIGINAL, {"history": History(comment_was_deleted=True, asked_by_maintainer=True)}),
        (Skip.DISCARDED, ORIGINAL, {"history": History(comment_was_discarded=True)}),
        (Silence.REJECTED, ORIGINAL, {"known": {"rejected_by": "maintainer"}}),
        (Silence.DISPUTED, ORIGINAL, {"known": {"rejected_by": "reporter"}}),
        (Silence.REJECTED, ORIGINAL, {"known": {"rejected_matches": [(REPO, 1000)]}}),
        (Silence.KNOWN_TO_REPORTER, ORIGINAL, {"issue": again(text="Like #1000")}),
        (Silence.LABELS_APPLIED, AREA, {"labels": {"apply": True}}),
        (Silence.LABELS_SWITCHED_OFF, AREA, {"history": History(label_switches={"area:ops": "off"})}),
        (Silence.LABELS_SETTING, AREA, {"labels": {"comment_alone": False}}),
        (Silence.TOO_SHORT, AREA, {"issue": report(1009, "not working")}),
        (Silence.OBVIOUS_LABELS, BUG, {}),
        (Silence.NOTHING_LIKELY, replace(AREA, shown=False), {}),
        (Silence.NOTHING_LIKELY, ORIGINAL, {"bars": replace(AS_RELATED, related=1)}),
    ],
)
def test_each_silence_has_its_own_reason(silence, found, circumstances):
    made = decision(found, **circumstances)

    assert (made.comment, made.silence) == (None, silence)


def test_labels_alone_make_no_comment_by_default():
    tracker = Tracker([])
    tracker.model.labels = Suggesting([AREA])

    made = tracker.decide(NEW, AS_SAME)

    assert (made.comment, made.answer.shown_labels) == (None, ["area:ops"])


def test_a_label_that_was_refused_is_not_suggested_again():
    made = decision(AREA, known={"decided_labels": ["area:ops"]})

    assert (made.comment, made.answer.labels) == (None, ())


def test_labels_alone_speak_only_of_a_kind_that_the_issue_lacks():
    def comment(*labels):
        return decision(AREA, replace(BUG, deserves_comment=True), issue=replace(NEW, labels=labels)).comment

    assert comment("question", "needs-triage").startswith("Suggested label: `area:ops`.")
    assert comment("question", "area:io") is None


def test_a_label_that_is_obvious_is_kept_for_the_inbox_and_can_be_applied():
    assert decision(AREA, BUG).comment.startswith("Suggested label: `area:ops`.")
    assert decision(BUG).answer.shown_labels == ["bug"]
    assert decision(BUG, labels={"apply": True}).labels_to_apply == ("bug",)
    assert "`bug`" in decision(BUG, issue=report(1009, "Broken"), labels={"comment_alone": "always"}).comment


def test_beside_a_match_a_label_need_not_deserve_a_comment_but_never_repeats_the_page():
    assert "`bug`" in decision(ORIGINAL, BUG).comment
    assert "`bug`" not in decision(ORIGINAL, replace(BUG, is_implied=True)).comment


def test_one_label_on_apply_does_not_silence_the_others():
    made = decision(AREA, BUG, history=History(label_switches={"bug": "apply"}))

    assert made.labels_to_apply == ("bug",)
    assert made.comment.startswith("Suggested label: `area:ops`.")


def test_switching_related_off_leaves_duplicates_alone_and_takes_the_fix_with_its_match():
    def bars(**settings):
        return RepoConfig.model_validate({"related": "off"} | settings).classifier_settings().bars

    assert "size=1" in decision(SOLVED, bars=bars(duplicate=0.1)).comment
    assert decision(SOLVED, bars=bars(duplicate=1)).comment is None


def test_rejecting_the_original_in_a_stored_answer_promotes_no_other_match():
    made = decision(SOLVED, report(1002, TITLE, TRACE, comments=(said("maintainer", "Looking into it.", 3),))).answer

    left = without_rejected(made, Known(rejected_matches=[(REPO, 1000)]))

    assert [(match.issue.number, match.verdict) for match in made.matches] == [(1000, "duplicate"), (1002, "related")]
    assert (left.duplicate, left.advice, left.standing) == (None, None, None)


def test_the_json_gives_the_evidence_that_the_comment_gives():
    made = decision(report(1000, "Smoke"), closed(report(1002, TITLE, TRACE, duplicate_of=1000), on=3)).as_json()

    assert [(it["evidence"], it["evidence_in"]) for it in made["duplicates"]] == [
        (["ValueError", "vent", "vent.py"], 1002)
    ]
    assert "This issue and #1002" in made["comment"]


def test_the_json_of_a_skipped_issue_promises_no_mention():
    made = decision(SOLVED, skip={"authors": "user-1"}).as_json()

    assert (made["duplicates"][0]["verdict"], made["fixes"][0]["shown"]) == (None, False)
    assert made["silence"] == Skip.SKIPPED_AUTHOR


def worded_again(stored, issues, changes=()):
    now = ({(REPO, it.number): it for it in items} for items in (issues, changes))
    return Composer(REPO, RepoConfig()).compose(NEW, with_current_text(from_stored(json.loads(stored)), *now))


def test_a_stored_answer_holds_no_text_of_other_issues_and_gives_the_same_comment():
    original = replace(SOLVED, title="Zebra trouble")
    made = decision(original, AREA)

    stored = json.dumps(to_stored(made.answer))

    assert all(text in made.comment and text not in stored for text in ("Zebra", "size=1"))
    assert worded_again(stored, [original]) == made.comment


def test_a_stored_answer_holds_no_text_of_the_pull_request_and_loses_a_deleted_one():
    change = replace(FIX, body="Fixes #1000\n\nWorkaround: pass `flue=1`.")
    made = decision(ORIGINAL, change)

    stored = json.dumps(to_stored(made.answer))

    assert all(text in made.comment and text not in stored for text in ("Oil the", "flue=1"))
    assert worded_again(stored, [ORIGINAL], [change]) == made.comment
    assert "1001" not in worded_again(stored, [ORIGINAL])
