"""action.yml and the example workflow, through actionlint and against the stand-in."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import yaml

from bot.base.clock import Clock
from bot.cli.demo.standin import Delivery
from tests.real_forges.runner import ACTION, CHECKOUT, Runner
from tests.support.forges import People, running_fake
from tests.support.github_app import FakeWorkflowGitHub
from tests.support.samples import ITS_ORIGINAL, OPEN_CRASH, OPEN_ORIGINAL, PATH, SOLVED_CRASH
from tests.support.servers import setting_or_skip

EXAMPLE = CHECKOUT / "examples" / "triage-workflow.yml"
# Version 1.7.12 is older than this key.
UNKNOWN_TO_ACTIONLINT = 'unexpected key "queue" for "concurrency"'


def test_actionlint_passes_the_example_and_the_actions_steps(tmp_path):
    actionlint = Path(setting_or_skip("DEJABUG_TEST_ACTIONLINT", "the actionlint program"))
    workflows = tmp_path / ".github" / "workflows"
    workflows.mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(CHECKOUT / "action.yml", tmp_path)
    shutil.copy(EXAMPLE, workflows)
    # It reads an action's description only where a workflow uses it locally, and its steps only as a workflow's.
    (workflows / "local.yml").write_text(re.sub(r"YOUR-ACCOUNT\S+", "./", EXAMPLE.read_text()))
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    trigger = {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}}
    (workflows / "steps.yml").write_text(yaml.safe_dump({"on": trigger, "jobs": {"steps": job}}))
    # It finds shellcheck on the path.
    variables = os.environ | {"PATH": f"{actionlint.parent}{os.pathsep}{os.environ['PATH']}"}

    run = subprocess.run(
        [actionlint, "-verbose", "-ignore", UNKNOWN_TO_ACTIONLINT],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
    )

    assert (run.returncode, run.stdout) == (0, "")
    assert "0 errors in 3 files" in run.stderr


def test_no_expression_is_put_into_a_shell():
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]

    assert scripts
    assert not any("${{" in script for script in scripts)


def test_waiting_runs_are_queued_and_other_actions_are_pinned_to_a_commit():
    used = [step["uses"] for step in ACTION["runs"]["steps"] if "uses" in step]

    assert yaml.safe_load(EXAMPLE.read_text())["jobs"]["triage"]["concurrency"]["queue"] == "max"
    assert {len(action.partition("@")[2]) for action in used} == {40}


def test_the_steps_install_comment_restore_the_cache_and_take_a_config(tmp_path, monkeypatch):
    setting_or_skip("DEJABUG_TEST_PIP_INSTALL", "a package index")
    monkeypatch.setenv("DATABASE_URL", "the project's own")
    with running_fake(FakeWorkflowGitHub, Clock(), monkeypatch) as forge:
        runner, people, events = Runner(tmp_path, forge), People(forge), []
        forge.on_change = events.append
        runner.run(Delivery({"X-GitHub-Event": "workflow_dispatch"}, b"{}"))
        (runner.workspace / "bot.py").write_text("raise SystemExit('the workflow ran a module of the project')")

        issue = people.open(SOLVED_CRASH, title=f'{SOLVED_CRASH.title} "; $(touch run-by-a-shell) `date`')
        runner.run(events[-1])
        (comment,) = forge.tracker.thread(issue.number)
        assert f"#{ITS_ORIGINAL}" in comment.body
        assert list(runner.workspace.iterdir()) == [runner.workspace / "bot.py"]

        config = {"forges": {"github": {"kind": "github"}}, "repos": {f"github:{PATH}": {"labels": {"apply": True}}}}
        (runner.workspace / "my settings.yml").write_text(yaml.safe_dump(config))
        later = people.open(OPEN_CRASH)
        forge.faults.requests.clear()
        runner.run(events[-1], config="my settings.yml")

    assert f"#{OPEN_ORIGINAL}" in forge.tracker.thread(later.number)[0].body
    assert "bug" in later.labels
    assert forge.faults.count("GET .*/issues$") == 1
