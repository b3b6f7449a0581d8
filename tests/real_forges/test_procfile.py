"""The Procfile's lines, in what Heroku's buildpack installs: requirements.txt, and not dejabug itself."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
import requests

from bot.base.clock import Clock
from tests.real_forges.runner import CHECKOUT, copy_source
from tests.support.bot import write_config
from tests.support.forges import FAKES, running_fake
from tests.support.process import free_port, wait_for
from tests.support.servers import setting_or_skip

LINES = dict(line.split(": ", 1) for line in (CHECKOUT / "Procfile").read_text().splitlines())


def test_the_buildpack_is_told_a_python_that_the_project_supports():
    assert (
        f'requires-python = ">={(CHECKOUT / ".python-version").read_text().strip()}"'
        in (CHECKOUT / "pyproject.toml").read_text()
    )


@pytest.mark.parametrize("environment", ["postgresql"], indirect=True)
def test_release_web_and_worker_start(environment, tmp_path, monkeypatch):
    setting_or_skip("DEJABUG_TEST_PIP_INSTALL", "a package index")
    app, venv, port = tmp_path / "app", tmp_path / "venv", free_port()
    app.mkdir()
    copy_source(app)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", "--no-compile", "-r", app / "requirements.txt"], check=True)

    def start(name):
        variables = os.environ | {"PATH": str(venv / "bin"), "PORT": str(port)}
        line = LINES[name].replace("0.0.0.0", "127.0.0.1")
        log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
        process = subprocess.Popen(["/bin/sh", "-c", f"exec {line}"], cwd=app, env=variables, stderr=log)
        stack.callback(process.wait)
        stack.callback(process.kill)
        return process

    with running_fake(FAKES["github"], Clock(), monkeypatch) as forge, ExitStack() as stack:
        write_config(environment, forge)
        assert start("release").wait() == 0
        dynos = [start("web"), start("worker")]
        wait_for(lambda: "Webhooks from" in (tmp_path / "web.log").read_text(), 240)
        wait_for(lambda: "Taking jobs" in (tmp_path / "worker.log").read_text(), 240)

        assert requests.get(f"http://127.0.0.1:{port}/healthz", timeout=30).ok
        for dyno in dynos:
            dyno.terminate()
        assert [dyno.wait(60) for dyno in dynos] == [0, 0]
