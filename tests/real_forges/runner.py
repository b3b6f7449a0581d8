"""Runs action.yml as GitHub's runner would. Its shell steps are run as written; GitHub's own actions are acted out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).parents[2]
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
# ${{ inputs.token }}
EXPRESSION = re.compile(r"\$\{\{ (\S+) \}\}")
SOURCE = ("bot", "classifier", "data", "requirements.txt")
# always() && github.event_name != 'issues'
EXCLUDED_EVENT = re.compile(r"github\.event_name != '(\w+)'")
READ_ONLY_CACHE = ("issues", "issue_comment")


def copy_source(folder):
    for name in SOURCE:
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy)(CHECKOUT / name, folder / name)


def make_venv_with_pins(folder):
    """uv fills it from its cache in seconds. A step that installs requirements.txt then finds the work done."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = ["pip", "install", "--quiet", "--no-deps", "--python", folder, "-r", CHECKOUT / "requirements.txt"]
    subprocess.run([sys.executable, "-m", "uv", *install], check=True)


class Runner:
    def __init__(self, folder, forge):
        self.folder, self.forge, self.caches = folder, forge, []
        self.temp, self.workspace, self.action = folder / "temp", folder / "work space", folder / "action"
        for made in (self.temp, self.workspace, self.action):
            made.mkdir()
        copy_source(self.action)
        make_venv_with_pins(self.temp / "dejabug-venv")
        self._runs = 0

    def run(self, event, **inputs):
        self._runs += 1
        (self.folder / "event.json").write_bytes(event.body)
        values = {
            "github.token": self.forge.token,
            "github.run_id": self._runs,
            "github.run_attempt": 1,
            "runner.temp": self.temp,
            "steps.python.outputs.python-path": sys.executable,
        }
        for name, declared in ACTION["inputs"].items():
            values[f"inputs.{name}"] = inputs.get(name) or _filled(declared["default"], values)
        event_name = event.headers["X-GitHub-Event"]
        # Each job starts on a new machine.
        shutil.rmtree(self.temp / "dejabug-state", ignore_errors=True)
        for step in ACTION["runs"]["steps"]:
            if event_name in EXCLUDED_EVENT.findall(step.get("if", "")):
                continue
            given = {key: _filled(value, values) for key, value in (step.get("env") or step.get("with")).items()}
            if "uses" in step:
                self._act_out(step["uses"].partition("@")[0], given, event_name)
            # Installing takes long, and is the same each time.
            elif self._runs == 1 or not step["name"].startswith("Install"):
                variables = os.environ | self._variables(event) | given
                shell = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
                subprocess.run(shell, env=variables, cwd=self.workspace, check=True)

    def _variables(self, event):
        return {
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_API_URL": self.forge.api_url,
            "GITHUB_REPOSITORY": self.forge.tracker.path,
            "GITHUB_EVENT_NAME": event.headers["X-GitHub-Event"],
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
        }

    def _act_out(self, action, given, event_name):
        if action == "actions/cache/save":
            assert given["key"] not in self.caches
            assert event_name not in READ_ONLY_CACHE
            shutil.move(given["path"], self.folder / given["key"])
            self.caches.append(given["key"])
        elif action == "actions/cache/restore":
            if usable := [key for key in self.caches if key.startswith(given["restore-keys"])]:
                shutil.copytree(self.folder / usable[-1], given["path"])
        else:
            assert action == "actions/setup-python"


def _filled(text, values):
    return EXPRESSION.sub(lambda found: str(values[found[1]]), str(text))
