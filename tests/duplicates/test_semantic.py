"""The optional semantic view, with a real model from Hugging Face."""

import json
from dataclasses import replace

import pytest
import yaml

from bot.base.errors import UserError
from bot.models.encoder import load_encoder
from classifier.model import DEFAULTS, Model
from tests.support.trackers import SAMPLE, Tracker, report

MODEL = "Xenova/all-MiniLM-L6-v2"
ORIGINAL = report(1000, "Laptop overheats", "Fans spin loudly, battery drains.")
REWORDED = report(1001, "My notebook computer gets very hot", "Cooling is noisy; power runs out.")


@pytest.fixture(scope="module")
def settings():
    pytest.importorskip("onnxruntime", reason='needs the extra: pip install -e ".[semantic]"')
    return replace(DEFAULTS, encoder=load_encoder(MODEL))


@pytest.fixture(scope="module")
def tracker(settings):
    return Tracker([*SAMPLE, ORIGINAL], settings=settings)


def test_a_report_in_other_words_is_found_only_with_the_extra(tracker):
    assert ORIGINAL.number not in Tracker.sample(ORIGINAL).numbers(REWORDED)[:3]
    assert ORIGINAL.number in tracker.numbers(REWORDED)[:3]


def test_the_stored_model_keeps_its_embeddings_and_works_without_the_encoder(tracker, settings):
    def loaded(settings):
        return Tracker(tracker.issues.values(), settings=settings, model=Model.from_bytes(tracker.model.to_bytes()))

    assert ORIGINAL.number in loaded(settings).numbers(REWORDED)[:3]
    assert loaded(DEFAULTS).best(replace(ORIGINAL, number=1002, created_at=None)).issue.number == ORIGINAL.number


def test_the_config_switches_it_on(settings, dejabug, tmp_path):
    config = {"forges": {"github": {"kind": "github"}}, "repos": {"github:octo/widgets": {"semantic_model": MODEL}}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    history, new = (json.dumps({"number": i.number, "title": i.title, "body": i.body}) for i in (ORIGINAL, REWORDED))
    dejabug("import", "-", "--repo", "octo/widgets", input=history)
    dejabug("train")

    answer = json.loads(dejabug("triage", "-", "--repo", "octo/widgets", "--json", input=new).stdout)

    assert [match["number"] for match in answer["duplicates"]] == [ORIGINAL.number]


def test_a_folder_without_a_model_is_named(settings, tmp_path):
    with pytest.raises(UserError, match=r"must hold tokenizer\.json"):
        load_encoder(str(tmp_path))
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.onnx").write_text("not a network")
    with pytest.raises(UserError, match="cannot be read"):
        load_encoder(str(tmp_path))
