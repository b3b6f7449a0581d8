"""Each text is embedded once, behind a service that answers already, and the bot does without where it must."""

import os
import socket
import subprocess
import sys
from select import select as readable

import pytest
from sqlalchemy import select

from bot.cli.workspace import Workspace
from bot.models import encoder as loading
from bot.models.encoder import DEFAULT_MODEL, OnnxEncoder
from bot.store import tables
from bot.worker.schedules import start_up
from tests.dashboard.visitor import Visitor, new_token
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER, VAGUE
from tests.support.trackers import WordEncoder

pytestmark = on_github
HOT_LAPTOP = {"title": "Laptop overheats", "body": "Fans spin loudly, battery drains."}
IN_OTHER_WORDS = "notebook hot cooling noisy"


@pytest.fixture
def embedded(monkeypatch):
    """Switches a made-up model on, in this process only, and gives the texts that it has embedded."""
    words = WordEncoder(notebook="laptop", hot="overheats", cooling="fans", noisy="loudly")
    monkeypatch.setattr(OnnxEncoder, "_encode", lambda _, text: words.encode([text])[0])
    monkeypatch.setitem(loading._loaded, words.name, OnnxEncoder(words.name, None, None))
    monkeypatch.setenv("DEJABUG_SEMANTIC_MODEL", words.name)
    return words.seen


def stored(bot):
    """The id of each vector by its number, in the order in which they were stored."""
    with bot.database.reading() as db:
        return dict(db.execute(select(*tables.embeddings.c["number", "id"]).order_by("id")).all())


def finds(bot, issue, text=IN_OTHER_WORDS):
    return issue.number in [it.listed.number for it in bot.context.triager.search(bot.repo, text)[:3]]


def models_page(bot):
    visitor = Visitor(bot)
    visitor.sign_in(new_token(bot))
    return visitor.text("/models")


def test_the_service_answers_first_and_takes_up_the_embeddings_as_they_come_newest_first(bot, dejabug, embedded):
    assert ITS_FIX in bot.start().said(bot.file(SOLVED_CRASH))
    issue = bot.file(VAGUE, **HOT_LAPTOP)
    assert (embedded, finds(bot, issue)) == ([], False)

    assert f"Embedded {len(TRACKER) + 2} texts" in dejabug("embed", "--repo", REPO).stdout

    assert list(stored(bot)) == sorted(bot.forge.tracker.issues, reverse=True)
    assert finds(bot, issue)
    assert f"{len(TRACKER) + 2} of {len(TRACKER) + 2} issues and pull requests are embedded" in models_page(bot)


@on_sqlite
@pytest.mark.slow
def test_each_text_is_embedded_once_across_trainings_and_restarts(bot, dejabug, embedded):
    bot.start()
    dejabug("train")
    issue = bot.file(VAGUE, **HOT_LAPTOP)
    bot.people.label(issue, "bug")
    bot.work()
    before = stored(bot)

    dejabug("train")
    dejabug("train", "--force")
    start_up(bot.start().context)
    bot.work()

    assert "Embedded 0 texts" in dejabug("embed", "--repo", REPO).stdout
    assert len(embedded) == len(before) == len(TRACKER) + 1
    assert stored(bot) == before
    assert finds(bot, issue)


def test_an_edit_is_embedded_anew_and_a_deletion_is_purged(bot, forge, dejabug, embedded):
    bot.start()
    dejabug("embed", "--repo", REPO)
    issue = bot.file(VAGUE, title="Printer jams", body="Paper crumples inside.")
    change = bot.people.propose(issue.number + 1, "Unjam the printer", "")
    bot.work()
    dejabug("embed", "--repo", REPO)
    before = stored(bot)
    assert {issue.number, change.number} <= before.keys()

    bot.people.edit(issue, **HOT_LAPTOP)
    bot.work()

    assert [number for number, its in stored(bot).items() if before[number] != its] == [issue.number]
    assert finds(bot.start(), issue)
    assert sum(text.startswith("Laptop") for text in embedded) == 1

    for gone in (issue, forge.tracker.issues[ITS_ORIGINAL]):
        bot.people.delete(gone)
    del forge.tracker.changes[change.number]
    bot.work()
    dejabug("sync", "--full")

    assert before.keys() - stored(bot).keys() == {issue.number, ITS_ORIGINAL, change.number}
    assert not finds(bot, issue)


@on_sqlite
def test_triage_ask_and_search_store_nothing(bot, dejabug, embedded):
    bot.start()
    dejabug("embed", "--repo", REPO)
    before = stored(bot)

    for command in ("triage", "ask", "search"):
        dejabug(command, "-", "--repo", REPO, input=f"Words typed into {command}")
    bot.context.triager.ask(bot.repo, "Words typed into a preview")
    issue = bot.file(VAGUE)

    assert sum(text.startswith("Words typed") for text in embedded) == 4
    assert stored(bot).keys() - before.keys() == {issue.number}


@on_sqlite
def test_off_switches_it_off_unless_a_repository_names_a_model(bot, dejabug, embedded, monkeypatch):
    name = os.environ["DEJABUG_SEMANTIC_MODEL"]
    monkeypatch.setenv("DEJABUG_SEMANTIC_MODEL", "off")
    bot.start({"semantic_model": name})
    dejabug("embed", "--repo", REPO)
    issue = bot.file(VAGUE, **HOT_LAPTOP)
    assert finds(bot, issue)
    embedded.clear()

    # YAML reads a bare `off` as false.
    for variable, setting in (("off", None), (name, False)):
        monkeypatch.setenv("DEJABUG_SEMANTIC_MODEL", variable)
        bot.start({"semantic_model": setting}).file(SOLVED_CRASH)
        assert not finds(bot, issue)
        assert "switched off" in dejabug("embed", "--repo", REPO, status=1).stderr

    assert embedded == []
    assert "Embeddings are switched off" in models_page(bot)


@on_sqlite
def test_a_folder_that_holds_no_model_is_explained(bot, dejabug, tmp_path):
    for folder, cause in ((tmp_path, "it must hold tokenizer.json"), (tmp_path / "typo", "there is no such folder")):
        bot.start({"semantic_model": str(folder)})
        assert cause in dejabug("embed", "--repo", REPO, status=1).stderr


@on_sqlite
@pytest.mark.slow
def test_where_the_hub_never_answers_the_bot_works_and_says_how_to_supply_a_folder(bot, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1")
        for variable in ("DEJABUG_SEMANTIC_MODEL", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(variable, raising=False)
        start_up(bot.start().context)
        issue = bot.file(SOLVED_CRASH)
        doctor = subprocess.run([sys.executable, "-m", "bot", "doctor"], capture_output=True, text=True, check=False)

        asked = []
        while readable([hub], [], [], 0)[0]:
            with hub.accept()[0] as connection:
                asked.append(connection.recv(200))

    # Once by the job, and once by the doctor.
    assert sum(b"tokenizer.json" in request for request in asked) == 2, asked
    assert ITS_FIX in bot.said(issue)
    for said in (" ".join(doctor.stdout.split()), models_page(bot)):
        assert f"Matching goes by words alone. The embedding model {DEFAULT_MODEL} could not be loaded" in said
        assert "into a folder, and set DEJABUG_SEMANTIC_MODEL to that folder" in said


@on_sqlite
@pytest.mark.slow
def test_the_job_fills_in_the_real_models_embeddings_and_posts_nothing_on_old_issues(bot, forge, monkeypatch):
    monkeypatch.delenv("DEJABUG_SEMANTIC_MODEL")
    if trouble := loading.why_unavailable(Workspace().config.repo(REPO)):
        pytest.skip(f"needs the default embedding model: {trouble}")
    issue = bot.start().file(VAGUE, **HOT_LAPTOP)
    comments = len(forge.tracker.comments)

    start_up(bot.context)
    bot.work()

    assert stored(bot).keys() >= forge.tracker.issues.keys()
    assert finds(bot, issue, "My notebook computer gets very hot, and its cooling is noisy")
    assert len(forge.tracker.comments) == comments
