from dataclasses import replace
from pathlib import Path

import pytest

from bot.base.errors import UserError
from bot.comment import Composer
from bot.comment.language import language_of
from bot.config import Config, RepoConfig
from bot.decision import History, decide
from classifier.answers import Evidence, Fix, FixedIn, FixSource, LabelSuggestion, Match, Standing
from classifier.issues import Comment, Issue
from classifier.traces import read
from classifier.triage import Triage

REPO = "github:octo/widgets"
SNAPSHOTS = Path(__file__).parent / "snapshots"
NEW = Issue(900, "It stops when I resize a picture that has no size")
ORIGINAL = Issue(
    412,
    "Crash in *resize*, cc @user-1",
    state="closed",
    comments=(Comment("", url="https://github.com/octo/widgets/issues/412#issuecomment-5"),),
    url="https://github.com/octo/widgets/issues/412",
)
DUPLICATE = Match(REPO, ORIGINAL, 0.9, "duplicate", Evidence(True, "KeyError", "resize", "/home/u/widgets/ops.py"), 3)
RELATED = Match("gitcode:octo/core", Issue(388, "Slow resize"), 0.3, "related", Evidence(words=("resize", "lanczos")))
SOURCE = FixSource("comment", link=f"{ORIGINAL.url}#issuecomment-5", text="Pin it:\n```\npip install w==1.0\n```")
FIX = Fix(REPO, ORIGINAL.number, ORIGINAL, SOURCE, 0.8, True, "reporter")
LABELS = (
    LabelSuggestion("area:ops", 0.9, True),
    LabelSuggestion("bug", 0.9, True),
    LabelSuggestion("docs", 0.1, False),
)
FIXED_IN = (FixedIn("version", "2.4"), FixedIn("pull", "420"))


def triage(duplicates=(), fixes=(), labels=(), standing=None):
    return Triage(reading=read(""), labels=labels, duplicates=duplicates, fixes=fixes, standing=standing)


def compose(found, issue=NEW, **settings):
    return decide(issue, found, Composer(REPO, RepoConfig.model_validate(settings)), History()).comment


def without_footer(comment):
    return comment and comment.rpartition("\n\n<sub>")[0]


CASES = {
    "everything": triage((DUPLICATE, RELATED), (FIX,), LABELS, Standing("closed")),
    "open": triage((replace(DUPLICATE, issue=replace(ORIGINAL, state="open")),), standing=Standing("open")),
    "fixed": triage((DUPLICATE,), standing=Standing("fixed", FIXED_IN)),
    "outdated": triage((DUPLICATE,), standing=Standing("outdated", FIXED_IN, "2.3")),
    "regression": triage((DUPLICATE,), standing=Standing("regression", FIXED_IN, "2.5")),
    "regression, version unknown": triage((DUPLICATE,), standing=Standing("regression", FIXED_IN)),
    "related": triage((replace(DUPLICATE, verdict="related"), RELATED), (FIX,)),
    "evidence in another report": triage(
        (replace(DUPLICATE, evidence=Evidence(words=("lanczos",), found_in=388), other_reports=(RELATED.issue,)),)
    ),
    "across languages": triage(
        (replace(RELATED, evidence=Evidence(translations=(("缩放", "resize"), ("慢", "slow")))),)
    ),
    "labels alone": triage(labels=LABELS),
}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_comments_read_as_in_the_snapshot(language):
    text = "".join(f"<!-- {name} -->\n{compose(found, language=language)}\n\n" for name, found in CASES.items())

    assert text == (SNAPSHOTS / f"{language}.md").read_text("utf-8")


def test_no_evidence_no_comment():
    assert compose(triage((replace(DUPLICATE, verdict=None),), (replace(FIX, shown=False),), LABELS[2:])) is None


def test_labels_alone_speak_only_of_a_kind_that_the_issue_lacks():
    found = triage(labels=LABELS)

    assert (
        without_footer(compose(found, replace(NEW, labels=("question", "needs-triage"))))
        == "Suggested label: `area:ops`."
    )
    assert compose(found, replace(NEW, labels=("question", "area:io"))) is None
    assert compose(found, labels={"comment_alone": False}) is None


def test_a_fix_too_long_to_post_is_linked_and_not_cut():
    long = replace(FIX, source=replace(SOURCE, text="```\n" + "line\n" * 5000 + "```"))

    assert without_footer(compose(triage((DUPLICATE,), (long,)))).endswith("is too long to quote here.")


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


def test_the_exception_is_not_named_again_among_the_words():
    evidence = Evidence(exception="OverflowError", words=("batch_size", "OverflowError", "overflow"))

    said = compose(triage((replace(RELATED, evidence=evidence),)))

    assert without_footer(said).endswith("Both show `OverflowError` and mention `batch_size`.")


@pytest.mark.parametrize(("version", "is_quoted"), [("2.5", False), (None, True)])
def test_whoever_runs_the_fixed_version_is_not_told_to_upgrade(version, is_quoted):
    upgrade = replace(FIX, source=replace(SOURCE, text="Upgrade to 2.4."), fixed_in=FIXED_IN)

    said = compose(triage((DUPLICATE,), (upgrade,), standing=Standing("regression", FIXED_IN, version)))

    assert ("Upgrade to 2.4." in said) == is_quoted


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

    comment = decide(NEW, CASES["fixed"], composer, History()).comment

    assert ("👎" in comment, "`/dejabug wrong`" in comment) == (asks_for_a_reaction, True)
