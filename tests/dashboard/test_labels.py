import csv
import io
import re

from tests.dashboard.visitor import text_of
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import SOLVED_CRASH, TRACKER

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
def test_another_target_is_only_a_preview(visitor):
    def shown(**arguments):
        return sum(int(row["shown"]) for row in exported(visitor, **arguments).values())

    assert shown(precision=0.5) > shown() > shown(precision=0.95)
    assert shown(precision="nan") == shown(precision=7) == shown()
    assert "This is a preview" in visitor.text("/labels", precision=0.95)
    assert "This is a preview" not in visitor.text("/labels")


def test_a_switch_changes_what_the_bot_does(bot, visitor):
    visitor.do("/labels/switch", name="area:cache", mode="apply")
    visitor.do("/labels/switch", name="bug", mode="off")

    issue = bot.file(SOLVED_CRASH)

    assert issue.labels == ["area:cache"]
    assert "bug" not in bot.said(issue) + visitor.card(issue.number)
    assert [exported(visitor)[name]["mode"] for name in ("area:cache", "bug", "question")] == [
        "apply",
        "off",
        "suggest",
    ]


@on_sqlite
def test_an_issue_that_looks_mislabelled_is_listed_until_it_is_mended(bot, visitor):
    issue = bot.file(SOLVED_CRASH, labels=["area:cache"])
    visitor.do("/models/retrain")

    def suspects():
        return visitor.text("/label", name="bug").partition("look mislabelled")[2]

    assert f"#{issue.number} {issue.title} Lacks the label" in suspects()
    visitor.decide("accept-label", {"number": issue.number, "labels": ["bug"]})
    assert issue.title not in suspects()
