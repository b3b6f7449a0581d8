"""The Dockerfile's steps and the Procfile's lines. CI has no image builder, so the steps are run in a clean folder."""

import json
import os
import re
import subprocess
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from bot.base.clock import Clock
from tests.real_forges.runner import CHECKOUT, copy_source, make_venv_with_pins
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


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """A folder for the image's root, with a virtual environment for its Python. Only useradd is left out."""
    setting_or_skip("DEJABUG_TEST_PIP_INSTALL", "a package index")
    root = tmp_path_factory.mktemp("image")
    make_venv_with_pins(root / "python")
    variables = os.environ | {"PATH": f"{root}/python/bin:{os.defpath}", "PIP_COMPILE": "0", "PIP_QUIET": "1"}
    sent = re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.M)
    for verb, rest in steps(root, "COPY", "RUN"):
        if verb == "COPY":
            source, target = rest.split()
            Path(target).mkdir(exist_ok=True)
            subprocess.run(["cp", "-r", *(sent if source == "." else [source]), target], cwd=CHECKOUT, check=True)
        else:
            command = re.sub(r"useradd [^&]*&& | -o dejabug", "", rest)
            subprocess.run(command, shell=True, cwd=root, env=variables, check=True)
    return root


def steps(root, *verbs):
    text = re.sub(r"(?<=[ =])/(?=source|state|config)", f"{root}/", (CHECKOUT / "Dockerfile").read_text())
    return re.findall(rf"^({'|'.join(verbs)}) (.+)", text, re.M)


def test_the_image_and_the_buildpack_install_every_extra():
    extras = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    installed = re.search(r"'\.\[(.+)\]'", (CHECKOUT / "bin/post_compile").read_text())[1].split(",")

    assert extras.keys() - {"dev"} == set(installed)


def test_the_images_command_offers_the_set_up_page_and_has_the_extras(image):
    variables = dict(pair.split("=") for _, rest in steps(image, "ENV") for pair in rest.split())
    command = [word for _, rest in steps(image, "ENTRYPOINT", "CMD") for word in json.loads(rest)]
    command = [{"0.0.0.0": "127.0.0.1", "8000": "0"}.get(word, word) for word in command]
    options = {"env": variables | {"PATH": f"{image}/python/bin", "no_proxy": "127.0.0.1"}, "cwd": image}

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as service:
        try:
            url, token = re.search(
                r"(http\S+)/sign-in#token=(\w+)", service.stdout.readline() + service.stdout.readline()
            ).groups()
            page = requests.get(url, headers={"Authorization": f"Bearer {token}"}, timeout=60)
            script = requests.get(
                f"{url}/static/setup/setup.js", headers={"Authorization": f"Bearer {token}"}, timeout=60
            )
        finally:
            service.terminate()

    assert ("Connect a repository" in page.text, script.ok, service.returncode) == (True, True, 0)
    installed = {folder.name.partition("-")[0] for folder in image.glob("python/lib/*/site-packages/*.dist-info")}
    # The other OpenCV needs libraries that the slim image lacks.
    assert {"slack_bolt", "lark_oapi", "mcp", "rapidocr", "opencv_python_headless"} <= installed


@pytest.mark.parametrize("environment", ["postgresql"], indirect=True)
def test_release_web_and_worker_start(image, environment, tmp_path, monkeypatch):
    """The buildpack installs what the image does, and runs the lines in a copy of the source."""
    app, venv, port = tmp_path / "app", image / "python", free_port()
    app.mkdir()
    copy_source(app)
    monkeypatch.delenv("PYTHONPATH", raising=False)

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
