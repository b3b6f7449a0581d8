"""What is said and done, and the reason for each silence."""

from dataclasses import replace

import pytest

from bot.answer.storage import from_stored, to_stored, with_current_text
from bot.comment import Composer
from bot.config import RepoConfig
from bot.decision import History, Silence, decide
from bot.decision.history import Rejections
from classifier.answers import Evidence, Fix, FixSource, LabelSuggestion, Match, Standing
from classifier.issues import Comment, Issue
from classifier.traces import read
from classifier.triage import Triage

REPO = "github:octo/widgets"
NEW = Issue(900, "It stops when I resize a picture that has no size", author="user-1")
ORIGINAL = Issue(412, "Crash in resize", state="closed", comments=(Comment("Pass `size=1`.", id="5"),))
DUPLICATE = Match(REPO, ORIGINAL, 0.9, "duplicate", Evidence(True, "KeyError", "resize", "ops.py", words=("lanczos",)))
RELATED = Match(REPO, Issue(388, "Slow resize"), 0.4, "related", Evidence(words=("lanczos",)))
FIX = Fix(REPO, 412, ORIGINAL, FixSource("comment", "5", text="Pass `size=1`.", position=0), 0.8, True)
AREA, BUG = LabelSuggestion("area:ops", 0.9, True), LabelSuggestion("bug", 0.9, True, is_news=False)


def decision(*found, issue=NEW, history=None, **settings):
    labels, matches, fixes = (tuple(x for x in found if isinstance(x, kind)) for kind in (LabelSuggestion, Match, Fix))
    triage = Triage(read(""), labels, matches, fixes, Standing("fixed") if matches else None)
    return decide(issue, triage, Composer(REPO, RepoConfig.model_validate(settings)), history or History())


@pytest.mark.parametrize(
    ("silence", "found", "circumstances"),
    [
        (Silence.PAUSED, DUPLICATE, {"history": History(is_paused=True)}),
        (Silence.BACKLOG, DUPLICATE, {"history": History(is_backlog=True)}),
        (Silence.CLOSED, DUPLICATE, {"issue": replace(NEW, state="closed")}),
        (Silence.BY_BOT, DUPLICATE, {"history": History(filed_by_bot=True)}),
        (Silence.SKIPPED_TITLE, DUPLICATE, {"skip": {"titles": "It stops*"}}),
        (Silence.DELETED, DUPLICATE, {"history": History(comment_was_deleted=True, asked_by_maintainer=True)}),
        (Silence.DISCARDED, DUPLICATE, {"history": History(comment_was_discarded=True)}),
        (Silence.REJECTED, DUPLICATE, {"history": History(rejected=Rejections(whole_answer=True))}),
        (Silence.REJECTED, DUPLICATE, {"history": History(rejected=Rejections(matches=[(REPO, 412)]))}),
        (Silence.REJECTED, AREA, {"history": History(rejected=Rejections(labels=["area:ops"]))}),
        (Silence.KNOWN_TO_REPORTER, replace(DUPLICATE, known_to_reporter=True), {}),
        (Silence.RELATED_SETTING, RELATED, {"related": False}),
        (Silence.RELATED_SETTING, RELATED, {"related": 0.5}),
        (Silence.LABELS_APPLIED, AREA, {"labels": {"apply": True}}),
        (Silence.LABELS_SWITCHED_OFF, AREA, {"history": History({"area:ops": "off"})}),
        (Silence.LABELS_SETTING, AREA, {"labels": {"comment_alone": False}}),
        (Silence.TOO_SHORT, AREA, {"issue": Issue(900, "not working")}),
        (Silence.NO_NEWS, BUG, {}),
        (Silence.NOTHING_LIKELY, replace(RELATED, verdict=None), {}),
    ],
)
def test_each_silence_has_its_own_reason(silence, found, circumstances):
    made = decision(found, **circumstances)

    assert (made.comment, made.silence) == (None, silence)


def test_a_label_that_is_no_news_is_kept_for_the_inbox_and_can_be_applied():
    assert decision(AREA, BUG).comment.startswith("Suggested label: `area:ops`.")
    assert decision(BUG).answer.shown_labels == ["bug"]
    assert decision(BUG, labels={"apply": True}).labels_to_apply == ("bug",)
    assert "`bug`" in decision(BUG, issue=Issue(900, "Broken"), labels={"comment_alone": "always"}).comment


def test_beside_a_match_a_label_need_not_be_news_but_never_repeats_the_page():
    assert "`bug`" in decision(DUPLICATE, BUG).comment
    assert "`bug`" not in decision(DUPLICATE, replace(BUG, is_implied=True)).comment


def test_one_label_on_apply_does_not_silence_the_others():
    made = decision(AREA, BUG, history=History({"bug": "apply"}))

    assert made.labels_to_apply == ("bug",)
    assert made.comment.startswith("Suggested label: `area:ops`.")


def test_a_match_that_the_reporter_knows_is_named_only_with_a_fix():
    known = replace(DUPLICATE, known_to_reporter=True)

    assert "#412" not in decision(known, RELATED).comment
    assert "size=1" in decision(known, FIX).comment


def test_a_stricter_bar_for_related_leaves_duplicates_alone_and_takes_the_fix_with_its_match():
    assert "#388" in decision(DUPLICATE, RELATED, related=0.3).comment
    assert "#388" not in decision(DUPLICATE, RELATED, related="off").comment
    assert not decision(replace(DUPLICATE, verdict="related"), FIX, related="off").answer.fix


def test_rejecting_the_original_promotes_no_other_match():
    runner_up = replace(RELATED, verdict="duplicate", confidence=0.8)

    made = decision(DUPLICATE, runner_up, FIX, history=History(rejected=Rejections(matches=[(REPO, 412)])))

    assert made.comment.startswith("**Possibly related**")
    assert "size=1" not in made.comment


def test_the_json_gives_the_evidence_that_the_comment_gives():
    elsewhere = replace(RELATED, evidence=Evidence(words=("lanczos",), found_in=390), other_reports=(Issue(390, "t"),))

    made = decision(DUPLICATE, elsewhere).as_json()

    assert [(m["evidence"], m["evidence_in"]) for m in made["duplicates"]] == [
        (["KeyError", "resize", "ops.py"], 412),
        (["lanczos"], 390),
    ]
    assert "This issue and #390" in made["comment"]


def test_the_json_of_a_skipped_issue_promises_no_mention():
    made = decision(DUPLICATE, FIX, skip={"authors": "user-1"}).as_json()

    assert (made["duplicates"][0]["verdict"], made["fixes"][0]["shown"]) == (None, False)
    assert made["silence"] == Silence.SKIPPED_AUTHOR


def test_a_stored_answer_holds_no_text_of_other_issues_and_gives_the_same_comment():
    made = decision(DUPLICATE, RELATED, FIX, AREA)

    stored = to_stored(made.answer)
    read_back = with_current_text(from_stored(stored), {(REPO, 412): ORIGINAL, (REPO, 388): RELATED.issue}, {})

    assert not any(text in repr(stored) for text in ("Crash in", "Slow", "size=1"))
    assert decide(NEW, read_back, Composer(REPO, RepoConfig()), History()).comment == made.comment
