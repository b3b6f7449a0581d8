import csv
import io
import re
from urllib.parse import parse_qs, urlsplit

from bot.comment import Composer
from bot.config import RepoConfig
from bot.evaluation.cases import evaluate
from bot.web.dashboard.pages import labels as labels_page
from classifier.labels.insights import LabelInsight, Suspect
from tests.dashboard.visitor import text_of
from tests.support.bot import EVERY_LABEL, REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import SOLVED_CRASH, TRACKER, VAGUE

pytestmark = on_github


def exported(visitor, **arguments):
    rows = csv.DictReader(io.StringIO(visitor.html("/labels.csv", **arguments).removeprefix("\ufeff")))
    return {row["label"]: row for row in rows}


def test_a_label_shows_the_models_figures_and_its_volume(bot, visitor):
    with bot.context.triager.model(REPO) as model:
        reports = model.labels.report(bot.context.config.repo(REPO).label_policy)
    report = next(report for report in reports if report.name == "area:cache")
    precision = f"{report.precision:.0%} {report.right} of {report.shown}"
    page = visitor.html("/label", name="area:cache")
    by_month = re.search(r"up to October 2025: ([\d, ]+)", page)[1]

    assert f"{precision} {report.coverage:.0%} {report.right} of {report.held_out}" in visitor.text("/labels")
    assert sum(map(int, by_month.split(","))) == sum("area:cache" in record.labels for record in TRACKER)
    assert "cache" in text_of(page).partition("Telling words")[2].partition("Confused with")[0].split()
    assert "Not suggested: a workflow label" in visitor.text("/label", name="duplicate")


@on_sqlite
def test_another_target_can_be_previewed(visitor):
    def shown(**arguments):
        return sum(int(row["shown"]) for row in exported(visitor, **arguments).values())

    assert shown(precision=0.5) > shown() > shown(precision=0.95)
    assert shown(precision="nan") == shown(precision=7) == shown()
    assert "This is a preview" in visitor.text("/labels", precision=0.95)
    assert "This is a preview" not in visitor.text("/labels")


def test_a_switch_changes_what_the_bot_does(bot, visitor):
    bot.start(EVERY_LABEL)
    visitor.do("/labels/switch", name="area:cache", mode="apply")
    visitor.do("/labels/switch", name="bug", mode="off")

    issue = bot.file(SOLVED_CRASH)

    assert issue.labels == ["area:cache"]
    assert not re.search(r"\bbug\b", bot.said(issue) + visitor.card(issue.number))
    assert [exported(visitor)[name]["mode"] for name in ("area:cache", "bug", "question")] == [
        "apply",
        "off",
        "suggest",
    ]


def test_the_target_that_the_page_sets_wins_over_the_config(bot, visitor):
    previewed = exported(visitor, precision=0.95)
    dropped = {name for name, row in exported(visitor).items() if row["threshold"] and not previewed[name]["threshold"]}
    assert dropped

    assert "target is 95%" in visitor.do("/labels/target", precision=0.95)
    bot.start({"labels": {"precision": 0.8}})

    assert exported(visitor) == previewed
    assert "This is a preview" not in visitor.text("/labels")
    assert "for a target of 95%" in visitor.text("/label", name="bug")
    assert all(visitor.post("/labels/target", precision=bad).status_code == 400 for bad in (0, 1, "nan", "high"))
    assert "target is 80%" in visitor.undo()


@on_sqlite
def test_the_stored_target_counts_in_triage_training_and_evaluation(bot, visitor, dejabug):
    assert "`area:cache`" in bot.said(bot.start(EVERY_LABEL).file(SOLVED_CRASH))

    visitor.do("/labels/target", precision=0.999)

    assert "`area:cache`" not in bot.said(bot.file(SOLVED_CRASH))
    assert "can be suggested at 100%" in dejabug("train").stdout
    assert evaluate(bot.database, bot.repo, Composer(REPO, RepoConfig()), last=20).config.labels.precision == 0.999


@on_sqlite
def test_apply_is_refused_for_a_label_that_is_never_suggested(bot, visitor):
    bot.start({"labels": {"deny": ["bug"]}})
    reasons = {"duplicate": "a workflow label", "bug": "on the deny list", "unheard of": "the forge has no such label"}

    for name, reason in reasons.items():
        assert reason in visitor.do("/labels/switch", name=name, mode="apply")

    assert {row["mode"] for row in exported(visitor).values()} == {"suggest"}
    assert re.search(r'value="apply"[^>]* disabled', visitor.html("/label", name="duplicate"))


def test_issues_that_look_mislabelled_are_corrected_or_dismissed(bot, visitor, monkeypatch):
    lacking, carrying, right = (bot.file(VAGUE, labels=labels) for labels in (["question"], ["bug"], ["bug"]))
    doubted = tuple(Suspect(it.number, "bug" in it.labels, 0.5) for it in (lacking, carrying, right))
    monkeypatch.setattr(labels_page, "insight_into", lambda *_: LabelInsight(suspects=doubted))

    def listed():
        return list(map(int, re.findall(r"#(\d+)", visitor.text("/label", name="bug").partition("mislabelled")[2])))

    def state():
        return [("bug" in it.labels, it.number in listed()) for it in (lacking, carrying, right)]

    before = state()
    assert before == [(False, True), (True, True), (True, True)]
    for issue, verb in ((lacking, "add"), (carrying, "remove"), (right, "dismiss")):
        visitor.do("/label/review", name="bug", number=issue.number, do=verb)
        visitor.undo()
        assert state() == before

    for issue, verb in ((lacking, "add"), (carrying, "remove"), (right, "dismiss")):
        visitor.do("/label/review", name="bug", number=issue.number, do=verb)
    assert state() == [(True, False), (False, False), (True, False)]
    assert bot.stored(carrying.number).labels == ()


@on_sqlite
def test_the_way_back_keeps_the_search_and_the_preview(visitor):
    detail = visitor.href("/labels?q=cache&precision=0.9&page=1", "/label?")
    back = visitor.href(detail, 'class="up"')

    assert "for a target of 90%" in visitor.text(detail)
    assert parse_qs(urlsplit(back).query) == {"q": ["cache"], "precision": ["0.9"], "page": ["1"], "repo": [REPO]}


def doubt(monkeypatch, *numbers):
    doubted = tuple(Suspect(number, False, 0.95) for number in numbers)
    monkeypatch.setattr(labels_page, "insight_into", lambda *_: LabelInsight(suspects=doubted))


def doubts_listed(visitor, **arguments):
    text = visitor.text("/label", name="bug", **arguments).partition("mislabelled")[2]
    return list(map(int, re.findall(r"#(\d+)", text)))


@on_sqlite
def test_further_doubts_move_up_and_a_dismissed_one_can_be_restored(visitor, monkeypatch):
    numbers = [record.number for record in TRACKER if "bug" not in record.labels][:12]
    doubt(monkeypatch, *numbers)
    assert doubts_listed(visitor) == numbers[:10]

    visitor.do("/label/review", name="bug", number=numbers[0], do="dismiss")
    assert (doubts_listed(visitor), doubts_listed(visitor, view="dismissed")) == (numbers[1:11], numbers[:1])

    visitor.do("/label/review", name="bug", number=numbers[0], do="dismiss", undo=1)
    assert (doubts_listed(visitor), doubts_listed(visitor, page=2)) == (numbers[:10], numbers[10:])


@on_sqlite
def test_a_correction_that_the_forge_refused_stays_on_the_page_and_out_of_the_store(bot, forge, visitor, monkeypatch):
    issue = bot.file(VAGUE)
    doubt(monkeypatch, issue.number)
    forge.faults.fail("POST .*/labels", 403)

    visitor.do("/label/review", name="bug", number=issue.number, do="add")

    assert doubts_listed(visitor) == [issue.number]
    assert "The forge refused" in visitor.text("/label", name="bug")
    assert bot.stored(issue.number).labels == ()


@on_sqlite
def test_a_deleted_label_counts_nowhere_and_a_new_one_can_be_switched_off(bot, forge, visitor):
    def suggestible(path):
        return int(re.search(r"Labels suggested (\d+)", visitor.text(path))[1])

    before = suggestible("/models")
    forge.tracker.labels ^= {"area:cache", "area:new"}
    bot.sync()
    visitor.do("/labels/switch", name="area:new", mode="off")

    assert "area:cache" not in exported(visitor)
    assert exported(visitor)["area:new"]["mode"] == "off"
    assert "no issue had it" in visitor.text("/label", name="area:new")
    assert suggestible("/models") == suggestible("/labels") == before - 1


@on_sqlite
def test_a_higher_target_takes_back_what_the_inbox_offers_and_what_awaits_approval(bot, visitor):
    issue = bot.start({"mode": "approve", "labels": {"apply": ["area:cache"]}}).file(SOLVED_CRASH)
    backlog = bot.people.open(SOLVED_CRASH, author="nightly[bot]")
    bot.work()
    assert "area:cache" in visitor.as_shown(backlog)["labels"]

    notice = visitor.do("/labels/target", precision=0.999)

    assert "not proved precise enough to be applied: area:cache" in notice
    assert "Set to Apply, but not applied" in visitor.text("/labels")
    assert "area:cache" not in visitor.as_shown(backlog)["labels"]
    assert visitor.inbox(label="area:cache") == []
    assert [action.status for action in bot.actions(issue) if action.kind == "label"] == ["dropped"]
