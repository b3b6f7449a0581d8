from pathlib import Path

import pytest

from bot.base.errors import UserError
from bot.config import load_config
from classifier.settings import Bars

GOOD = "forges:\n  github:\n    kind: github\nrepos:\n  github:octo/widgets:\n    mode: shadow\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "config.yaml")

    return load_text


def test_the_example_in_the_repository_works():
    assert load_config(Path(__file__).parents[2] / "config.yaml").repos


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(load, encoding):
    assert load("# 注释\r\n\r\n" + GOOD.replace("\n", "\r\n"), encoding) == load(GOOD)


def test_an_empty_section_means_the_defaults(load):
    assert load(GOOD.replace("mode: shadow", "labels:")).repo("github:octo/widgets").labels.precision == 0.8
    assert load(GOOD.replace("mode: shadow", "")).repo("github:octo/widgets").mode == "comment"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            GOOD.replace("mode:", "mdoe:"),
            "line 6: unknown setting 'repos.github:octo/widgets.mdoe'. Did you mean 'mode'",
        ),
        (GOOD + "    labels: {precison: 0.9}", "line 7: unknown setting .*precison'. Did you mean 'precision'"),
        (GOOD.replace("repos:", "repo:"), "line 4: unknown setting 'repo'. Did you mean 'repos'"),
        (GOOD.replace("shadow", "shadwo"), "line 6: .*mode' is 'shadwo'.*Did you mean 'shadow'"),
        (GOOD + "    labels: {precision: 80}", "line 7: .*precision' should be less than 1"),
        (GOOD + "    paused: maybe", "line 7: .*paused' should be a valid boolean"),
        (GOOD + "    skip: {authors: 3}", "line 7: .*authors' should be a list"),
        (GOOD + "    mode: comment", "line 7: 'mode' is already set on line 6"),
        (GOOD.replace("github:octo", "octo"), "line 5: .*should read FORGE:OWNER/NAME"),
        (GOOD.replace("github:octo", "githb:octo"), "forge 'githb'.*Did you mean 'github'"),
        (GOOD.replace("kind: github", "api_url: https://example.org"), "line 2: 'forges.github.kind' is missing"),
        (GOOD.replace("    mode", "\tmode"), "line 6: not valid YAML"),
        ("- a list", "should hold settings"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_mistake_is_named_with_its_line(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("line", "related", "model"),
    [
        ("related: 0", Bars().related, None),
        ("related: on", Bars().related, None),
        ("related: off", 1, None),
        ("related: 0.6", 0.6, None),
        ("semantic_model: Xenova/all-MiniLM-L6-v2", Bars().related, "Xenova/all-MiniLM-L6-v2"),
        ("semantic_model: off", Bars().related, "off"),
    ],
)
def test_the_settings_of_a_released_config_still_load(load, line, related, model):
    repo = load(f"{GOOD}    {line}").repo("github:octo/widgets")

    assert (repo.related, repo.semantic_model) == (related, model)


def test_a_pasted_token_is_refused_and_not_repeated(load):
    with pytest.raises(UserError, match="not the secret itself") as raised:
        load(GOOD.replace("kind: github", "kind: github\n    token_env: ghp_madeup123"))

    assert "madeup" not in str(raised.value)
