from dataclasses import replace
from pathlib import Path

import pytest

from bot.base.errors import UserError
from bot.comment import Composer
from bot.comment.language import language_of
from bot.config import Config, RepoConfig
from classifier.answer import Answer, Match
from classifier.fixes.model import Fix, FixedIn, Standing
from classifier.issues import Issue
from classifier.matching.evidence import Evidence
from classifier.traces import Reading
from tests.support.trackers import read_report

REPO = "github:octo/widgets"
SNAPSHOTS = Path(__file__).parent / "snapshots"
NEW = Issue(900, "It stops when I resize a picture that has no size")
ORIGINAL = Issue(
    412,
    "Crash in *resize*, cc @user-1",
    state="closed",
    url="https://github.com/octo/widgets/issues/412",
)
DUPLICATE = Match(
    REPO, ORIGINAL, 0.9, "duplicate", Evidence(True, "KeyError", "resize", "/home/u/widgets/ops.py"), times_reported=3
)
RELATED = Match("gitcode:octo/core", Issue(388, "Slow resize"), 0.3, "related", Evidence(words=("resize", "lanczos")))
FIX = Fix("thread", REPO, 0.8, 412, url=f"{ORIGINAL.url}#issuecomment-5", confirmed_by="reporter")
FIX = replace(FIX, text="Pin it:\n```\npip install w==1.0\n```")
LABELS = ("area:ops", "bug")
FIXED_IN = (FixedIn("version", "2.4"), FixedIn("pull", "420"))


def answer(matches=(), advice=None, labels=(), standing=None):
    return Answer(Reading(), matches=matches, advice=advice, named_labels=labels, standing=standing)


def compose(found, issue=NEW, **settings):
    return Composer(REPO, RepoConfig.model_validate(settings)).compose(issue, found)


def without_footer(comment):
    return comment and comment.rpartition("\n\n<sub>")[0]


CASES = {
    "everything": answer((DUPLICATE, RELATED), FIX, LABELS, Standing("closed")),
    "open": answer((replace(DUPLICATE, issue=replace(ORIGINAL, state="open")),), standing=Standing("open")),
    "fixed": answer((DUPLICATE,), standing=Standing("fixed", FIXED_IN)),
    "outdated": answer((DUPLICATE,), standing=Standing("outdated", FIXED_IN, "2.3")),
    "regression": answer((DUPLICATE,), standing=Standing("regression", FIXED_IN, "2.5")),
    "declined": answer(
        (DUPLICATE,),
        replace(FIX, text="It is meant.", is_explanation=True),
        standing=Standing("closed", is_declined=True),
    ),
    "a stranger's advice": answer((DUPLICATE,), replace(FIX, text="Go back to 2.2.", confirmed_by=None)),
    "a stranger's command": answer((DUPLICATE,), replace(FIX, text="", confirmed_by=None)),
    "related": answer((replace(DUPLICATE, verdict="related"), RELATED), FIX),
    "evidence in another report": answer(
        (replace(DUPLICATE, evidence=Evidence(words=("lanczos",)), evidence_in=RELATED.issue),)
    ),
    "across languages": answer(
        (replace(RELATED, evidence=Evidence(translations=(("缩放", "resize"), ("慢", "slow")))),)
    ),
    "labels alone": answer(labels=LABELS),
}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_comments_read_as_in_the_snapshot(language):
    text = "".join(f"<!-- {name} -->\n{compose(found, language=language)}\n\n" for name, found in CASES.items())

    assert text == (SNAPSHOTS / f"{language}.md").read_text("utf-8")


def test_a_fix_too_long_to_post_is_linked_and_not_cut():
    long = replace(FIX, text="```\n" + "line\n" * 5000 + "```")

    assert without_footer(compose(answer((DUPLICATE,), long))).endswith("is too long to quote here.")


def test_a_repository_can_bring_its_own_template(tmp_path):
    (tmp_path / "en.md.j2").write_text("{% if duplicate %}Seen in {{ duplicate.reference }}{% endif %}")
    assert compose(CASES["fixed"], templates=tmp_path).startswith("Seen in [#412]")
    assert "同一个崩溃" in compose(CASES["fixed"], templates=tmp_path, language="zh")

    (tmp_path / "en.md.j2").write_text("\n{% if %}")
    with pytest.raises(UserError, match=r"en\.md\.j2 .*line 2"):
        Composer(REPO, RepoConfig(templates=tmp_path))


@pytest.mark.parametrize(
    ("title", "body", "language"),
    [
        ("训练时报错 KeyError", "```\nthe quick brown fox jumps over the lazy dog again\n```", "zh"),
        ("KeyError: 'id'", "运行 load 的时候报错，请问怎么解决", "zh"),
        ("Cannot open 数据.csv from the command line", "It fails when the name of the file is in Chinese.", "en"),
        ("It stops", "### 请描述你的问题 Describe the bug\n\nIt stops when I start it.", "en"),
        ("画像の読込失敗", "", "en"),
        ("起動するとエラーになります", "設定を確認しました", "en"),
    ],
)
def test_the_reporters_language(title, body, language):
    assert language_of(title, body) == language


@pytest.mark.parametrize(
    "typo",
    [
        "{% if duplicate %}{{ duplicate.refrence }}{% endif %}",
        "{% for match in related %}{{ match.titel }}{% endfor %}",
        "{% if fix %}{{ fix.qoute }}{% endif %}",
        "{% if standing and standing.kind == 'outdated' %}{{ standing.version }}{% endif %}",
        "{% if confirmed %}{{ '%d' % duplicate.title }}{% endif %}",
    ],
)
def test_a_typo_in_any_branch_of_a_template_is_found_at_once(tmp_path, typo):
    (tmp_path / "zh.md.j2").write_text(typo)

    with pytest.raises(UserError, match=r"The template zh\.md\.j2"):
        Composer(REPO, RepoConfig(templates=tmp_path))


def test_a_custom_template_gets_the_footer_which_can_be_reworded(tmp_path):
    (tmp_path / "en.md.j2").write_text("{% if duplicate %}Seen before.{% endif %}")
    assert compose(CASES["fixed"], templates=tmp_path).startswith("Seen before.\n\n<sub>Automated by dejabug. Wrong?")

    (tmp_path / "en.footer.md.j2").write_text("A robot wrote this.")
    assert compose(CASES["fixed"], templates=tmp_path) == "Seen before.\n\nA robot wrote this."


@pytest.mark.parametrize(("kind", "asks_for_a_reaction"), [("github", True), ("gitcode", False)])
def test_the_footer_asks_for_a_reaction_only_where_one_is_read(kind, asks_for_a_reaction):
    composer = Composer.of(Config.model_validate({"forges": {"github": {"kind": kind}}}), REPO)

    comment = composer.compose(NEW, CASES["fixed"])

    assert ("👎" in comment, "`/dejabug wrong`" in comment) == (asks_for_a_reaction, True)


def test_a_set_answer_needs_no_exception_type(tmp_path):
    (tmp_path / "answers.yaml").write_text("- message: licence server is unreachable\n  reply: Connect to the VPN.")
    composer = Composer("hub:acme/widgets", RepoConfig(answers=tmp_path / "answers.yaml"))
    bodies = ("It prints: Licence server\nis unreachable (code 4)", "The licence server is slow")
    assert [composer.set_answer(read_report(Issue(1, "No start", it))) for it in bodies] == [
        "Connect to the VPN.",
        None,
    ]
