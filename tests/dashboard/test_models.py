"""Model versions, their figures, and rolling back."""

import re
import sys

import pytest

from bot.config import RepoConfig
from bot.models import retrain as training
from bot.store import issues, models, repos, trainings
from classifier.model import Model
from tests.support import samples
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite

pytestmark = on_github


@pytest.fixture
def train(bot, monkeypatch):
    """Trains at once, with the sample model as the result. `meanwhile` runs in the middle."""

    def run(meanwhile=lambda: None):
        model = Model.from_bytes(samples.trained_model())
        monkeypatch.setattr(training, "train", lambda *_, **__: (meanwhile(), model)[1])
        with bot.database.writing() as db:
            issues.mark_changed(db, bot.repo, [samples.ITS_ORIGINAL])
        return training.retrain(bot.database, bot.repo, RepoConfig(), bot.clock)

    return run


def live(bot):
    with bot.database.reading() as db:
        return models.live(db, bot.repo).version


def test_each_repository_numbers_its_own_models(bot, visitor, workspace, dejabug):
    for repo in (workspace.repo("another"), workspace.repo("another"), bot.repo):
        bot.install_sample_model(repo)

    assert re.findall(r"Model \d+", visitor.text("/models")) == ["Model 2", "Model 1"]
    assert dejabug("models").stdout.count("2 (live)") == 2
    assert "Model 1 of another" in dejabug("models", "rollback", 1, "--repo", "another").stdout
    assert live(bot) == 2


@on_sqlite
def test_a_rollback_returns_to_what_was_live_before_and_never_to_what_was_left(bot, dejabug):
    bot.start().install_sample_model(bot.repo)
    dejabug("models", "rollback")
    bot.install_sample_model(bot.repo)
    assert live(bot) == 3

    dejabug("models", "rollback")

    assert live(bot) == 1
    assert "no earlier model" in dejabug("models", "rollback", status=1).stderr


def test_a_rollback_during_a_training_stands(bot, visitor, train):
    train()

    outcome = train(meanwhile=lambda: visitor.post("/models/live", version=1))

    assert (live(bot), outcome.promoted) == (1, False)
    assert "a maintainer made model 1 live meanwhile" in visitor.text("/models")
    assert train().version == live(bot) == 4


@on_sqlite
def test_a_rollback_stands_against_a_queued_training_but_not_against_a_later_one(bot, visitor, train, clock):
    train()
    with bot.database.writing() as db:
        trainings.begin(db, bot.repo, "queued", "Waiting for a worker", clock.now())
    visitor.post("/models/live", version=1)
    assert not train().promoted

    visitor.post("/models/live", version=2)
    assert train().promoted


@on_sqlite
@pytest.mark.parametrize("target", [0.95, 0.65], ids=["stored", "worked out"])
def test_the_figures_are_those_of_the_labels_page_at_the_current_target(visitor, train, target):
    train()

    visitor.do("/labels/target", precision=target)

    right, shown = re.search(r"(\d+) right of (\d+) suggested", visitor.text("/labels")).groups()
    assert re.search(rf"at a target of {target:.0%} Label precision \S+ {right} of {shown},", visitor.text("/models"))


@on_sqlite
def test_the_schedule_is_given_in_words(bot, visitor):
    for schedule, words in (("nightly", "at 03:00, every day"), ("30 4 * * 1", "Monday"), ("@daily", "at 00:00.")):
        bot.start(retrain=schedule)
        assert words in visitor.text("/models")


@on_sqlite
def test_a_training_with_nothing_new_or_that_is_interrupted_says_so(bot, visitor, train):
    train()
    training.retrain(bot.database, bot.repo, RepoConfig(), bot.clock)
    assert "Nothing has changed since" in visitor.text("/models")

    with pytest.raises(SystemExit):
        train(meanwhile=sys.exit)

    assert "the live model is unchanged: it was interrupted" in visitor.text("/models")


@on_sqlite
def test_live_comments_are_judged_by_what_people_did_next(bot, visitor):
    assert "It has named no match yet" in visitor.text("/models")
    visitor.do("/models/bars", related=1, duplicate=1)
    crashes = (samples.SOLVED_CRASH, samples.OPEN_CRASH, samples.CHINESE_CRASH)
    right, wrong, _ = map(bot.file, crashes)

    bot.people.close(right, duplicate_of=samples.ITS_ORIGINAL, state_reason="duplicate")
    visitor.decide("reject", {"number": wrong.number})

    # Times, confirmed, contradicted, unknown, and the share of the settled ones that was right.
    assert "Called it a duplicate 3 1 1 1 50%" in visitor.text("/models")


@on_sqlite
def test_the_bars_count_from_the_next_answer_and_can_be_given_back_to_the_config(bot, visitor):
    assert "Saved" in visitor.do("/models/bars", related=100, duplicate=100)
    assert visitor.html("/models").count('value="100"') == 2
    issue = bot.file(samples.SOLVED_CRASH)
    assert f"#{samples.ITS_ORIGINAL}" not in (bot.said(issue) or "")
    assert visitor.post("/models/bars", related=0, duplicate="many").status_code == 400

    visitor.do("/models/bars", related=100, duplicate=100, reset="true")
    bot.people.comment(issue, MAINTAINER, "/dejabug retriage")
    bot.work()

    assert f"#{samples.ITS_ORIGINAL}" in bot.said(issue)
    assert "Use the config" not in visitor.text("/models")
    assert "set the bars for matches to 100% for related" in visitor.text("/activity")


@on_sqlite
def test_the_page_says_how_far_the_embeddings_are(bot, visitor):
    assert "Embeddings are switched off" in visitor.text("/models")
    bot.start({"semantic_model": "example/encoder"})
    assert f"0 of {len(samples.TRACKER)} issues and pull requests are embedded. The rest" in visitor.text("/models")

    with bot.database.writing() as db:
        repos.change(db, bot.repo, embedding_trouble="The model could not be downloaded.")

    assert "Matching goes by words alone. The model could not be downloaded." in visitor.text("/models")
