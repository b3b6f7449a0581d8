"""Embeddings beside TF-IDF: with a made-up encoder, and once with the real model."""

import json
from dataclasses import replace

import pytest

from bot.config import RepoConfig
from bot.models.encoder import DEFAULT_MODEL, encoder_for, why_unavailable
from classifier.model import Model
from tests.support.trackers import SAMPLE, Tracker, WordEncoder, report, said

ORIGINAL = report(1000, "Laptop overheats", "Fans spin loudly, battery drains.")
REWORDED = report(1001, "My notebook computer gets very hot", "Cooling is noisy; power runs out.")
SYNONYMS = {"notebook": "laptop", "hot": "overheats", "cooling": "fans", "noisy": "loudly", "power": "battery"}
HISTORY = [*SAMPLE[:30], ORIGINAL]


@pytest.fixture
def encoder():
    return WordEncoder(**SYNONYMS)


def test_a_report_or_a_question_in_other_words_is_found_only_with_embeddings(encoder):
    tracker = Tracker(HISTORY, encoder=encoder)

    assert ORIGINAL.number not in Tracker(HISTORY).numbers(REWORDED)
    assert ORIGINAL.number in tracker.numbers(REWORDED)[:3]
    assert ORIGINAL.number in [it.issue.number for it in tracker.ask("notebook hot, cooling noisy").matches[:3]]


def test_each_text_is_embedded_once_until_it_changes(encoder):
    tracker = Tracker(HISTORY, encoder=encoder)

    tracker.add(replace(ORIGINAL, labels=("bug",), comments=(said("maintainer", "Thanks for the report."),)))
    tracker.answer(ORIGINAL)
    assert len(encoder.seen) == len(HISTORY)

    tracker.add(replace(ORIGINAL, title="Tablet overheats"))
    assert [text.split()[0] for text in encoder.seen[len(HISTORY) :]] == ["Tablet"]


def test_kept_embeddings_are_used_again_but_not_that_of_an_edited_text(encoder):
    plain = Tracker(HISTORY)
    stored = plain.model.to_bytes()
    kept = [it for batch in plain.model.embed(HISTORY, replace(plain.settings, encoder=encoder)) for it in batch]
    loaded = Tracker(HISTORY, model=Model.from_bytes(stored))
    loaded.add(replace(HISTORY[3], title="Edited"))
    loaded.add(REWORDED)

    loaded.model.put_embeddings(kept)

    assert loaded.model.issues.unembedded() == [REWORDED.number, HISTORY[3].number]


@pytest.mark.parametrize("embedded", [0, 2])
def test_while_embeddings_are_being_filled_in_it_answers_as_without_them(encoder, embedded):
    plain, filling = Tracker(HISTORY), Tracker(HISTORY)
    filling.settings = replace(filling.settings, encoder=encoder)
    list(filling.model.embed(HISTORY[:embedded], filling.settings))
    again = replace(ORIGINAL, number=1002, created_at=None, author="user-2")

    assert filling.answer(again) == plain.answer(again)


def test_an_embedded_model_answers_without_its_encoder(encoder):
    tracker = Tracker(HISTORY, model=Tracker(HISTORY, encoder=encoder).model)

    assert tracker.best(replace(ORIGINAL, number=1002, created_at=None)).issue.number == ORIGINAL.number


def test_they_are_on_by_default_and_the_real_model_finds_other_words(dejabug, monkeypatch):
    monkeypatch.delenv("DEJABUG_SEMANTIC_MODEL")
    if reason := why_unavailable(RepoConfig()):
        pytest.skip(f"needs to download {DEFAULT_MODEL}: {reason}")
    *history, new = (json.dumps({"number": i.number, "title": i.title, "body": i.body}) for i in (*HISTORY, REWORDED))
    dejabug("import", "-", "--repo", "octo/widgets", input="\n".join(history))
    dejabug("train")

    def found():
        answer = json.loads(dejabug("triage", "-", "--repo", "octo/widgets", "--json", input=new).stdout)
        return [match["number"] for match in answer["duplicates"]]

    assert ORIGINAL.number in found()[:3]
    monkeypatch.setenv("DEJABUG_SEMANTIC_MODEL", "off")
    assert ORIGINAL.number not in found()


@pytest.mark.parametrize(
    "files", [{}, {"tokenizer.json": "{}", "model.onnx": "not a network"}], ids=["empty", "broken"]
)
def test_a_folder_without_a_model_is_named_and_the_bot_does_without(files, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    config = RepoConfig(semantic_model=str(tmp_path))

    assert encoder_for(config) is None
    assert f"{tmp_path} could not be loaded" in why_unavailable(config)
    assert "set DEJABUG_SEMANTIC_MODEL to that folder" in why_unavailable(config)
