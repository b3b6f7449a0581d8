"""Retraining cannot make things worse."""

import random
import subprocess
from datetime import timedelta

import pytest

from bot.config import RepoConfig
from bot.models import retrain as training
from bot.models.cache import ModelCache
from bot.models.orders import request_training
from bot.store import models, trainings
from bot.sync.file_import import import_issues
from bot.worker.schedules import schedules, sweep
from classifier.settings import no_progress
from classifier.traces import read
from tests.support.bot import REPO, write_config
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER


def relabel(workspace, labels_of):
    records = [record.model_copy(update={"labels": labels_of(record)}) for record in TRACKER]
    import_issues(workspace.database, workspace.repo("sample"), records, no_progress)


def live(workspace):
    with workspace.database.reading() as db:
        return models.live(db, workspace.repo("sample")).version


def test_a_clearly_worse_candidate_stays_out_unless_forced_and_can_be_rolled_back(workspace, dejabug):
    relabel(workspace, lambda record: record.labels)
    assert "Promoted" in dejabug("train").stdout
    names, shuffler = sorted({name for record in TRACKER for name in record.labels or ()}), random.Random(0)
    relabel(workspace, lambda record: [shuffler.choice(names)])

    assert "Not promoted: it is clearly worse" in dejabug("train").stdout
    assert live(workspace) == 1
    assert "Promoted by force" in dejabug("train", "--force").stdout
    assert "3 (live)" in dejabug("models").stdout
    assert "Model 1 of sample" in dejabug("models", "rollback").stdout
    assert live(workspace) == 1
    assert "has no model 77" in dejabug("models", "rollback", 77, status=1).stderr


@on_sqlite
def test_renaming_every_label_is_not_worse(workspace, dejabug):
    relabel(workspace, lambda record: record.labels)
    dejabug("train")
    relabel(workspace, lambda record: [f"{name}s" if name != "duplicate" else name for name in record.labels or ()])

    assert "Promoted: it is not clearly worse" in dejabug("train").stdout


@on_sqlite
def test_a_failed_training_leaves_the_live_model_and_says_so(workspace, clock, monkeypatch):
    relabel(workspace, lambda record: record.labels)
    arguments = (workspace.database, workspace.repo("sample"), RepoConfig(), clock)
    training.retrain(*arguments)

    def run_out_of_memory(*_, **__):
        raise MemoryError

    monkeypatch.setattr(training, "train", run_out_of_memory)
    with pytest.raises(MemoryError):
        training.retrain(*arguments, force=True)

    assert live(workspace) == 1
    with workspace.database.reading() as db:
        assert "it ran out of memory" in trainings.latest(db, workspace.repo("sample")).message


@on_sqlite
@on_github
def test_the_schedule_trains_once_and_the_service_picks_the_model_up(bot, clock):
    bot.start(retrain="nightly").file(SOLVED_CRASH)
    with bot.context.triager.model(bot.repo.name) as model:
        before = model

    schedules(bot.context)["retrain"].run()
    sweep(bot.context)
    bot.fire("retrain")
    bot.fire("sweep")

    with bot.database.reading() as db:
        assert len(models.versions(db, bot.repo)) == 2
    with bot.context.triager.model(bot.repo.name) as model:
        assert model is not before


@on_sqlite
@on_github
def test_idle_models_are_let_go_at_the_memory_limit(bot, workspace, monkeypatch):
    first, second = bot.start(model_memory_mb=1).repo, workspace.repo("another")
    bot.install_sample_model(second)
    monkeypatch.setattr("bot.models.cache.MEMORY_PER_STORED_BYTE", 100)
    loaded = ModelCache(bot.database, bot.context.config)

    for repo in (first, second, first):
        with loaded.locked([repo]) as (model,):
            assert model
    assert len(loaded) == 1


@on_sqlite
def test_losing_every_label_is_clearly_worse(workspace, dejabug):
    relabel(workspace, lambda record: record.labels)
    dejabug("train")
    relabel(workspace, lambda record: [])

    assert "Not promoted" in dejabug("train").stdout


@on_sqlite
@on_github
def test_the_service_trains_to_the_settings_that_it_started_with(bot, forge):
    bot.start({"frames": {"tool": ["*/our_profiler/*"]}, "labels": {"deny": ["问题"]}})
    write_config(bot.environment, forge, {"frames": {"library": ["*/vendor/*"]}})

    request_training(bot.context.database, bot.context.queue, bot.repo, bot.context.clock.now())
    bot.work()

    assert training.usable_model(bot.database, bot.repo, bot.context.config.repo(bot.repo.name)).id == 2


@on_sqlite
@on_github
def test_a_killed_training_leaves_the_live_model_and_says_so(bot, monkeypatch):
    class KilledAtOnce(subprocess.Popen):
        def communicate(self, **options):
            self.kill()
            return super().communicate(**options)

    bot.start()
    monkeypatch.setattr(subprocess, "Popen", KilledAtOnce)
    request_training(bot.context.database, bot.context.queue, bot.repo, bot.context.clock.now())
    bot.work()

    with bot.database.reading() as db:
        assert "was killed" in trainings.latest(db, bot.repo).message
    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))


@on_sqlite
def test_with_nothing_new_no_model_is_stored_and_one_edit_reads_one_issue(workspace, dejabug, monkeypatch, tmp_path):
    def store(records):
        (tmp_path / "issues.jsonl").write_text("\n".join(record.model_dump_json() for record in records))
        dejabug("import", tmp_path / "issues.jsonl", "--repo", REPO)

    store(TRACKER)
    dejabug("train")
    assert "Nothing has changed" in dejabug("train").stdout
    store([TRACKER[0].model_copy(update={"title": "Another title"})])
    titles = []
    monkeypatch.setattr("classifier.report.report.read", lambda *given: titles.extend(given[2:]) or read(*given))

    assert "Trained model 2" in dejabug("train").stdout
    assert titles == ["Another title"]
    assert "Trained model 3" in dejabug("train", "--force").stdout
    assert len(titles) > len(TRACKER)


@on_sqlite
@on_github
def test_a_new_issue_is_answered_while_a_long_history_is_still_syncing(bot, forge, dejabug, monkeypatch):
    monkeypatch.setattr("bot.forges.github.client.PAGE_SIZE", 10)
    monkeypatch.setattr("bot.worker.sync_repo.SLOW_AFTER", timedelta(0))
    original = forge.tracker.issues[ITS_ORIGINAL]
    for post in (original, *forge.tracker.thread(ITS_ORIGINAL)):
        post.updated_at = forge.tracker.now()
    monkeypatch.setattr("bot.sync.history.NEWEST_WINDOWS", [timedelta(days=1)])
    forge.faults.fail(r"GET /repositories/.*", 403, times=99)

    issue = bot.start(trained=False).file(SOLVED_CRASH)

    assert bot.repo.synced_at is None
    assert ITS_FIX in bot.said(issue)
    forge.faults.clear()
    bot.sync()
    assert "no model to compare it with" in dejabug("train").stdout
