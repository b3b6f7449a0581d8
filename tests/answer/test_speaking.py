"""What passes as a duplicate, what is only related, and what gets silence."""

from dataclasses import replace

import pytest

from bot.issues.conversion import as_issue
from classifier.issues import Comment
from tests.support import samples
from tests.support.trackers import AS_RELATED, AS_SAME, Tracker, day, report, traceback

GLAZE = "ValueError: glaze thickness must be given for every shelf in the kiln"
FORM = """### Before you start
- [x] I have searched the existing reports and read the troubleshooting chapter of the handbook
- [x] I agree to follow the code of conduct of this community

### What happened?
{}

Thank you for helping. A volunteer will normally answer within three working days, so please be patient.
"""


def crash(number, error=GLAZE, story="Nothing gets fired since this morning.", functions=("fire", "glaze"), **fields):
    pasted = traceback(error, *functions, home=f"/home/user-{number}/env", line=number)
    return report(number, story, f"{story}\n{pasted}", **fields)


@pytest.mark.parametrize(
    ("arrival", "original", "is_solved"),
    [
        (samples.SOLVED_CRASH, 124, True),
        (samples.CHINESE_CRASH, 7, True),
        (samples.CRASH_FIXED_IN_LATER_VERSION, 351, True),
        (samples.CRASH_BACK_AFTER_FIX, 208, True),
        (samples.OPEN_CRASH, 233, False),
    ],
)
def test_a_repeated_crash_is_a_duplicate_and_gets_the_fix(arrival, original, is_solved):
    found = Tracker.sample(repo=samples.PATH).answer(as_issue(arrival))

    assert (found.matches[0].issue.number, found.matches[0].verdict) == (original, "duplicate")
    assert bool(found.fix or found.standing.fixed_in) == is_solved


@pytest.mark.parametrize(
    "titles",
    [
        ["It stopped working"] * 4,
        ["Cannot open my data", "加载失败", "CI is red", "Broken notebook", "Help", "db error"],
    ],
)
def test_a_surge_of_reports_that_nobody_linked_does_not_hide_the_fix(titles):
    tracker, body = Tracker.sample(), samples.SOLVED_CRASH.body
    for number, title in enumerate(titles, 1000):
        issue = report(number, title, body[body.index("Traceback") :])
        found = tracker.answer(issue)
        tracker.add(issue)

        assert (found.matches[0].issue.number, found.matches[0].verdict) == (samples.ITS_ORIGINAL, "duplicate")
        assert found.fix.number == samples.ITS_ORIGINAL


def test_the_open_report_of_a_regression_leads_once_a_maintainer_has_taken_it_up():
    first, second = (
        replace(as_issue(samples.CRASH_BACK_AFTER_FIX), number=n, created_at=day(n), author=f"user-{n}")
        for n in (1000, 1001)
    )

    taken_up = replace(first, comments=(Comment("Confirmed, it is back.", "maintainer-1", "MEMBER", day(1000)),))

    assert Tracker.sample(first).best(second).issue.is_closed
    assert Tracker.sample(taken_up).best(second).issue.number == first.number


@pytest.mark.parametrize(
    "body",
    [
        "报错 sqlite3.OperationalError: no such column: shard_digest 怎么办",
        "sqlite3.OperationalError: no such column: shard_digest",
    ],
)
def test_a_rare_error_with_no_frames_is_related_in_any_language(body):
    assert samples.ITS_ORIGINAL in Tracker.sample().verdicts(report(1000, "升级后打不开数据集", body))


@pytest.mark.parametrize("arrival", [samples.NEW_CRASH, samples.VAGUE])
def test_a_new_or_vague_issue_gets_silence(arrival):
    assert Tracker.sample().verdicts(as_issue(arrival)) == {}


def test_the_same_error_from_another_place_is_no_duplicate_and_gets_no_fix():
    found = Tracker.sample().answer(as_issue(samples.LOOK_ALIKE))

    assert found.matches[0].verdict != "duplicate"
    assert found.fix is None


def test_the_only_issue_of_a_repository_gives_its_fix_to_the_same_crash():
    fix = Comment("I found the solution. When I change kiln=1.14 to kiln=1.0 it runs successfully.")
    tracker = Tracker([crash(1000, comments=(Comment("Same here."), fix))])

    found = tracker.answer(crash(1300, story="Our nightly job stops halfway."))

    assert found.matches[0].verdict == "duplicate"
    assert (found.fix.position, found.fix.text) == (1, fix.body)


def test_a_crash_that_the_reporter_pasted_in_a_comment_counts_as_the_issues():
    thread = report(1000, "Shelves misbehave", "It fails now and then.")
    tracker = Tracker.sample(thread, replace(thread, comments=(Comment(crash(1).body, thread.author),)))

    match = tracker.best(crash(1001, story="Our weekend batch stops halfway."))

    assert (match.issue.number, match.verdict, match.evidence.same_crash) == (1000, "duplicate", True)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("ModuleNotFoundError: No module named 'porcelain'", "ModuleNotFoundError: No module named 'stoneware'"),
        ("KeyError: 'celadon'", "KeyError: 'tenmoku'"),
        ("KeyError: 2", "KeyError: 977"),
    ],
)
def test_the_same_frames_with_another_name_are_no_duplicate(theirs, ours):
    tracker = Tracker.sample(crash(1000, theirs))

    match = tracker.best(crash(1001, ours, story="Our nightly job stops halfway."))

    assert match.issue.number == 1000
    assert match.verdict != "duplicate"


@pytest.mark.parametrize("error", ["MemoryError", "RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB"])
def test_a_generic_error_is_a_duplicate_only_with_the_same_story(error):
    story = "Firing a tall porcelain vase with the cobalt schedule exhausts the controller"
    tracker = Tracker.sample(crash(1000, error, story))

    assert tracker.verdicts(crash(1001, error, "Our nightly job stops halfway.")).get(1000) != "duplicate"
    assert tracker.verdicts(crash(1001, error, story)) == {1000: "duplicate"}


def test_a_very_short_issue_is_no_duplicate_even_of_its_twin():
    match = Tracker.sample(report(1000, "Kiln broken", "help")).best(report(1001, "Kiln broken", "help"))

    assert match.issue.number == 1000
    assert match.verdict != "duplicate"


def test_one_authors_series_is_no_duplicate_but_a_double_post_is():
    def request(number, language):
        body = f"Please translate the handbook, the glossary and every tooltip of the firing wizard into {language}."
        return report(number, f"Translate the handbook into {language}", body, author="user-1")

    tracker = Tracker.sample(request(1000, "Polish"))

    assert tracker.best(request(1001, "Czech")).issue.number == 1000
    assert tracker.best(request(1001, "Czech")).verdict != "duplicate"
    assert tracker.best(request(1001, "Polish")).verdict == "duplicate"


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_shared_template_is_no_likeness_even_in_a_young_tracker(count):
    topics = ["Cones melt early", "Wheel wobbles", "Invoice lacks tax", "Dark theme wanted", "Export hangs"][:count]
    tracker = Tracker([report(1000 + n, topic, FORM.format(topic)) for n, topic in enumerate(topics)])

    assert tracker.verdicts(report(1010, "Login loops", FORM.format("Login loops"))) == {}


def test_a_new_template_is_learned_without_training():
    topics = "cones wheels invoices themes exports shelves glazes ovens timers".split()  # noqa: SIM905
    tracker = Tracker.sample(*(report(1000 + n, topic, FORM.format(topic)) for n, topic in enumerate(topics)))

    assert tracker.verdicts(report(1010, "Login loops", FORM.format("Login loops"))) == {}


@pytest.mark.parametrize("kind", ["FirmwareError", "error"])
def test_an_error_that_many_report_never_becomes_template_text(kind):
    line = f"{kind}: the pyrometer calibration table is newer than this firmware"
    tracker = Tracker.sample(*(report(1000 + n, f"Trouble {n}", line) for n in range(12)))

    match = tracker.best(report(1020, "Cannot start", line), bars=AS_RELATED)

    assert match.verdict
    assert match.evidence.error_line == line


def test_at_most_three_matches_have_a_verdict_and_the_best_is_first():
    tracker = Tracker.sample(*(crash(1000 + n, comments=(Comment("Same here."),)) for n in range(5)))

    matches = tracker.answer(crash(1010)).matches

    assert [bool(match.verdict) for match in matches[:5]] == [True, True, True, False, False]
    assert [match.confidence for match in matches] == sorted((match.confidence for match in matches), reverse=True)


def test_evidence_names_the_exception_and_the_frame():
    evidence = Tracker.sample(crash(1000)).best(crash(1001)).evidence

    assert replace(evidence, words=()) == replace(
        evidence, same_crash=True, exception="ValueError", function="glaze", file="glaze.py", error_line=GLAZE, words=()
    )


def test_evidence_gives_rare_words_and_no_filler_or_folder():
    body = "When using the raku preset with /home/someone/pots/a.csv, the thermocouple reading freezes at cone six."
    tracker = Tracker.sample(report(1000, "Thermocouple freezes with the raku preset", body))

    words = tracker.best(report(1001, "raku: thermocouple freezes", body), bars=AS_RELATED).evidence.words

    assert {word.lower() for word in words} == {"raku preset", "thermocouple freezes"}


PIP_WARNING = (
    "ERROR: pip's dependency resolver does not currently take into account all the packages that are installed. "
    "This behaviour is the source of the following dependency conflicts."
)
FOOTER = """NOTE: If your import is failing due to a missing package, you can
manually install dependencies using either !pip or !apt.
To view examples of installing some common dependencies, click the "Open Examples" button below."""
STORIES = "Celadon recipes vanish from the sidebar", "Our nightly invoice job stops halfway"


def wrapped(cause, function):
    link = "\n\nThe above exception was the direct cause of the following exception:\n\n"
    wrapper = traceback("FiringError: an error occurred while preparing the firing schedule", "fire", "prepare")
    return traceback(cause, function).removesuffix("\n```") + link + wrapper.removeprefix("```\n")


@pytest.mark.parametrize(
    "pastes",
    [
        pytest.param([traceback("KeyboardInterrupt", "fire", "wait")] * 2, id="interrupt"),
        pytest.param(
            [traceback(f"FileNotFoundError: [Errno 2] No such file or directory: '{n}.csv'", "load") for n in "ab"],
            id="missing file",
        ),
        pytest.param([traceback("IndexError: list index out of range", n) for n in ("stack", "bill")], id="stock"),
        pytest.param(["Exception: TypeError"] * 2, id="name alone"),
        pytest.param([wrapped("KeyError: 'celadon'", "mix"), wrapped("OverflowError: sum", "bill")], id="wrapper"),
        pytest.param([PIP_WARNING] * 2, id="resolver warning"),
        pytest.param([FOOTER] * 2, id="footer"),
    ],
)
def test_a_paste_that_says_nothing_of_the_problem_gets_no_verdict(pastes):
    theirs, ours = (report(1000 + n, STORIES[n], f"{STORIES[n]}.\n{pastes[n]}") for n in range(2))

    match = Tracker.sample(theirs).best(ours)

    assert match.issue.number == 1000
    assert match.verdict is None


def test_an_old_solved_issue_with_a_like_title_and_the_same_rare_error_is_named():
    error = "ValueError: cone table has a gap between bisque and glaze temperatures"
    old = report(1000, "Cone table rejected after import", error, state="closed", closed_at=day(2))
    young = [report(1060 + n, f"Import of {what} is slow", "The table takes a minute.") for n, what in enumerate("xyz")]

    match = Tracker.sample(old, *young).best(report(1064, "Imported cone table is rejected", f"I get\n{error}"))

    assert match.issue.number == 1000
    assert match.verdict


def test_unanswered_reports_of_one_crash_count_as_one_problem():
    (match,) = Tracker.sample(*(crash(1000 + n) for n in range(5))).answer(crash(1010)).named_matches

    assert (match.issue.number, match.times_reported) == (1000, 5)


@pytest.mark.parametrize(("part", "verdict"), [("Gas kilns", "duplicate"), ("Wood kilns", "related")])
def test_the_same_task_for_another_part_is_only_related(part, verdict):
    task = "show the `flue_temperature` beside the cooling curve"
    tracker = Tracker.sample(report(1000, f"Gas kilns: {task}"))

    assert tracker.answer(report(1005, f"{part}: {task}"), bars=AS_SAME).matches[0].verdict == verdict
