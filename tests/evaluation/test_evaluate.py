import json
import sqlite3
from collections import Counter
from contextlib import closing
from html.parser import HTMLParser

import pytest

from bot.comment import Composer
from bot.config import RepoConfig
from bot.evaluation.cases import evaluate
from bot.evaluation.claims import live_claims
from bot.evaluation.sections import describe
from bot.store import labels, threads
from classifier.model import train
from classifier.settings import LabelPolicy
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, SOLVED_CRASH, TRACKER
from tests.support.trackers import day, traceback

REPO = "github:octo/widgets"
RECORDS = [record.model_dump(mode="json") for record in TRACKER]
# Enough where no label has to be learned.
FEW = RECORDS[:36]
FIRST_REPLAYED = RECORDS[99]["number"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text, self.chart_text = Counter(), [], "", []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data
        if self.lasttag == "text":
            self.chart_text.append(data)


@pytest.fixture
def store(dejabug, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(records=RECORDS, repo=REPO):
        (tmp_path / "issues.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        dejabug("import", "issues.jsonl", "--repo", repo)

    return run


@pytest.fixture
def rehearsed(workspace):
    def run(repo=REPO, last=None, **settings):
        composer = Composer(repo, RepoConfig.model_validate(settings))
        return evaluate(workspace.database, workspace.stored_repo(repo), composer, last)

    return run


def test_it_prints_tables_and_writes_a_page(environment, store, dejabug, tmp_path):
    store()

    printed = " ".join(dejabug("evaluate", "--repo", "octo/widgets").stdout.split())
    page = Page(tmp_path / "dejabug-report.html")

    for text in (printed, page.text):
        assert f"the first 99 issues, then answered the next 49, from #{FIRST_REPLAYED} " in text
        assert "Called it a duplicate" in text
        assert "Not proved to reach 80% precision" in text
        assert "a right one that nobody linked" in text
        assert "Confirmed: people tied the two together." in text
        assert "Recommended: mode: " in text
    assert page.tags["svg"] == 2
    assert "area:cache" in page.chart_text


def crash_history():
    """Ten crashes are fixed. Five are then reported from an older version, and five from the fixed one."""
    issues, changes = [{"number": n, "title": f"Wish {n}x", "created_at": day(0)} for n in range(1, 21)], []
    for n, part in enumerate(
        ["damper", "burner", "shelf", "pyrometer", "chimney", "lid", "flue", "cone", "brick", "valve"]
    ):
        trace = traceback(f"ValueError: the {part} is jammed by {part}_guard", f"check_{part}")
        crash = {"title": f"The {part} jams", "state": "closed"}
        issues.append(crash | {"number": 30 + n, "body": trace, "created_at": day(1), "closed_at": day(3)})
        changes.append({"number": 40 + n, "title": "Oil it", "body": f"Fixes #{30 + n}", "merged_at": day(3)})
        # Of each five, people agree on three, send one reporter elsewhere, and say nothing of the last.
        reply = {"author": "maintainer", "body": f"See #{30 + n if n % 5 < 3 else 1}.", "created_at": day(30)}
        later = {"number": 50 + n, "body": f"widgets==2.0.{n // 5}\n{trace}", "created_at": day(10 + n)}
        issues.append(crash | later | {"comments": [reply] * (n % 5 < 4), "closed_at": day(30)})
    released = [{"name": "2.0.1", "published_at": day(5), "changes": list(range(40, 50))}]
    return {"issues": sorted(issues, key=lambda it: it["number"]), "changes": changes, "releases": released}


@on_sqlite
def test_each_kind_of_claim_has_its_row(dejabug, rehearsed, tmp_path):
    for name, records in crash_history().items():
        (tmp_path / name).write_text("".join(f"{json.dumps(record, default=str)}\n" for record in records))
    more = (word for name in ("changes", "releases") for word in (f"--{name}", tmp_path / name))
    dejabug("import", tmp_path / "issues", "--repo", REPO, *more)

    report = describe(rehearsed(last=10, duplicate=0.01, related=0.01))

    assert [row[:5] for row in report.sections[1].table.rows] == [
        ("Called it a duplicate", "10", "6", "2", "2"),
        ("Linked related issues", "0", "0", "0", "0"),
        ("Said that it has a fix", "5", "3", "1", "1"),
        ("Called it a regression", "5", "3", "1", "1"),
    ]
    assert report.sections[-1].notes[0].startswith("Recommended: mode: approve")


@on_github
@on_sqlite
def test_live_comments_are_judged_by_what_people_do_next(bot):
    def judged():
        bot.work()
        with bot.context.triager.model(bot.repo.name) as model, bot.database.reading() as db:
            return [list(claims.values()) for claims in live_claims(db, bot.repo, model)]

    issue = bot.start().file(SOLVED_CRASH)
    assert judged() == [["unknown"]]

    bot.people.comment(issue, MAINTAINER, f"Yes, see #{ITS_ORIGINAL}.")
    assert judged() == [["confirmed"]]


@on_sqlite
def test_it_stores_nothing_and_repeats_itself(environment, store, dejabug, tmp_path):
    def stored():
        with closing(sqlite3.connect(tmp_path / "home" / "dejabug.sqlite")) as database:
            return list(database.iterdump())

    store(FEW)
    before = stored()

    for name in ("first.html", "second.html"):
        dejabug("evaluate", "--repo", REPO, "--report", name)

    assert len(before) > len(FEW)
    assert stored() == before
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


@on_sqlite
def test_what_happened_later_changes_the_judgement_and_no_answer(store, rehearsed):
    last = min(place for place, record in enumerate(RECORDS) if record["duplicate_of"] and place > 40)
    store(RECORDS[: last + 1])
    unmarked = RECORDS[last] | {"duplicate_of": None, "labels": ["later"], "comments": []}
    store([*RECORDS[:last], unmarked, *RECORDS[last + 1 : last + 5]], "other")

    known, other = rehearsed(last=last + 1 - 25).cases, rehearsed("other", last=last + 5 - 25).cases

    assert any(case.response == "duplicate" for case in known)
    assert [(case.comment, case.labels) for case in known] == [(c.comment, c.labels) for c in other[: len(known)]]
    assert (known[-1].had_answer, other[len(known) - 1].had_answer) == (True, False)


@on_sqlite
def test_the_repositorys_settings_count(store, rehearsed, workspace):
    store()
    usual, repo = rehearsed(labels={"comment_alone": "always"}), workspace.stored_repo(REPO)
    with workspace.database.writing() as db:
        labels.switch(db, repo, "area:cache", "off")

    tuned = rehearsed(paused=True, skip={"titles": ["*webp*"]}, labels={"deny": ["bug"], "comment_alone": False})

    assert {"bug", "area:cache"} <= {name for case in usual.cases for name in case.labels}
    assert not {"bug", "area:cache"} & {name for case in tuned.cases for name in case.labels}
    assert "labels" in {case.response for case in usual.cases} - {case.response for case in tuned.cases}
    assert {case.issue.number for case in tuned.cases if case.response == "skipped"} == {
        case.issue.number for case in usual.cases if "webp" in case.issue.title.lower()
    }
    reasons = {report.name: report.reason for report in tuned.labels_today}
    assert (reasons["bug"], reasons["area:cache"]) == ("on the deny list", "switched off in the dashboard")


@on_sqlite
def test_a_set_answer_is_counted_as_one(store, rehearsed, tmp_path):
    crash = 'Traceback (most recent call last):\n  File "zoo.py", line 3, in feed\nHungryLlamaError: no hay'
    store([*FEW, {"number": 900, "title": "Llama", "body": crash}])
    (tmp_path / "answers.yaml").write_text("- {type: HungryLlamaError, reply: Buy hay.}")

    (case,) = rehearsed(last=1, answers=str(tmp_path / "answers.yaml")).cases

    assert case.response == "answer"
    assert "Buy hay." in case.comment


@on_sqlite
def test_todays_labels_are_those_that_training_gives(store, rehearsed, workspace):
    store()
    repo = workspace.stored_repo(REPO)
    with workspace.database.reading() as db:
        model = train(repo.project, threads.everything(db, repo))

    assert tuple(rehearsed(last=1).labels_today) == model.labels.report(LabelPolicy())


# A connection that an earlier test left open may be collected at any time.
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_hostile_text_stays_text_and_the_page_loads_nothing(store, dejabug, tmp_path):
    attack = '</h3><script>alert(1)</script><img src="https://evil.test/x"> ![](https://evil.test/y) [/red]\x1b[2J'
    names = {"bug": "</svg><script>&", "area:cache": r"$\nosuch{$ 缓存", "area:audio": "音频" * 20}
    hostile = [
        record
        | {"title": f"{record['title']} {attack}", "url": "javascript:alert(1)"}
        | {"labels": [names.get(name, name) for name in record["labels"]]}
        for record in RECORDS
    ]
    store(hostile)

    printed = dejabug("evaluate", "--repo", REPO).stdout
    page = Page(tmp_path / "dejabug-report.html")

    assert "[/red]" in printed
    assert "\x1b" not in printed
    assert "</h3><script>alert(1)</script>" in page.text
    assert {names["bug"], names["area:cache"], "音频" * 6 + " …"} <= set(page.chart_text)
    assert not page.tags.keys() & {"script", "img", "image", "link", "iframe", "object"}
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))


def test_a_bare_tracker_with_no_labels_dates_or_links(store, dejabug):
    store([{"number": record["number"], "title": record["title"]} for record in RECORDS[:30]])

    printed = dejabug("evaluate", "--repo", REPO).stdout

    assert "the history can confirm few matches" in printed
    assert "No stored issue has a label" in printed
    assert "The issues have no dates" in printed


def test_every_issue_skipped(store, dejabug, tmp_path):
    store([record | {"author": "ci[bot]"} for record in FEW])

    assert "an answer on 0% (0 of 12)" in dejabug("evaluate", "--repo", REPO).stdout
    assert "Skipped by the settings" in Page(tmp_path / "dejabug-report.html").chart_text


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (29, (), "too little history to evaluate: it takes 30 issues"),
        (40, ("--last", 21), "--last can be 20 at most"),
        (40, ("--report", "missing/report.html"), "there is no folder missing"),
        (40, ("--repo", "nowhere"), "Nothing is stored for 'nowhere'"),
    ],
)
def test_clear_errors(store, dejabug, tmp_path, count, options, message):
    store(RECORDS[:count])

    assert message in dejabug("evaluate", "--repo", REPO, *options, status=1).stderr
    assert not list(tmp_path.rglob("*.html"))
