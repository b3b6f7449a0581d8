"""The commands that need no config and no network, and the JSON that scripts rely on."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bot.cli import main
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER

ANSWER_KEYS = {"number", "traces", "fingerprint", "labels", "duplicates", "fixes", "comment", "silence"}
ANSWER_KEYS |= {"changes", "version", "standing", "asks", "docs", "shortlist", "unsure_asks", "attachment"}


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def history(tmp_path):
    path = tmp_path / "history.jsonl"
    path.write_text("".join(record.model_dump_json() + "\n" for record in TRACKER), "utf-8")
    return path


def test_import_train_and_triage(environment, dejabug, history):
    report = f"{SOLVED_CRASH.title}\n\n{SOLVED_CRASH.body}"
    assert "148 new or changed" in dejabug("import", history, "--repo", "sample").stdout
    assert "; 0 new or changed" in dejabug("import", history, "--repo", "sample").stdout
    assert "dejabug train --repo sample" in dejabug("triage", "-", "--repo", "sample", input=report, status=1).stderr
    dejabug("train")

    (answer,) = json_lines(dejabug("triage", "-", "--repo", "sample", "--json", input=report))

    assert answer.keys() == ANSWER_KEYS
    assert answer["traces"][0]["type"] == "sqlite3.OperationalError"
    assert answer["labels"][0].keys() == {"name", "confidence", "shown"}
    assert answer["duplicates"][0] | {"confidence": 1} == {
        "repo": "sample", "number": ITS_ORIGINAL, "url": None, "confidence": 1, "verdict": "duplicate",
        "evidence": ["OperationalError", "list_shards", "index.py"], "evidence_in": ITS_ORIGINAL,
    }  # fmt: skip
    assert answer["fixes"][0] | {"confidence": 1} == {
        "repo": "sample", "number": ITS_ORIGINAL, "url": None, "comment": 1, "confidence": 1, "shown": True
    }  # fmt: skip
    assert ITS_FIX in answer["comment"]
    assert ITS_FIX in dejabug("triage", "-", "--repo", "sample", input=report).stdout


def test_a_bad_line_leaves_stored_data_unchanged(dejabug, history):
    bad = history.with_name("bad.jsonl")
    bad.write_text('{"number": 1, "title": "fine"}\n{"number": 2}\n')

    assert "bad.jsonl, line 2: 'title' is missing" in dejabug("import", history, bad, "--repo", "x", status=1).stderr
    assert "No issues are stored yet" in dejabug("train", status=1).stderr


def test_traces_and_fixes_need_no_model(dejabug, history, tmp_path):
    traces, fixes = (json_lines(dejabug(command, history, "--json")) for command in ("traces", "fixes"))
    position = [record.number for record in TRACKER].index(ITS_ORIGINAL)

    assert (
        [answer["number"] for answer in traces] == [answer["number"] for answer in fixes] == [r.number for r in TRACKER]
    )
    assert (
        traces[position]["fingerprint"]
        == json_lines(dejabug("traces", "-", "--json", input=SOLVED_CRASH.body))[0]["fingerprint"]
    )
    assert (fixes[position]["comment"], fixes[position]["shown"]) == (1, True)
    assert [answer["comment"] is None for answer in fixes] == [not record.comments for record in TRACKER]
    assert ITS_FIX in dejabug("fixes", history).stdout
    assert not (tmp_path / "home").exists()


def test_replay_answers_from_an_issue_on_and_stores_nothing(dejabug, history, tmp_path):
    answers = json_lines(dejabug("replay", history, "--from", TRACKER[-20].number, "--json"))

    assert [answer["number"] for answer in answers] == [record.number for record in TRACKER[-20:]]
    assert all(answer.keys() == ANSWER_KEYS for answer in answers)
    assert all(match["number"] < answer["number"] for answer in answers for match in answer["duplicates"])
    assert not (tmp_path / "home").exists()


def test_a_users_mistakes_get_a_message(dejabug, history, monkeypatch):
    dejabug("import", history, "--repo", "octo/widgets")

    assert "Did you mean 'triage'" in dejabug("traige", status=2).stderr
    assert "Did you mean 'octo/widgets'" in dejabug("train", "--repo", "octo/widget", status=1).stderr
    assert "has no issue 1" in dejabug("replay", history, "--from", 1, status=1).stderr
    assert "does not exist" in dejabug("traces", "nowhere.txt", status=2).stderr
    assert "dejabug init" in dejabug("sync", status=1).stderr
    monkeypatch.setenv("DEJABUG_HOME", str(history / "home"))
    assert "Not a directory" in dejabug("train", status=1).stderr


def test_a_console_that_cannot_show_chinese_gets_the_rest(tmp_path):
    (tmp_path / "report.txt").write_text("缓存 is full\nKeyError: 'size'", encoding="utf-8")

    result = CliRunner(charset="ascii").invoke(main, ["traces", str(tmp_path / "report.txt")], catch_exceptions=False)

    assert "?? is full" in result.output


def test_help_imports_no_command_and_no_library_of_theirs():
    listing = "import sys; from bot.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    assert "replay" in printed
    assert not {"bot.cli.commands", "numpy", "sqlalchemy", "flask", "pydantic"}.intersection(printed)
